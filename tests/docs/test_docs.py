"""Checks the links of the manual, and runs its models and commands as they are printed."""

import os
import re
import subprocess
from pathlib import Path

from harness import NETC, CommandTest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"]
# These need the installed library, and are run with the tests of that.
HOST_PAGES = ("embedding.md", "python.md")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Docs(CommandTest):
    def test_links(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
            for path, anchor in re.findall(r'(?:\]\(|src=")(?!https:)([^)#"]*)#?([^)"]*)', prose):
                with self.subTest(page=page.name, link=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_blocks(self):
        """A block whose first line is a comment with a file's name is that file, for the blocks after it."""
        (self.folder / "examples").symlink_to(ROOT / "examples")
        environment = os.environ | {"PATH": os.path.dirname(NETC) + os.pathsep + os.environ["PATH"]}
        for page in (page for page in PAGES if page.name not in HOST_PAGES):
            for language, text in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
                with self.subTest(page=page.name, block=text):
                    named = re.match(r"(?:#|/\*) (\w+\.\w+)\b", text)
                    self.write(name := named[1] if named else "block", text)
                    if language == "net":
                        self.netc(f"show {name} --stage loops")
                    if language == "sh":
                        command = ["bash", "-euo", "pipefail", name]
                        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
                        self.assertEqual(done.returncode, 0, done.stderr)

    def test_the_listings_of_the_stages_are_real(self):
        golden = "".join(path.read_text() for path in ROOT.glob("tests/draw/golden/*.txt"))
        for line in re.findall(r"^%\d+\[.*", (ROOT / "docs/stages.md").read_text(), re.MULTILINE):
            self.assertIn(line, golden)
