"""Runs each example as examples/run does, and checks what it claims. NETC names the netc to use."""

import csv
import json
import math
import os
import re
import subprocess
import unittest
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
NETC = Path(os.environ["NETC"]).resolve()


class Examples(unittest.TestCase):
    def run_example(self, name):
        self.name = name
        self.folder = NETC.parent / "examples" / name
        return self.output_of(EXAMPLES / "run", name, cwd=None)

    def output_of(self, *command, cwd):
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def netc(self, *arguments):
        return json.loads(self.output_of(NETC, *arguments, "--json", cwd=self.folder))

    def fit(self, data="test.csv", model=None):
        return self.netc("eval", f"{model or self.name}.safetensors", data)["outputs"]

    def weights(self):
        return self.netc("show", f"{self.name}.safetensors")

    def column(self, file, name):
        with open(self.folder / file) as table:
            return [float(row[name]) for row in csv.DictReader(table)]

    def assert_close(self, found, expected, tolerance):
        for a, b in zip(found, expected, strict=True):
            self.assertAlmostEqual(a, b, delta=tolerance)

    def test_every_example_is_tested_and_in_the_gallery(self):
        gallery = (EXAMPLES / "README.md").read_text()
        for steps in EXAMPLES.glob("*/steps"):
            name = steps.parent.name
            # Those of host programs are tested with the installed library.
            self.assertTrue(name.startswith("host-") or hasattr(self, "test_" + name.replace("-", "_")), name)
            self.assertIn(f"[{name}]", gallery)

    def test_an_unknown_name_lists_the_examples(self):
        done = subprocess.run([EXAMPLES / "run", "nothing"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, "xor +XOR in three units")

    def test_xor(self):
        predictions = re.findall(r"^\d,\d,\d (\S+)$", self.run_example("xor"), re.MULTILINE)
        self.assert_close(map(float, predictions), [0, 1, 1, 0], 0.1)

    def test_by_hand(self):
        self.run_example("by-hand")
        h = 1 / (1 + math.exp(-0.5))
        y = 1 / (1 + math.exp(2 * h - 1.5))
        delta = y * y * (1 - y)
        self.assert_close(self.column("delta_y.csv", "net_y"), [delta], 1e-6)
        self.assert_close(self.column("delta_h.csv", "net_h"), [-2 * delta * h * (1 - h)], 1e-6)
        self.assertLess(self.fit("xor.csv")["y"]["rmse"], 0.05)

    def test_activations(self):
        self.run_example("activations")
        for name in ("steep", "symmetric", "ramps", "hinges"):
            self.assertLess(self.fit()[name]["rmse"], 0.05, name)

    def test_online(self):
        self.run_example("online")
        for way in ("on-line", "off-line"):
            self.assertGreater(self.fit("points.csv", way)["inside"]["r2"], 0.9)
            self.assertIn("<svg", (self.folder / f"{way}.svg").read_text())
        self.assertLess(self.column("on-line.csv", "error")[100], self.column("off-line.csv", "error")[100] / 2)

    def test_penguins(self):
        self.run_example("penguins")
        self.assertGreater(self.fit()["species"]["accuracy"], 0.97)

    def test_digits(self):
        self.run_example("digits")
        self.assertGreater(self.fit()["digit"]["accuracy"], 0.97)

    def test_siamese(self):
        self.run_example("siamese")
        self.assertGreater(self.fit()["verdict"]["accuracy"], 0.95)

    def test_multivariate(self):
        self.run_example("multivariate")
        self.assertLess(self.fit()["height"]["rmse"], 0.01)

    def test_product_units(self):
        self.run_example("product-units")
        weights = self.weights()
        kinetic, potential = sorted(
            [factor, *power] for factor, power in zip(weights["factor"], weights["power"], strict=True)
        )
        self.assert_close(kinetic, [0.5, 1, 2, 0], 1e-3)
        self.assert_close(potential, [9.81, 1, 0, 1], 1e-3)

    def test_curve_fit(self):
        self.run_example("curve-fit")
        errors = self.netc("train", "curve-fit.net")["standard_errors"]
        for name, truth in {"amplitude": 2, "lifetime": 3, "frequency": 0.8, "phase": 0.5, "offset": 0.3}.items():
            self.assertAlmostEqual(self.weights()[name], truth, delta=3 * errors[name])
        # The offset is all but independent of the rest, so its error is that of a mean.
        self.assertAlmostEqual(errors["offset"], 0.05 / math.sqrt(200), delta=4e-4)

    def test_burgers(self):
        self.assertLess(float(re.search(r"relative L2 error (\S+)", self.run_example("burgers"))[1]), 2e-3)

    def test_tanks(self):
        self.run_example("tanks")
        self.assertLess(self.fit()["level"]["rmse"], 0.04)

    def test_adding(self):
        self.run_example("adding")
        self.assertGreater(self.fit()["total"]["r2"], 0.99)

    def test_forecast(self):
        self.run_example("forecast")
        forecast = map(float, (self.folder / "forecast.csv").read_text().split())
        self.assert_close(forecast, self.column("future.csv", "prey"), 0.1)

    def test_characters(self):
        self.run_example("characters")
        with open(self.folder / "text.csv") as table:
            known = set("".join(row["letter"] for row in csv.DictReader(table)).split("_"))
        words = (self.folder / "sample.txt").read_text().split()[:-1]
        self.assertGreater(sum(word in known for word in words), 0.95 * len(words))
        self.assertGreater(len(set(words)), 25)

    def test_casino(self):
        self.run_example("casino")
        fair, loaded = self.weights()["emission"]
        self.assert_close(fair, [1 / 6] * 6, 0.02)
        self.assert_close(loaded, [0.08] * 5 + [0.6], 0.03)
        truth = self.column("rolls.csv", "loaded")
        for file in ("posterior.csv", "path.csv"):
            first, second = self.column(file, "probe_0"), self.column(file, "probe_1")
            self.assert_close([a + b for a, b in zip(first, second, strict=True)], [-1] * len(truth), 1e-6)
            self.assertGreater(sum(round(-p) == t for p, t in zip(second, truth, strict=True)), 0.85 * len(truth))
        self.assert_close(second, map(round, second), 1e-6)

    def test_rod(self):
        self.run_example("rod")
        self.assert_close(self.weights()["conductance"], [2, 0.5, 1.5, 0.2, 1], 1e-3)


if __name__ == "__main__":
    unittest.main()
