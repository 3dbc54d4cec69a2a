"""Runs the command that NETC names, in a folder of its own for each test."""

import json
import os
import shlex
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

NETC = os.path.abspath(os.environ["NETC"])

# y = 2x + 1, with misses of ±0.5 that cancel.
LINE = "input x\nweight a = 0.5\nweight b = 0\noutput y = a * x + b\n"
POINTS = "x,y\n0,1.5\n1,2.5\n2,4.5\n3,7.5\n"

caps_memory = unittest.skipIf("NETC_SANITIZED" in os.environ, "a sanitizer reserves terabytes of addresses")


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.write("line.net", LINE)
        self.write("line.csv", POINTS)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def files(self):
        return {path.name for path in self.folder.iterdir()}

    def start(self, command, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        process = self.enterContext(subprocess.Popen([NETC, *shlex.split(command)], cwd=self.folder, **options))
        self.addCleanup(process.kill)
        return process

    def netc(self, command, status=0, says=(), given=""):
        """Gives the standard output."""
        process = self.start(command, stdin=subprocess.PIPE)
        output, self.notes = process.communicate(given, timeout=120)
        self.assertEqual(process.returncode, status, self.notes)
        for words in says:
            self.assertIn(words, self.notes)
        return output

    def json(self, command, **options):
        return json.loads(self.netc(command + " --json", **options))

    def await_file(self, name, process):
        while name not in self.files():
            self.assertIsNone(process.poll())
            time.sleep(0.002)

    def assert_near(self, found, expected):
        for one, other in zip(found, expected, strict=True):
            self.assertAlmostEqual(float(one), other, places=6)
