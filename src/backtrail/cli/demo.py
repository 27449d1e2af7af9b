"""``backtrail demo``."""

from pathlib import Path

from .output import OutputOptions, show


def demo(
    *, folder: Path = Path("backtrail-demo"), seed: int = 0, output: OutputOptions = OutputOptions()
) -> None:
    """Place monitors, spread, locate, contain and report, on a simulated outbreak.

    Parameters
    ----------
    folder
        Where to write the network, the readings and the report. If it holds anything, a new folder is
        made beside it.
    seed
        Another seed gives another outbreak.
    """
    from ..demo import tell_story

    show(tell_story(folder, seed), output)
