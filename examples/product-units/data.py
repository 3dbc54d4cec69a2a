"""The energy of moving bodies. Those in the test set are up to a hundred times heavier, faster and higher."""

import random
from collections.abc import Iterator

from tables import write_table


def bodies(count: int, scale: float) -> Iterator[tuple[float, ...]]:
    for _ in range(count):
        mass, speed, height = (scale * random.uniform(0.1, 1) * most for most in (2, 5, 1))
        yield mass, speed, height, mass * speed**2 / 2 + 9.81 * mass * height


random.seed(0)
write_table("train.csv", "mass speed height energy", bodies(200, 1))
write_table("test.csv", "mass speed height energy", bodies(200, 100))
