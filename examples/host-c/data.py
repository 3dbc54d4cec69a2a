"""Sine waves of several pitches and phases, with noise and without."""

import math
import random

from tables import write_table

random.seed(0)
waves = [(random.uniform(0.05, 0.2), random.uniform(0, math.tau)) for _ in range(64)]
samples = [(k, math.sin(pitch * time + phase)) for k, (pitch, phase) in enumerate(waves) for time in range(200)]
write_table("waves.csv", "wave noisy clean", ((k, clean + random.uniform(-0.5, 0.5), clean) for k, clean in samples))
