// Reading, replacing and checking whole files.
#include "runtime/store/files.hpp"

#include <array>
#include <csignal>
#include <vector>

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/data/scratch.hpp"

using namespace netc;
namespace fs = std::filesystem;

TEST_CASE("a file is read up to a limit") {
  const Scratch scratch;
  CHECK(read_file(scratch.write("empty", ""), 0).empty());
  CHECK(read_file(scratch.write("five", "12345"), 5) == "12345");
  check_fails([&] { read_file(scratch.path("five"), 4); }, {"five", "4 bytes"});
  check_fails([&] { read_file("/dev/zero", 1 << 20); }, {"1 MiB"});
  check_fails([&] { read_file(scratch.path("absent"), 4); }, {"absent", "cannot open"});
  check_fails([&] { read_file(scratch.path(""), 4); }, {"cannot read"});
}

TEST_CASE("a pipe is read to its end") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const std::string text(10'000, 'a');
  REQUIRE(write(ends[1], text.data(), text.size()) == text.size());
  close(ends[1]);
  CHECK(read_file(fmt::format("/dev/fd/{}", ends[0]), text.size()) == text);
  close(ends[0]);
}

TEST_CASE("a new file follows the umask, and a replaced one keeps its permissions") {
  const Scratch scratch;
  const std::string path = scratch.path("out");
  const mode_t original = umask(027);
  write_file(path, "first");
  umask(original);
  CHECK(fs::status(path).permissions() == fs::perms{0640});
  fs::permissions(path, fs::perms{0600});
  write_file(path, "next");
  CHECK(fs::status(path).permissions() == fs::perms{0600});
  CHECK(read_file(path, 10) == "next");
  CHECK(scratch.file_count() == 1);
}

TEST_CASE("a link is written through") {
  const Scratch scratch;
  fs::create_symlink("real", scratch.path("link"));
  write_file(scratch.path("link"), "text");
  CHECK(fs::is_symlink(scratch.path("link")));
  CHECK(read_file(scratch.path("real"), 10) == "text");
  fs::create_symlink("loop", scratch.path("loop"));
  check_fails([&] { write_file(scratch.path("loop"), "text"); }, {"loop", "cannot write"});
}

TEST_CASE("a failed write leaves the old file, and nothing else") {
  const Scratch scratch;
  const std::string path = scratch.write("out", "old");
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  const rlimit small{4, original.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  check_fails([&] { write_file(path, "too long"); }, {"out", "cannot write"});
  setrlimit(RLIMIT_FSIZE, &original);
  std::signal(SIGXFSZ, handler);
  CHECK(read_file(path, 10) == "old");
  CHECK(scratch.file_count() == 1);
}

TEST_CASE("an output path is checked beforehand") {
  const Scratch scratch;
  const std::vector<std::string> inputs = {scratch.write("data.csv", "1\n")};
  check_output_path(scratch.path("new"), inputs);
  CHECK(scratch.file_count() == 1);

  fs::create_symlink("data.csv", scratch.path("soft"));
  fs::create_hard_link(inputs[0], scratch.path("hard"));
  for (const char* name : {"./data.csv", "soft", "hard"}) {
    check_fails([&] { check_output_path(scratch.path(name), inputs); }, {name, "reads the same file"});
  }
  check_fails([&] { check_output_path(scratch.path("absent/out"), inputs); }, {"absent", "no folder"});
  check_fails([&] { check_output_path(scratch.path(""), inputs); }, {"is a folder"});
}
