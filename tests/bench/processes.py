"""Times an update in one single-threaded process and in two, on this machine: processes.py NETC."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from cases import Case
from suites import CASES


def update_time(netc, case, folder, processes):
    command = ["mpirun", "--allow-run-as-root", "-n", processes, netc, "train", "model.net", "data.npz", "--json"]
    command += ["--threads", 1, "--method", case.method, "--batch", case.batch, "--rate", case.rate, "--epochs"]

    def seconds(epochs):
        done = subprocess.run(map(str, [*command, epochs]), cwd=folder, capture_output=True, check=True)
        return json.loads(done.stdout)["train_seconds"]

    epochs = 1 + int(2 / seconds(2))
    return min(seconds(epochs) for _ in range(3)) / (epochs * case.count // case.batch)


def exchange(weights):
    """It computes next to nothing, so a second process adds only the all-reduce."""
    source = f"input x\nweight w[{weights}]\noutput y = x * w[0]"
    return Case(f"{weights} weights", "", source, {"x": (), "y": ()}, 512, 2, method="gd")


def main():
    print("| Case | One process, µs | Two, µs | Ratio |\n|---|--:|--:|--:|")
    for case in [*(CASES[name] for name in ("pinn", "tabular", "lenet", "wide")), *map(exchange, (10, 10**4, 10**6))]:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "model.net").write_text(case.source)
            np.savez(Path(folder, "data.npz"), **case.data())
            one, two = (update_time(Path(sys.argv[1]).resolve(), case, folder, count) for count in (1, 2))
        print(f"| {case.name} | {1e6 * one:.4g} | {1e6 * two:.4g} | {one / two:.2f} |", flush=True)


if __name__ == "__main__":
    main()
