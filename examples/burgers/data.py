"""Points at which to enforce the equation; and, only to judge the result, its exact solution on a grid."""

import random
from math import cos, exp, pi, sin, sqrt

from tables import write_table

VISCOSITY = 0.01 / pi


def exact(x: float, t: float) -> float:
    """Cole and Hopf's quotient of two integrals, by the trapezoidal rule."""
    above = below = 0.0
    for k in range(-48, 49):
        z = k / 4
        y = x - z * sqrt(4 * VISCOSITY * t)
        density = exp(-z * z - cos(pi * y) / (2 * pi * VISCOSITY))
        above -= sin(pi * y) * density
        below += density
    return above / below


random.seed(0)
# The points crowd towards x = 0, where the flow from both sides meets in a shock.
places = [random.uniform(-1, 1) for _ in range(6000)]
write_table("points.csv", "x t", ((0.1 * s + 0.9 * s**3, random.random()) for s in places))
grid = [(2 * i / 255 - 1, j / 20) for j in range(20) for i in range(256)]
write_table("exact.csv", "x t u", ((x, t, exact(x, t)) for x, t in grid))
