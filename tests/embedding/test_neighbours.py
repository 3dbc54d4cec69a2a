"""The library and the package beside other code in one process."""

import re
import sys
from pathlib import Path

import netc
from harness import BUILD, ROOT, FolderTest


class Neighbours(FolderTest):
    def exported(self, file):
        return set(self.call("nm", "--dynamic", "--defined-only", "--just-symbols", file).split())

    def test_only_the_api_is_exported(self):
        header = (ROOT / "runtime/include/netc/netc.h").read_text()
        declared = set(re.findall(r"^NETC_API .*?(netc_\w+)[(;]", header, re.MULTILINE))
        self.assertEqual(self.exported(BUILD / "libnetc.so"), declared)
        self.assertEqual(self.exported(netc._core.__file__), {"PyInit__core"})

    def test_a_second_llvm_loaded_first_or_last(self):
        script = Path(__file__).with_name("second_llvm.py")
        for order in ("llvm", "library", "package"), ("package", "library", "llvm"):
            self.assertEqual(self.call(sys.executable, script, BUILD / "libnetc.so", *order).split(), ["42.0"] * 6)
