"""The command line. It only parses, calls and prints.

Each command is the function of its name in the module of its name. These modules import the library
inside their functions, so that ``--help`` waits for neither NumPy nor Numba.
"""

import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from ..errors import InputError
from ..version import __version__
from .output import check_outputs
from .terminal import note, showing_work

COMMANDS = {
    "locate": "Say where a spread began.",
    "contain": "Say which links to cut, and what that saves.",
    "place": "Choose where to watch, or which node to check next.",
    "simulate": "Simulate outbreaks, and what monitors would read.",
    "train": "Train a neural locator for one network.",
    "evaluate": "Compare locating methods on the same cases.",
    "info": "Describe a network file, as it was read.",
    "demo": "See every step on a simulated outbreak.",
}

_BAD_INPUT, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141

app = App(
    name="backtrail",
    help="Find where a spread on a network began, which links to cut, and where to watch.",
    version=__version__,
    help_format="markdown",
    default_parameter=Parameter(negative=()),
)
for _place, (_name, _help) in enumerate(COMMANDS.items()):
    app.command(f"{__name__}.{_name}:{_name}", name=_name, help=_help, sort_key=_place)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    try:
        _run(sys.argv[1:] if arguments is None else [str(argument) for argument in arguments])
        sys.stdout.flush()
    except (InputError, CycloptsError) as error:
        note(f"Error: {error}")
        return _BAD_INPUT
    except BrokenPipeError:  # The reader has left, as `head` does. Python would flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except KeyboardInterrupt:  # Files are closed by now. A plain exit would wait for running kernels.
        note("Interrupted.")
        os._exit(_INTERRUPTED)
    return 0


def _run(arguments: list[str]) -> None:
    command, bound, _ = app.parse_args(arguments, print_error=False, exit_on_error=False)
    if not command.__module__.startswith(__name__):  # --help or --version
        command(*bound.args, **bound.kwargs)
        return
    check_outputs(bound.arguments)
    with showing_work():
        command(*bound.args, **bound.kwargs)
