"""A sine wave. In the training set, every tenth reading is far too high."""

import random
from math import sin

from tables import write_table

random.seed(0)
places = [random.uniform(-3, 3) for _ in range(400)]
write_table("train.csv", "x y", ((x, sin(x) + (5 if k % 10 == 0 else 0)) for k, x in enumerate(places)))
write_table("test.csv", "x y", ((k / 10, sin(k / 10)) for k in range(-30, 31)))
