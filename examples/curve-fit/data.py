"""A damped oscillation, with noise."""

import random
from math import cos, exp, pi

from tables import write_table

random.seed(0)
times = [k / 25 for k in range(200)]
signal = [2 * exp(-t / 3) * cos(2 * pi * 0.8 * t + 0.5) + 0.3 + random.gauss(0, 0.05) for t in times]
write_table("signal.csv", "time signal", zip(times, signal, strict=True))
