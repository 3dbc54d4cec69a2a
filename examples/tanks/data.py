"""Runs of two tanks in a row, which start empty and drain by Torricelli's law. The sensor's noise is 0.02."""

import random
from collections.abc import Iterator
from math import sqrt

from tables import write_table


def runs(count: int) -> Iterator[tuple[int, float, float]]:
    for run in range(count):
        upper = lower = pump = 0.0
        for step in range(200):
            if step % 20 == 0:
                pump = random.uniform(0, 2)
            between = min(upper, 0.2 * sqrt(upper))
            upper += 0.2 * pump - between
            lower += between - min(lower, 0.15 * sqrt(lower))
            yield run, pump, lower + random.gauss(0, 0.02)


random.seed(0)
write_table("train.csv", "run pump level", runs(32))
write_table("test.csv", "run pump level", runs(8))
