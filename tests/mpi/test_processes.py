"""Training under mpirun, on this machine alone."""

import json
import math
import os
import random
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

from harness import NETC, CommandTest

# The processes talk through shared memory only, and may outnumber the cores.
LAUNCH = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
MODELS = {
    "fit": "input x[2]: scaled\nh = dropout(tanh(dense(x, 3)), 0.1)\noutput y: scaled = dense(h, 1)\n"
    "error = (y - target(y))^2\nerror = 0.01 * sum(h.w^2)",
    "sort": "input x[2]: scaled\noutput kind: class(3) = dense(tanh(dense(x, 5)), 3)",
    "drawn": "input t ~ uniform(0, 1)\noutput u = dense(tanh(dense([t], 4)), 1)\nerror = (deriv(u, t) + u - 1)^2",
    "waves": "input t ~ uniform(0, 1)\nweight w[60] = 0\nerror = (w @ [cos(pi * k * t) for k < 60] - exp(t))^2\n"
    "error = 0.01 * w^2",
    "plant": 'input x[2]\noutput y = dense(gru(x, 3), 1)\ntrain { sequence = "run" }',
    "rest": "input x[2]\nweight w ~ uniform(0.1, 0.2)\nsettle s = tanh(w * s + dense(x, 1))\noutput y = s",
    "chain": "input kind: class(3)\nweight start[2] = 0.5\nweight move[2, 2] ~ uniform(0.5, 1)\n"
    "weight emit[2, 3] ~ uniform(0.5, 1)\njoint = prev(ahead, start) * (emit @ kind)\n"
    'ahead[2] = (joint / sum(joint)) @ move\nerror = -log(sum(joint))\ntrain { sequence = "run" }',
}


def numbers(tree):
    if isinstance(tree, dict):
        tree = list(tree.values())
    return [number for branch in tree for number in numbers(branch)] if isinstance(tree, list) else [tree]


class Processes(CommandTest):
    def setUp(self):
        super().setUp()
        draw = random.Random(0)
        rows = ["run,x0,x1,y,kind"]
        for run in range(11):
            for _ in range(draw.randint(3, 16)):
                a, b = draw.gauss(3, 1), draw.gauss(0, 1)
                rows.append(f"{run},{a},{b},{math.sin(a) * b / 3},{'abc'[(a > 3) + (b > 0)]}")
        self.write("data.csv", "\n".join(rows))
        for name, source in MODELS.items():
            self.write(f"{name}.net", source)

    def launch(self, *commands, netc=NETC):
        """One process for each command."""
        words = [word for command in commands for word in (":", "-n", "1", netc, *shlex.split(command))]
        process = subprocess.Popen(
            ["mpirun", *words[1:]],
            cwd=self.folder,
            env=os.environ | LAUNCH,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.enterContext(process)
        self.addCleanup(process.terminate)
        return process

    def end(self, process, status=0):
        output, self.notes = process.communicate(timeout=120)
        self.assertEqual(process.returncode, status, self.notes)
        return output

    def assert_same(self, found, expected, tolerance=1e-10):
        for one, other in zip(numbers(found), numbers(expected), strict=True):
            self.assertAlmostEqual(one, other, delta=tolerance)

    def assert_same_weights(self, one, other):
        self.assert_same(self.json(f"show {one}"), self.json(f"show {other}"))

    def children_of(self, process):
        return [
            int(pid)
            for task in Path(f"/proc/{process.pid}/task").glob("*/children")
            for pid in task.read_text().split()
        ]

    def test_the_weights_are_those_of_one_process(self):
        for count, run in (
            (2, "fit.net data.csv --batch 7 --rate 0.01 --validation 0.2 --clip 0.5"),
            (3, "fit.net data.csv --method gd --batch 16 --momentum 0.9 --threads 2"),
            (2, "fit.net data.csv --method gd --batch 1 --rate 0.01"),
            (3, "fit.net data.csv --method gd --batch 2 --rate 0.01 --mode forward"),
            (3, "fit.net data.csv --method lm"),
            (2, "sort.net data.csv --method rprop --validation 0.3"),
            (3, "sort.net data.csv --method lbfgs"),
            (2, "drawn.net --patterns 101"),
            (3, "waves.net --patterns 6001 --method lm"),
            (3, "plant.net data.csv --batch 5 --window 4"),
            (2, "plant.net data.csv --method lm --freeze *.bh"),
            (2, "rest.net data.csv --method lbfgs"),
            (3, "chain.net data.csv --method baum_welch"),
        ):
            with self.subTest(run):
                command = f"train {run} --epochs 5 --precision f64"
                alone = self.json(f"{command} -o alone")
                together = json.loads(self.end(self.launch(*[f"{command} --json -o together"] * count)))
                self.assertEqual(self.notes.count("saved together"), 1)
                self.assert_same_weights("together", "alone")
                self.assert_same(together["error"], alone["error"])
                if "fit.net data.csv --method lm" in run:
                    self.assert_same(together["standard_errors"], alone["standard_errors"], 1e-6)

    def test_the_report_is_of_all_the_data(self):
        command = "train sort.net data.csv --validation 0.3 --epochs 3 --precision f64"
        figures = self.end(self.launch(*[command] * 3)).splitlines()[1:]
        self.assertEqual(figures, self.netc(command).splitlines()[1:])

    def test_other_commands_run_once(self):
        self.netc("train line.net line.csv")
        command = "predict line.net line.csv"
        self.assertEqual(self.end(self.launch(command, command)), self.netc(command))

    def test_a_fault_anywhere_gives_one_message(self):
        self.netc("train line.net line.csv")
        saved = self.read("line.safetensors")
        self.write("bad.csv", "x,y\n1,2\n2,oops\n")
        self.write("other.csv", "x,y\n1,2\n2,3\n")
        good = "train line.net line.csv"
        for commands, words in (
            ([good, "train line.net bad.csv", good], "bad.csv:3:"),
            (["train line.net bad.csv"] * 2, "bad.csv:3:"),
            ([good, "train lost.net line.csv"], "lost.net"),
            ([good, "train line.net other.csv"], "different data"),
            ([good, f"{good} --epochs 7"], "epochs = 7"),
            ([f"{good} -o lost/model"] * 2, "no folder"),
            (["train line.net -"] * 2, "standard input"),
            ([f"{good} --method gd --rate 1000"] * 2, "went wrong in epoch"),
            (["train rest.net data.csv --settle-limit 2"] * 2, "did not settle"),
        ):
            with self.subTest(commands):
                self.end(self.launch(*commands), status=1)
                self.assertEqual(self.notes.count(words), 1, self.notes)
                self.assertEqual(self.read("line.safetensors"), saved)

    def test_a_run_goes_on_with_another_number_of_processes(self):
        command = "train plant.net data.csv --batch 5 --window 2 --precision f64 --rate 1e-5 --epochs 3000"
        self.netc(f"{command} -o alone")
        for stop in (signal.SIGTERM, signal.SIGKILL):
            with self.subTest(stop):
                self.write("together", "the earlier model")
                process = self.launch(*[f"{command} -o together --checkpoint-every 0"] * 2)
                self.await_file("together.checkpoint", process)
                time.sleep(0.01)
                os.kill(self.children_of(process)[-1], stop)
                self.end(process, status=130 if stop == signal.SIGTERM else 137)
                self.assertEqual(self.read("together"), b"the earlier model")
                self.end(self.launch(*[f"{command} -o together --resume"] * 3))
                self.assert_same_weights("together", "alone")

    def test_without_support_it_trains_no_copies(self):
        copy = shutil.copy(NETC, self.folder / "netc")
        self.end(self.launch(*["train line.net line.csv"] * 2, netc=copy), status=1)
        self.assertEqual(self.notes.count("no support for MPI"), 1)
        self.assertNotIn("line.safetensors", self.files())
