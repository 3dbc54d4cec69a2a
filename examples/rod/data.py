"""The steady temperatures at the ends of a rod, for random heating of its six cells."""

import random

from tables import write_table

CONDUCTANCES = [2.0, 0.5, 1.5, 0.2, 1.0]
LEAK = 0.3


def experiment() -> list[float]:
    heat = [random.random() for _ in range(6)]
    temperature = [0.0] * 6
    for _ in range(500):
        flow = [0.0, *(k * (temperature[i] - temperature[i + 1]) for i, k in enumerate(CONDUCTANCES)), 0.0]
        temperature = [t + 0.2 * (heat[i] - LEAK * t + flow[i] - flow[i + 1]) for i, t in enumerate(temperature)]
    return [*heat, temperature[0], temperature[-1]]


random.seed(0)
write_table("rod.csv", "heat0 heat1 heat2 heat3 heat4 heat5 ends0 ends1", (experiment() for _ in range(50)))
