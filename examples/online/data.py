"""Points of a square, and whether each lies in a circle."""

import random

from tables import write_table

random.seed(0)
points = [(random.uniform(-2, 2), random.uniform(-2, 2)) for _ in range(200)]
write_table("points.csv", "point0 point1 inside", ((x, y, int(x * x + y * y < 2.5)) for x, y in points))
