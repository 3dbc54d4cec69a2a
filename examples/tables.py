"""What the examples' data.py scripts share."""

import csv
from collections.abc import Iterable


def write_table(path: str, header: str, rows: Iterable[Iterable[object]]) -> None:
    with open(path, "w") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header.split())
        writer.writerows([f"{cell:.7g}" if isinstance(cell, float) else cell for cell in row] for row in rows)
