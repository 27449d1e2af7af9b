"""The posterior over sources under the model of `Spread`, with a flat prior on the start.

Stage 1 (`screen`) scores every candidate roughly. Stage 2 (`likelihood`, `search`) weighs the better
ones by simulated travel times. Stage 3 (`density`, `refining`) samples the hidden arrival times, starting
from the answer of stage 2.
"""

from ..query import Estimate, Query
from .answer import answer, share_at_edge
from .model import build_model, has_density
from .refining import refine
from .scene import Scene, set_scene
from .search import Survey, survey

__all__ = ["refined", "simulated"]

_CROWDED_EDGE = 0.05


def refined(query: Query, *, robust: bool = True) -> Estimate:
    """All three stages. With ``robust=False`` every reading and the network are taken as right."""
    scene, surveyed = _surveyed(query, robust)
    if not has_density(scene):
        return answer(scene, surveyed, ("This spread has no tractable density, so it was only simulated.",))
    return answer(scene, refine(scene, build_model(scene, surveyed.accounts), surveyed))


def simulated(query: Query, *, robust: bool = True) -> Estimate:
    """Stages 1 and 2 alone: quicker, but overconfident where delays vary much or links fail."""
    return answer(*_surveyed(query, robust))


def _surveyed(query: Query, robust: bool) -> tuple[Scene, Survey]:
    """Run stages 1 and 2, in a larger region if much of the probability lies at the edge of the first."""
    for reach in 1, 4:
        scene = set_scene(query, robust, reach)
        surveyed = survey(scene)
        # Around hubs a larger region leaves stage 3 no time, which costs more than it gains.
        if share_at_edge(scene, surveyed.accounts) <= _CROWDED_EDGE * (4 if scene.has_hubs else 1):
            break
    return scene, surveyed
