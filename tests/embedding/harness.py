"""What the tests of embedding share. NETC names the command in its build folder; the package `netc` is installed."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NETC = Path(os.environ["NETC"]).resolve()
BUILD = NETC.parent
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


class FolderTest(unittest.TestCase):
    """Each test has an empty folder outside the checkout."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def call(self, *command, given="", **variables):
        """Gives the standard output."""
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        done = subprocess.run(command, cwd=self.folder, env=environment, input=given, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def run_snippet(self, snippet, *command, **variables):
        """Each of its comments `prints TEXT` gives the start of one line of output."""
        promises = re.findall(r"(?://|#) prints (.*)", snippet)
        lines = self.call(*command, **variables).splitlines()
        self.assertTrue(promises, f"this snippet does not say what it prints:\n{snippet}")
        self.assertEqual([line[: len(promise)] for line, promise in zip(lines, promises, strict=True)], promises)
