"""Rolls of two dice, of which the loaded one shows a six 60% of the time. The model never reads `loaded`."""

import random

from tables import write_table

random.seed(0)
loaded = False
rows = []
for _ in range(10000):
    loaded ^= random.random() < (0.04 if loaded else 0.02)
    rows.append((random.choices(range(1, 7), [1, 1, 1, 1, 1, 7.5 if loaded else 1])[0], int(loaded)))
write_table("rolls.csv", "roll loaded", rows)
