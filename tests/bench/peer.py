"""Times one peer on one case, in a process of its own: peer.py PEER CASE WEIGHTS. Prints JSON."""

import importlib
import json
import sys
from time import perf_counter

from safetensors.numpy import load_file
from suites import CASES


def time_peer(peer, case, weights):
    real = next(iter(weights.values())).dtype
    data = {name: array.astype(real) if array.dtype.kind == "f" else array for name, array in case.data().items()}
    launch = perf_counter()
    train, error = importlib.import_module(f"peer_{peer}").prepare(case, data, weights)

    def pace(epochs):
        start = perf_counter()
        done = train(epochs)
        return (perf_counter() - start) / done

    paused = perf_counter()
    starting_error = error() if error else None
    launch += perf_counter() - paused
    pace(1)
    first = perf_counter() - launch
    epochs = max(1 if case.method in ("gd", "adam") else 10, int(0.2 / pace(1)))
    runs = [pace(epochs)]
    runs += [pace(epochs) for _ in range(2 if runs[0] < 1 else 0)]
    return {"first": first, "epoch": min(runs), "error": starting_error}


if __name__ == "__main__":
    print(json.dumps(time_peer(sys.argv[1], CASES[sys.argv[2]], load_file(sys.argv[3]))))
