"""Times some calls in turns."""

import math
import time
from collections.abc import Callable


def best_times(calls: list[Callable[[], object]], rounds: int) -> list[float]:
    best = [math.inf] * len(calls)
    for _ in range(rounds):
        for i, call in enumerate(calls):
            start = time.perf_counter()
            call()
            best[i] = min(best[i], time.perf_counter() - start)
    return best
