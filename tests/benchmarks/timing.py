"""Times an action."""

import statistics
import time


def seconds_of(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_seconds(action, rounds):
    return statistics.median(seconds_of(action) for _ in range(rounds))
