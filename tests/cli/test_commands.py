"""Each command, its flags and its outputs."""

import csv
import math
from xml.etree import ElementTree

from harness import LINE, POINTS, CommandTest

FIT = "train line.net line.csv --method lm"


class Usage(CommandTest):
    def test_help_and_version(self):
        self.assertRegex(self.netc("--version"), r"^netc \d+\.\d+\.\d+\n$")
        for command in ["", "train", "predict", "eval", "grad", "check", "show", "build"]:
            self.assertIn(f"Examples:\n  netc {command}", self.netc(f"{command} --help"))

    def test_wrong_usage_is_status_2(self):
        for command, words in {
            "": "Usage",
            "trian line.net": "did you mean `train`",
            "train": "MODEL",
            "predict line.net": "DATA",
            "train line.net line.csv --rate fast": "`rate` cannot be",
            "train line.net line.csv --momentum 0.9": "no use for `momentum`",
            "train line.net line.csv --freeze c": 'no weight matches "c"',
            "train line.net line.csv --take a": "--weights",
            "train line.net line.csv --resume --force": "excludes",
            "train line.net line.csv -D n": "NAME=VALUE",
            "show line.net --dot": "--stage",
        }.items():
            with self.subTest(command):
                self.assertEqual(self.netc(command, status=2, says=[words]), "")

    def test_a_fault_is_status_1(self):
        self.netc("train absent.net", status=1, says=["absent.net"])
        self.netc("predict line.net line.csv", status=1, says=["not trained"])
        self.write("odd.net", LINE + "train { method = lm; rate = 1 }\n")
        for command in ["train", "check"]:
            self.netc(f"{command} odd.net line.csv", status=1, says=["odd.net:5:", "no use for `rate`"])


class Training(CommandTest):
    def test_json_of_a_fit(self):
        result = self.json(FIT)
        self.assertEqual(result["stopped"], "converged")
        self.assertLessEqual({"epochs", "compile_seconds", "train_seconds"}, result.keys())
        self.assert_near([result["error"], *result["standard_errors"].values()], [0.125, 0.1**0.5, 0.35**0.5])

    def test_report_of_a_fit(self):
        self.assertRegex(self.netc(FIT), r"(?s)converged after.*\n +a +2 +0\.3162\n +b +1 +0\.5916\n")
        self.assertIn('column "x"', self.notes)
        self.assertNotRegex(self.notes, "[\033\r⠀-⣿]")
        self.assertEqual(self.files(), {"line.net", "line.csv", "line.safetensors"})

    def test_the_model_alone_names_its_data_and_constants(self):
        self.write("own.net", LINE + 'const n = 1\ntrain { data = "line.csv"; epochs = n }\ntrain { epochs = 2 }\n')
        self.assertEqual(self.json("own.net -D n=5")["epochs"], 7)

    def test_standard_input_serves_all_blocks(self):
        self.write("two.net", LINE + "train { epochs = 2 }\ntrain { method = lbfgs }\n")
        self.assert_near([self.json("train two.net -", given=POINTS)["error"]], [0.125])

    def test_reasons_to_stop(self):
        self.write("far.csv", "x,y\n1,-9\n")
        for flags, reason in {
            "": "epochs",
            "--until 5": "until",
            "--validation far.csv --patience 2": "patience",
        }.items():
            result = self.json(f"train line.net line.csv --method gd {flags}")
            self.assertEqual(result["stopped"], reason)
        self.assertEqual((result["validation"]["patterns"], result["best_epoch"], result["epochs"]), (1, 1, 3))

    def test_history_and_plot(self):
        self.netc("train line.net line.csv --epochs 9 --validation line.csv --history h.csv --plot p.svg -o '<&>.x'")
        header, *rows = csv.reader(self.read("h.csv").decode().splitlines())
        self.assertEqual(header, ["epoch", "error", "validation_error"])
        self.assertEqual([int(row[0]) for row in rows], list(range(1, 10)))
        self.assert_near([rows[0][1]], [(1.5**2 + 2**2 + 3.5**2 + 6**2) / 8])
        picture = ElementTree.fromstring(self.read("p.svg"))
        self.assertIn("<&>", [label.text for label in picture.findall("{*}text")])
        self.assertEqual([len(line.get("points").split()) for line in picture.findall("{*}polyline")], [9, 9])

    def test_plot_of_no_epochs_or_a_level_curve(self):
        for flags in ["--epochs 0", "--epochs 1", "--rate 0"]:
            self.netc(f"train line.net line.csv {flags} --plot p.svg")
            self.assertNotRegex(self.read("p.svg").decode(), "nan|inf")

    def test_take_loads_some_weights(self):
        self.netc(FIT)
        self.write("more.net", LINE.replace("+ b", "+ b + c").replace("output", "weight c = 7\noutput"))
        self.netc("train more.net line.csv --weights line.safetensors", status=1, says=["`c`"])
        self.netc("predict more.net line.csv --weights line.safetensors --take a", status=1, says=["not trained"])
        self.netc("train more.net line.csv --weights line.safetensors --take a --epochs 0")
        self.assert_near(self.json("show more.safetensors").values(), [2, 0, 7])


class Using(CommandTest):
    def test_predict_and_eval(self):
        self.netc(FIT)
        for model in ["line.net", "line.safetensors"]:
            header, *cells = self.netc(f"predict {model} -", given="x\n10\n-1\n").split()
            self.assertEqual(header, "y")
            self.assert_near(cells, [21, -1])
        result = self.json("eval line.net line.csv")
        self.assertEqual(result.keys(), {"error", "patterns", "terms", "outputs"})
        self.assert_near(result["outputs"]["y"].values(), [0.5, 1 - 1 / 21])
        self.assertRegex(self.netc("eval line.net line.csv"), r"y: RMSE +0\.5\n")

    def test_classes(self):
        self.write("kind.net", "input x\noutput kind: class(2) = dense([x], 2)\n")
        self.write("kind.csv", "x,kind\n-2,=1+1\n-1,=1+1\n1,b\n2,b\n")
        self.netc("train kind.net kind.csv --method rprop")
        rows = list(csv.reader(self.netc("predict kind.net kind.csv").splitlines()))
        self.assertEqual([row[0] for row in rows], ["kind", "'=1+1", "'=1+1", "b", "b"])
        self.write("test.csv", "x,kind\n-2,=1+1\n-1,b\n1,b\n2,b\n")
        self.assertEqual(self.json("eval kind.net test.csv")["outputs"], {"kind": {"accuracy": 0.75}})
        self.assertRegex(self.netc("eval kind.net test.csv"), r"=1\+1 +1 +\.\n +b +1 +2\n")

    def test_other_values_and_further_steps(self):
        self.write("sum.net", "input x else 10\ntotal = prev(total) + x\noutput y = 2 * total\n")
        table = self.netc("predict sum.net line.csv --output total --steps 2")
        self.assertEqual(table.split(), ["total", "0", "1", "3", "6", "16", "26"])

    def test_grad(self):
        self.assertEqual(self.json("grad line.net line.csv"), {"error": 27.25, "gradient": {"a": -27, "b": -13}})
        self.assertEqual(self.netc("grad line.net line.csv --wrt y").split(), ["y", "-1.5", "-2", "-3.5", "-6"])

    def test_check(self):
        self.assertRegex(self.netc("check line.net line.csv"), r"2 weights[\s\S]*agree")
        for weight in self.json("check line.net")["weights"].values():
            self.assertTrue(weight["agree"] and math.isclose(weight["reverse"], weight["differences"], rel_tol=1e-5))

    def test_show(self):
        self.netc(FIT)
        self.assertEqual(self.netc("show line.net"), "a = 2\nb = 1\n")
        self.assertIn("∂b", self.netc("show line.net --stage gradient"))
        self.assertNotIn("∂b", self.netc("show line.net --stage gradient --freeze b"))
        self.assertIn("define", self.netc("show line.net --stage llvm"))
        self.assertIn("digraph", self.netc("show line.net --stage error --dot"))
