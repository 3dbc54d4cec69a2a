"""Times training in netc and in its peers: training.py NETC [SUITE or CASE ...]. Prints a Markdown table."""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter

import numpy as np
from suites import CASES, SUITES

HELD_TO_AVX2 = {
    # XLA's own library of products takes no notice of the first flag, and oneDNN, which then does them, does.
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2 --xla_cpu_experimental_ynn_fusion_type=",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}


def time_netc(case, folder, options):
    """Leaves the starting weights in the folder."""
    (folder / "model.net").write_text(case.source)
    np.savez(folder / "data.npz", **case.data())
    command = [options.netc.resolve(), "train", "model.net", "data.npz", "--json", "--method", case.method, *case.flags]
    command += ["--batch", case.batch, "--rate", case.rate] * (case.method in ("gd", "adam"))
    command += ["--precision", "f64"] * options.f64 + ["--cpu", "x86-64-v3"] * options.avx2
    command += ["--threads", options.threads]

    def train(epochs, saved="trained"):
        start = perf_counter()
        done = subprocess.run(map(str, [*command, "--epochs", epochs, "-o", saved]), cwd=folder, capture_output=True)
        if done.returncode != 0:
            sys.exit(f"{case.name}: {done.stderr.decode()}")
        return json.loads(done.stdout) | {"whole": perf_counter() - start}

    first = min((train(1) for _ in range(3)), key=lambda run: run["whole"])
    epochs, run = 1, first
    while run["train_seconds"] < 0.25 and run["epochs"] == epochs or epochs < (3 if "--batch" in command else 10):
        run = train(epochs := max(2 * epochs, math.ceil(epochs * min(100, 0.35 / run["train_seconds"]))))
    epoch = min(one["train_seconds"] / one["epochs"] for one in (run, train(epochs), train(epochs)))
    return {"epoch": epoch, "first": first["whole"], "error": train(0, "start")["error"]}


def time_peers(case, folder, options, error):
    """Each on one core and on all. It must agree with netc on the error of the starting weights."""
    environment = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
    cores, runs = sorted(os.sched_getaffinity(0)), []
    for peer in case.peers:
        for some in (cores[:1], cores)[: 1 if peer in ("fann", "hmmlearn") else 2] * (
            peer != "fann" or not options.f64
        ):
            command = ["taskset", "-c", ",".join(map(str, some)), sys.executable, Path(__file__).with_name("peer.py")]
            command += [peer, case.name, folder / "start"]
            run = json.loads(subprocess.check_output(command, env=environment | (HELD_TO_AVX2 if options.avx2 else {})))
            if run["error"] is not None and not math.isclose(run["error"], error, rel_tol=1e-3):
                sys.exit(f"{case.name}: the error is {error} in netc, but {run['error']} in {peer}")
            runs.append(run | {"peer": peer})
    first = min(run["first"] for run in runs if run["peer"] != "fann")
    return min(runs, key=lambda run: run["epoch"]) | {"first": first}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("netc", type=Path)
    parser.add_argument("names", nargs="*", default=["headline"], help=f"{', '.join(SUITES)}, or cases of them")
    parser.add_argument("--f64", action="store_true")
    parser.add_argument("--avx2", action="store_true", help="hold netc and the peers to AVX2")
    parser.add_argument("--threads", default="auto", help="of netc")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    options = parser.parse_args()

    print("| Case | netc, ms | GFLOP/s | First epoch, s | Fastest peer | Its ms | Its first epoch, s | Ratio |")
    print("|---|--:|--:|--:|---|--:|--:|--:|")
    ratios = []
    for case in (case for name in options.names for case in SUITES.get(name) or [CASES[name]]):
        with tempfile.TemporaryDirectory() as folder:
            ours = time_netc(case, Path(folder), options)
            theirs = None if options.alone else time_peers(case, Path(folder), options, ours["error"])
        rate = case.flops * case.count * case.steps / ours["epoch"] / 1e9 * (case.method != "lm" and not case.flags)
        cells = [case.name, f"{1e3 * ours['epoch']:.3g}", f"{rate:.0f}" if rate >= 1 else "", f"{ours['first']:.2f}"]
        if theirs:
            ratios.append(theirs["epoch"] / ours["epoch"])
            cells += [theirs["peer"], f"{1e3 * theirs['epoch']:.4g}", f"{theirs['first']:.2f}", f"{ratios[-1]:.2f}"]
        print("|", " | ".join(cells), "|", flush=True)
    if ratios:
        print(f"\nThe geometric mean of the ratios is {geometric_mean(ratios):.2f}.")


if __name__ == "__main__":
    main()
