"""What comes from a stranger is only data: a saved model, a label, a column's name or a file's."""

import csv
import io
import json
import os
import pty
import shlex
import subprocess
import unicodedata
from xml.etree import ElementTree

from harness import LINE, POINTS, CommandTest
from model_file import ModelFile


class SavedModels(CommandTest):
    """`trap` is a pipe that nothing writes to, so a run that opened it would never end."""

    def setUp(self):
        super().setUp()
        os.mkfifo(self.folder / "trap")

    def forge(self, **entries):
        self.netc("train line.net line.csv")
        model = ModelFile(self.folder / "line.safetensors")
        model.metadata |= {f"netc.{key}": value for key, value in entries.items()}
        model.save(self.folder / "forged.safetensors")

    def test_an_import_comes_only_from_the_model(self):
        self.write("part.net", "const k = 1\n")
        for path in ["part.net", f"{self.folder}/part.net", "trap"]:
            for entry in ["source", "standard_library"]:
                with self.subTest(path=path, entry=entry):
                    self.forge(**{entry: f'import "{path}"\n' + (LINE if entry == "source" else "")})
                    self.netc("predict forged.safetensors line.csv", status=1, says=["cannot read"])
        self.netc("predict line.net line.csv")
        (self.folder / "forged.safetensors").replace(self.folder / "line.safetensors")
        self.netc("predict line.net line.csv", status=1, says=["cannot read"])

    def test_no_path_in_a_model_is_followed(self):
        for path in ["trap", f"{self.folder}/trap"]:
            self.forge(source_name=path, source=LINE + f'train {{ data = "{path}"; validation = "{path}" }}')
            before = self.files()
            self.netc("train forged.safetensors -o next", status=1, says=["needs data"])
            for command in ["train {} line.csv -o next", "predict {} line.csv", "check {}", "show {}"]:
                self.netc(command.format("forged.safetensors"))
            self.assertEqual(self.files() | {"next"}, before | {"next"})

    def test_a_record_that_does_not_fit_is_refused_by_every_command(self):
        self.write("line.net", "input x\noutput y: scaled = dense(x, 1)\noutput k: class(2) from 3 = dense(x, 2)")
        self.write("line.csv", "x,y,k\n0,1,a\n1,3,b\n")
        self.forge()
        fields = json.loads(ModelFile(self.folder / "forged.safetensors").metadata["netc.fields"])
        for name, change, words in [
            ("y", {"deviation": []}, "contradicts itself"),
            ("y", {"deviation": [0]}, "contradicts itself"),
            ("y", {"mean": [1, 2], "deviation": [1, 2]}, "with 2 figures"),
            ("k", {"labels": ["a", "a"]}, "contradicts itself"),
            ("k", {"numbered": True}, "contradicts itself"),
            ("k", {"labels": ["a", "b", "c"]}, "has 3 labels"),
        ]:
            self.forge(fields=json.dumps(fields | {name: fields[name] | change}))
            for command in ["predict {} line.csv", "build {} -o m.o"]:
                with self.subTest(change=change, command=command):
                    self.netc(command.format("forged.safetensors"), status=1, says=[words])


LABELS = sorted(['*/ "\\ ??/ %s {}', "</text><b>&amp;", "=1+1", "a,b\nc", "\033]0;title\a\033[2J", "\u202e\x9b\uffff"])
COLUMN = '"\033[2J<&>{}'
NAME = "m\033[2J\x9b\u202e\uffff<&\"'>*{}"


class Texts(CommandTest):
    def setUp(self):
        super().setUp()
        self.write(f"{NAME}.net", f"input x from 1 # </td>\033[2J\noutput k: class({len(LABELS)}) from 2 = dense(x, 6)")
        table = io.StringIO()
        csv.writer(table, quoting=csv.QUOTE_NONNUMERIC).writerows([[COLUMN, "k" + COLUMN], *enumerate(LABELS)])
        self.write(f"{NAME}.csv", table.getvalue())
        self.net, self.data, self.saved = (shlex.quote(NAME + end) for end in [".net", ".csv", ".safetensors"])
        self.netc(f"train {self.net} {self.data} --plot plot.svg")

    def assert_harmless(self, text):
        self.assertTrue(text)
        self.assertEqual([c for c in text if unicodedata.category(c) in ["Cc", "Cf"] and c != "\n"], [])

    def test_the_terminal(self):
        self.assert_harmless(self.notes)
        self.write("line.csv", POINTS.replace("2.5", "\033[2J"))
        self.write("bad.net", 'import "\033[2J"\ninput x from "\033[2J" \033[2J')
        for command, status in {
            f"eval {self.saved} {self.data}": 0,
            f"check {self.net} {self.data}": 0,
            f"build {self.saved} -o {self.saved}.o": 0,
            f"train {self.net} {self.data} -o {self.data}": 1,
            f"train {self.net} {self.data} -o {self.data}/x": 1,
            f"train {self.net} {self.data} -o {self.net}x --resume": 1,
            f"eval {self.saved} line.csv": 1,
            f"predict {self.saved} {self.data}x": 1,
            f"predict {self.saved} {self.data} --output {self.net}": 1,
            f"predict {self.saved} {self.data} {self.data}": 2,
            f"train line.net {self.data} -D {self.net}=1": 1,
            f"train line.net {self.data} --method {self.net}": 2,
            f"show {self.net}{'x' * 300}": 1,
            f"train line.net line.csv -o {self.net}{'x' * 300}": 1,
            f"train line.net {self.data}": 1,
            "train line.net line.csv": 1,
            "check bad.net": 1,
            self.data: 2,
        }.items():
            with self.subTest(command):
                self.assert_harmless(self.netc(command, status) + self.notes)

    def test_a_table_on_the_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.assertEqual(self.start(f"predict {self.saved} {self.data}", stdout=theirs).wait(), 0)
        self.assert_harmless(os.read(ours, 4096).decode().replace("\r\n", "\n"))

    def test_csv(self):
        header, *rows = csv.reader(io.StringIO(self.netc(f"predict {self.saved} {self.data}")))
        self.assertEqual(header, ["k", *(f"k_{label}" for label in LABELS)])
        self.assertEqual([len(row) for row in rows], [len(header)] * len(LABELS))
        self.write("sum.net", 'input x from 1\noutput k: class("=1+1", "b") = [1, 0] + dense(x, 2) * 0')
        self.netc("train sum.net - --epochs 0", given="x,k\n1,b\n")
        self.assertRegex(self.netc("predict sum.net -", given="x\n1\n"), "\n'=1\\+1,")

    def test_json(self):
        self.assertEqual(self.json(f"eval {self.saved} {self.data}")["patterns"], len(LABELS))
        fields = json.loads(ModelFile(self.folder / f"{NAME}.safetensors").metadata["netc.fields"])
        self.assertEqual((fields["k"]["labels"], fields["x"]["columns"]), (LABELS, [COLUMN]))

    def test_svg(self):
        texts = "".join(ElementTree.fromstring(self.read("plot.svg")).itertext())
        self.assertIn("<&\"'>*{}", texts)
        self.assert_harmless(texts)

    def test_dot(self):
        for stage in ["network", "error", "gradient"]:
            dot = self.netc(f"show {self.saved} --stage {stage} --dot")
            self.assert_harmless(dot)
            drawn = subprocess.run(["dot", "-Tsvg"], input=dot, text=True, capture_output=True, check=True)
            self.assertEqual(drawn.stderr, "")

    def test_a_c_header(self):
        self.netc(f"build {self.saved} -o {shlex.quote(NAME)}.o")
        header = self.read(f"{NAME}.h").decode("ascii")
        table = next(word for word in header.split() if word.endswith("_labels_k[6]"))[:-3]
        main = f'int main(void) {{ for (int k = 0; k < 6; ++k) printf("%s|", {table}[k]); }}\n'
        self.write("labels.c", "#include <stdio.h>\n" + header + main)
        subprocess.run(["cc", "-std=c99", "-Wall", "-Werror", "labels.c", "-o", "labels"], cwd=self.folder, check=True)
        self.assertEqual(subprocess.check_output(self.folder / "labels").decode(), "|".join(LABELS) + "|")
