"""The prey of Lotka and Volterra's equations: 600 steps of the past, and the 100 that follow."""

from math import exp

from tables import write_table

prey, predators = 3.0, 1.0
record = []
for _ in range(700):
    prey *= exp(0.25 * (1 - predators))
    predators *= exp(0.25 * (prey - 1))
    record.append([prey])

write_table("past.csv", "prey", record[:600])
write_table("future.csv", "prey", record[600:])
