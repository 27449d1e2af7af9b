"""Work for the tests of jobs, in a module that worker processes can import."""

import os
import time
from pathlib import Path

import numpy as np


class Tracked:
    """Logs each process to which it is sent."""

    def __init__(self, log):
        self.log = str(log)

    def __setstate__(self, state):
        vars(self).update(state)
        with Path(self.log).open("a") as log:
            print(os.getpid(), file=log)


def square_slowly(shared, part):
    time.sleep(0.02)
    return [part**2, os.getpid()]


def sizes_with_a_crash(shared, span):
    """The first worker to be given the fifth part dies."""
    ensemble, marker = shared
    if span == ensemble.size_parts()[4] and not marker.exists():
        marker.touch()
        os._exit(1)
    return ensemble.sizes(span)


def mixed_values(shared, part):
    return {
        "part": part,
        "none": None,
        "inf": np.inf,
        "array": np.full((2, part), 1 / 3, np.float32) * shared,
    }
