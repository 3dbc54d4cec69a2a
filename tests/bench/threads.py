"""Times `threads = auto` against one thread, beside other busy programs: threads.py NETC [CASE ...]."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import numpy as np
from suites import CASES

BUSY = (0, 1, 2, 4)


def gains(netc, case, folder):
    (folder / "model.net").write_text(case.source)
    np.savez(folder / "data.npz", **case.data())

    def seconds(epochs, threads):
        words = [netc, "train", "model.net", "data.npz", "--json", "--batch", case.batch, "--epochs", epochs]
        text = subprocess.check_output(map(str, [*words, "--threads", threads]), cwd=folder, stderr=subprocess.DEVNULL)
        return json.loads(text)["train_seconds"]

    epochs = int(20 / seconds(20, 1))
    cores = sorted(os.sched_getaffinity(0))
    for count in BUSY:
        with ExitStack() as others:
            for k in range(count):
                other = others.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
                others.callback(other.kill)
                os.sched_setaffinity(other.pid, [cores[k % len(cores)]])
            yield median(seconds(epochs, 1) / seconds(epochs, "auto") for _ in range(5))


def main():
    print("| Busy programs |", " | ".join(map(str, BUSY)), "|\n|---|" + "--:|" * len(BUSY))
    for name in sys.argv[2:] or ("online", "tiny", "tabular", "mnist", "rbf", "lstm", "wide-batch-8", "lstm-256"):
        with tempfile.TemporaryDirectory() as folder:
            cells = [f"{gain:.2f}" for gain in gains(Path(sys.argv[1]).resolve(), CASES[name], Path(folder))]
        print(f"| `{name}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
