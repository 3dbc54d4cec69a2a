"""Times predict and eval on CSV files, beside pyarrow and PyTorch: files.py NETC."""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pyarrow
import torch
from peer_torch import Outputs
from pyarrow import csv
from safetensors.torch import load_file
from suites import CASES


def best_time(action):
    def once():
        start = perf_counter()
        action()
        return perf_counter() - start

    return min(once() for _ in range(3))


@torch.inference_mode()
def peer(case, folder, command):
    *inputs, target = (column.to_numpy() for column in csv.read_csv(folder / "data.csv").columns)
    weights, table = load_file(folder / "model.safetensors"), torch.from_numpy(np.stack(inputs, dtype="f4")).T
    y = torch.cat([Outputs(case, weights, {"x": rows}).dense() for rows in table.split(4096)])[:, 0].numpy()
    if command == "eval":
        return np.mean((y - target) ** 2)
    return csv.write_csv(pyarrow.table({"y": y}), folder / "out.csv")


def compare(netc, case, rows, folder, start):
    columns = np.random.default_rng(0).uniform(-1, 1, (case.sizes["widths"][0] + 1, rows)).round(6)
    csv.write_csv(
        pyarrow.table({f"x{k}": x for k, x in enumerate(columns[1:])} | {"y": columns[0]}), folder / "data.csv"
    )
    (folder / "model.net").write_text(case.source)

    def run(*words):
        with open(folder / "out.csv", "w") as out:
            subprocess.run([netc, *words], cwd=folder, stdout=out, stderr=subprocess.DEVNULL, check=True)

    run("train", "model.net", "data.csv", "--epochs", "0")
    for command in ("predict", "eval"):
        ours = best_time(lambda command=command: run(command, "model.safetensors", "data.csv"))
        theirs = best_time(lambda command=command: peer(case, folder, command))
        print(f"| `{command}`, {rows:,} rows | {ours:.3f} | {start + theirs:.3f} | {theirs:.3f} |", flush=True)


def main():
    start = best_time(lambda: subprocess.run([sys.executable, "-c", "import torch, pyarrow.csv"], check=True))
    print("| Job | netc, s | Peer, s | Peer once it has started, s |\n|---|--:|--:|--:|")
    for rows in (1000, 2_000_000):
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(sys.argv[1]).resolve(), CASES["tabular"], rows, Path(folder), start)


if __name__ == "__main__":
    main()
