"""``backtrail info``."""

from .options import NetworkFile, NetworkOptions
from .output import TableOptions, show


def info(
    network: NetworkFile,
    /,
    *,
    network_options: NetworkOptions = NetworkOptions(),
    output: TableOptions = TableOptions(),
) -> None:
    """Describe a network file, as it was read."""
    from ..description import Description

    show(Description(network_options.read(network)), output, rows=5)
