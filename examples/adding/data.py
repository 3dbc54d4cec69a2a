"""Sequences of 20 to 30 numbers, of which two are marked. The last row of each has their total."""

import random
from collections.abc import Iterator

from tables import write_table


def problems(count: int) -> Iterator[tuple[object, ...]]:
    for problem in range(count):
        numbers = [random.random() for _ in range(random.randint(20, 30))]
        marked = random.sample(range(len(numbers)), 2)
        for step, number in enumerate(numbers, 1):
            total = sum(numbers[k] for k in marked) if step == len(numbers) else ""
            yield problem, number, int(step - 1 in marked), total


random.seed(0)
write_table("train.csv", "problem number marked total", problems(1000))
write_table("test.csv", "problem number marked total", problems(200))
