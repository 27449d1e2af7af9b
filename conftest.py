"""Leave the modules that import PyTorch out of the doctests when the extra ``neural`` is not installed."""

from importlib.util import find_spec

collect_ignore = [] if find_spec("torch") else ["src/backtrail/location/neural/nets"]
