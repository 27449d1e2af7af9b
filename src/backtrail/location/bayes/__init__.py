from .scene import set_scene
from .search import survey
from .chains import refine
from .model import build_model
from ..query import Estimate
import numpy as np
def simulated(query, robust=True, r=False):
    scene = set_scene(query, robust)
    s = survey(scene)
    if r: s = refine(scene, build_model(scene, s.accounts), s)
    p = np.zeros(query.network.n_nodes)
    p[scene.members] = s.accounts.chances(len(scene.members)) + s.faint
    p /= p.sum()
    return Estimate(p, p)
def refined(query, robust=True): return simulated(query, robust, True)
