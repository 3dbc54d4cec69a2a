"""Scattered samples of Franke's test surface."""

import random
from collections.abc import Iterator
from math import exp

from tables import write_table


def franke(x: float, y: float) -> float:
    x, y = 9 * x, 9 * y
    return (
        0.75 * exp(-((x - 2) ** 2 + (y - 2) ** 2) / 4)
        + 0.75 * exp(-((x + 1) ** 2) / 49 - (y + 1) / 10)
        + 0.5 * exp(-((x - 7) ** 2 + (y - 3) ** 2) / 4)
        - 0.2 * exp(-((x - 4) ** 2) - (y - 7) ** 2)
    )


def samples(count: int) -> Iterator[tuple[float, float, float]]:
    for _ in range(count):
        x, y = random.random(), random.random()
        yield x, y, franke(x, y)


random.seed(0)
write_table("train.csv", "x y height", samples(400))
write_table("test.csv", "x y height", samples(1000))
