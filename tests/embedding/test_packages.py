"""Each way of delivering netc, tried with the snippets of the README and the docs as they are printed."""

import os
import shlex
import sys
import unittest
from pathlib import Path

import netc
from harness import BUILD, ROOT, STRICT, FolderTest, blocks

PAGES = ["README.md", "docs/embedding.md", "docs/python.md"]
[PROJECT] = blocks("docs/embedding.md", "cmake")
FIND = "find_package(netc 0.1 REQUIRED)"
CPP, PYTHON = blocks("README.md", "cpp")[0], blocks("README.md", "python")[0]


class Packages(FolderTest):
    def install(self):
        """Moves the files afterwards, since nothing in them may know where they are."""
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "prefix")

    def run_with_pkg_config(self, snippet, language, prefix):
        [description] = prefix.rglob("netc.pc")
        flags = self.call("pkg-config", "--cflags", "--libs", "netc", PKG_CONFIG_PATH=description.parent).split()
        compiler = ["cc", "-std=c99"] if language == "c" else ["c++", "-std=c++20"]
        source = self.write(f"host.{language}", snippet)
        self.call(*compiler, *STRICT, source, *self.folder.glob("*.o"), *flags, "-lm", "-o", "host")
        self.run_snippet(snippet, "./host", LD_LIBRARY_PATH=description.parents[1])

    def run_with_cmake(self, project, *options, build="build"):
        self.write("CMakeLists.txt", project)
        self.write("host.cpp", CPP)
        self.call("cmake", "--fresh", "-G", "Ninja", "-S", ".", "-B", build, *options)
        self.call("cmake", "--build", build, "--target", "host")
        self.run_snippet(CPP, f"{build}/host")

    def assert_needs_no_llvm(self, *files):
        for file in files:
            self.assertNotRegex(self.call("ldd", file), f"(?i)llvm|not found|{BUILD}/lib")
            self.assertNotIn("PATH", self.call("objdump", "--private-headers", file))

    def test_every_c_and_cpp_snippet(self):
        prefix = self.install()
        for page in PAGES:
            for snippet in blocks(page, "cpp"):
                self.run_with_pkg_config(snippet, "cpp", prefix)
        for script in blocks("docs/embedding.md", "sh"):
            if script.startswith("netc build"):
                self.call(prefix / "bin/netc", *shlex.split(script)[1:])
        for page in PAGES:
            for snippet in blocks(page, "c"):
                self.run_with_pkg_config(snippet, "c", prefix)
        self.assert_needs_no_llvm(prefix / "bin/netc", *prefix.rglob("libnetc.so"))

    def test_every_python_snippet(self):
        for page in PAGES:
            for snippet in blocks(page, "python"):
                self.run_snippet(snippet, sys.executable, "-W", "error", self.write("snippet.py", snippet))

    def test_the_wheel_has_the_command_and_types(self):
        command, package = Path(sys.executable).with_name("netc"), Path(netc.__file__).parent
        self.assertIn(netc.__version__, self.call(command, "--version"))
        self.assertLessEqual({"py.typed", "_core.pyi"}, {file.name for file in package.iterdir()})
        self.assert_needs_no_llvm(command, netc._core.__file__)

    def test_find_package(self):
        where = f"-DCMAKE_PREFIX_PATH={self.install()}"
        self.run_with_cmake(PROJECT, where)

        self.write("CMakeLists.txt", PROJECT.replace("CXX", "C").replace(".cpp", ".c"))
        self.write("host.c", "#include <stdio.h>\n#include <netc/netc.h>\nint main(void) { puts(netc_version()); }\n")
        self.call("cmake", "--fresh", "-G", "Ninja", "-B", "build", where)
        self.call("cmake", "--build", "build")
        self.assertEqual(self.call("build/host").strip(), netc.__version__)

    def test_the_tarball_and_the_deb(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake")
        [tarball], [deb] = self.folder.glob("netc*.tar.gz"), self.folder.glob("netc*.deb")
        needs = self.call("dpkg-deb", "--field", deb, "Depends")
        self.assertIn("libzip", needs)
        self.assertNotRegex(needs, "llvm")
        self.call("tar", "-xf", tarball, "--one-top-level=tar", "--strip-components=1")
        self.call("dpkg-deb", "--extract", deb, "deb")
        for prefix in self.folder / "tar", self.folder / "deb/usr":
            self.assertIn(netc.__version__, self.call(prefix / "bin/netc", "--version"))
            self.run_with_pkg_config(CPP, "cpp", prefix)

    def test_add_subdirectory_and_fetch_content(self):
        # With the flags and the depth of the preset's build, so that its compiler cache serves these too.
        options = "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_FLAGS_RELEASE=-O2"
        for way in (
            f'add_subdirectory("{ROOT}" _deps/netc-build)',
            f'include(FetchContent)\nFetchContent_Declare(netc SOURCE_DIR "{ROOT}")\nFetchContent_MakeAvailable(netc)',
        ):
            self.assertIn(FIND, PROJECT)
            self.run_with_cmake(PROJECT.replace(FIND, way), *options, build=ROOT / "build-host")

    @unittest.skipUnless(os.environ.get("NETC_TEST_ALL"), "it builds the last commit from nothing; set NETC_TEST_ALL")
    def test_pip_install_from_git(self):
        self.call(sys.executable, "-m", "venv", "venv")
        self.call("venv/bin/pip", "install", f"git+{ROOT.as_uri()}")
        self.run_snippet(PYTHON, "venv/bin/python", self.write("snippet.py", PYTHON))
