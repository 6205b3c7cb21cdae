"""Timing a piece of work in this process."""

import time
from statistics import median


def timed(work, repeats=1):
    """The median CPU seconds of `work()`, and its result."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return median(seconds), result
