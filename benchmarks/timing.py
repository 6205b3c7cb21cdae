"""Timing a piece of work in this process."""

import time
from statistics import median


def timed(work, repeats=1, clock=time.process_time):
    """The median seconds of `work()`, by default of CPU time, and its result."""
    seconds = []
    for _ in range(repeats):
        start = clock()
        result = work()
        seconds.append(clock() - start)
    return median(seconds), result
