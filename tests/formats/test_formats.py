"""Models that earlier versions saved, in a folder for each format. Those files are never made again.

All were trained on the rows of animals.csv. What each must predict is worked out here from the bytes of its weights.
"""

import csv
import io
import math
import statistics
from pathlib import Path

from harness import CommandTest
from model_file import ModelFile

HERE = Path(__file__).resolve().parent
ROWS = list(csv.DictReader(io.StringIO((HERE / "animals.csv").read_text("utf-8"))))


def dense(weights, name, x):
    w, b = weights[f"{name}.w"], weights[f"{name}.b"]
    return [b[j] + sum(x[i] * w[i * len(b) + j] for i in range(len(x))) for j in range(len(b))]


def figures(column):
    cells = [float(row[column]) for row in ROWS]
    return statistics.mean(cells), statistics.pstdev(cells)


def price(weights, row):
    x = [(float(row[column]) - figures(column)[0]) / figures(column)[1] for column in ["Length", "Width"]]
    mean, deviation = figures("price")
    return mean + deviation * dense(weights, "y", [math.tanh(z) for z in dense(weights, "h", x)])[0]


class Format1(CommandTest):
    def open(self, name):
        """Gives the model's weights, and the rows that it predicts in a folder that holds nothing else of it."""
        (self.folder / name).write_bytes((HERE / "1" / name).read_bytes())
        table = self.netc(f"predict {name} -", given=(HERE / "animals.csv").read_text("utf-8"))
        return ModelFile(self.folder / name).weights(), list(csv.DictReader(io.StringIO(table)))

    def assert_column(self, rows, column, expected, tolerance=1e-5):
        for row, number in zip(rows, expected, strict=True):
            self.assertAlmostEqual(float(row[column]), number, delta=tolerance * abs(number))

    def test_scaled_regression(self):
        weights, rows = self.open("scaled.safetensors")
        self.assert_column(rows, "y", [price(weights, row) for row in ROWS])
        self.assert_column(rows, "y", [float(row["price"]) for row in ROWS], tolerance=1e-3)

    def test_f64(self):
        weights, rows = self.open("f64.safetensors")
        self.assert_column(rows, "y", [price(weights, row) for row in ROWS], tolerance=1e-13)

    def test_checkpoint(self):
        weights, rows = self.open("interrupted.safetensors.checkpoint")
        self.assert_column(rows, "y", [price(weights, row) for row in ROWS])

    def test_classes(self):
        weights, rows = self.open("classes.safetensors")
        self.assertEqual([row["kind"] for row in rows], [row["kind"] for row in ROWS])
        one_hot = [[row["colour"] == colour for colour in ["blue", "grün", "red"]] for row in ROWS]
        odds = [[math.exp(score) for score in dense(weights, "kind", x)] for x in one_hot]
        for k, label in enumerate(["cat", "dog", "émeu"]):
            self.assert_column(rows, f"kind_{label}", [each[k] / sum(each) for each in odds])

    def test_recurrent_with_a_sequence_column(self):
        weights, rows = self.open("recurrent.safetensors")
        states, expected = {}, []
        for row in ROWS:
            before = states.get(row["id"], [0, 0])
            states[row["id"]] = [math.tanh(z) for z in dense(weights, "h", [float(row["Width"]), *before])]
            expected += dense(weights, "y", states[row["id"]])
        self.assert_column(rows, "y", expected)

    def test_imports_and_defines(self):
        weights, rows = self.open("imports.safetensors")
        bumps = [[3 * math.exp(-z * z) for z in dense(weights, "h", [float(row["Width"])])] for row in ROWS]
        self.assert_column(rows, "y", [dense(weights, "y", h)[0] + 10 for h in bumps])
