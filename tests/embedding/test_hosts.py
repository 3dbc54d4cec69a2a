"""The examples of host programs, and what they claim."""

import re
import sys

from harness import NETC, ROOT, FolderTest
from numpy.testing import assert_allclose


class Hosts(FolderTest):
    def numbers_from(self, example, lines):
        output = self.call(ROOT / "examples/run", example, NETC=NETC, PYTHON=sys.executable).splitlines()[-lines:]
        return [float(number) for number in re.findall(r"-?\d[\d.]*", "\n".join(output))]

    def test_the_simulator_learns_and_learns_again(self):
        misses = self.numbers_from("host-cpp", 12)[2::3]
        self.assertLess(misses[5], misses[0] / 4)
        self.assertLess(misses[11], misses[6] / 4)

    def test_the_built_filter_takes_out_noise(self):
        before, after = self.numbers_from("host-c", 1)
        self.assertLess(after, 0.7 * before)

    def test_scipy_finds_the_amounts_within_bounds(self):
        found = self.numbers_from("host-scipy", 2)
        assert_allclose(found, [2, 0, 0.5, 0, 1, 0.7], atol=0.03)
        self.assertEqual(min(found), 0)
