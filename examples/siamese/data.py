"""Pairs of the digits example's pictures. No picture is in both files, and half of the pairs match."""

import random
from collections.abc import Iterator

from tables import digits, write_table


def pairs(pictures: list[list[str]], count: int) -> Iterator[list[str]]:
    by_digit = [[pixels for *pixels, label in pictures if label == digit] for digit in "0123456789"]
    for _ in range(count // 2):
        one, another = random.sample(by_digit, 2)
        left, right = random.sample(one, 2)
        yield [*left, *right, "same"]
        yield [*random.choice(one), *random.choice(another), "different"]


random.seed(0)
rows = digits()
header = " ".join(f"{side}{k}" for side in ("left", "right") for k in range(64)) + " verdict"
write_table("train.csv", header, pairs([row for k, row in enumerate(rows) if k % 5], 10000))
write_table("test.csv", header, pairs(rows[::5], 2000))
