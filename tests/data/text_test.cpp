// Text tables, in the forms in which people save them.
#include <bit>
#include <random>

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "tests/data/loader.hpp"

using namespace netc;

namespace {

Loader birds() { return {{input("wing"), {.name = "site", .classes = 2}, target("mass")}}; }
Loader pairs() { return {{input("x"), target("y")}}; }

std::string gzipped(std::string_view text) {
  const Scratch scratch;
  gzFile file = gzopen(scratch.path("gz").c_str(), "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  std::ifstream packed(scratch.path("gz"), std::ios::binary);
  return {std::istreambuf_iterator<char>(packed), {}};
}

}  // namespace

TEST_CASE("one table reads the same however it was saved") {
  for (const std::string text : {
           "wing,site,mass\n1.5,zoë,-2\n0.25,bay,4\n",
           "1.5,zoë,-2\n0.25,bay,4",
           "\xEF\xBB\xBFwing,site,mass\r\n1.5,zoë,-2\r\n0.25,bay,4\r\n",
           "wing,site,mass\r1.5,zoë,-2\r0.25,bay,4\r",
           "wing\tsite\tmass\n1.5\tzoë\t-2\n0.25\tbay\t4\n",
           "wing;site;mass\n1,5;zoë;-2\n0,25;bay;4\n",
           "1,5;zoë;-2\n0,25;bay;4\n",
           "1,5 zoë -2\n0,25 bay 4\n",
           "wing,site,mass\n\"1,5\",zoë,-2\n\"0,25\",bay,4\n",
           "  wing  site  mass\n   1.5   zoë\t-2  \n  0.25 \"bay\"    4\n",
           "wing , site , mass\n1.5 , zoë , -2\n 0.25 , \"bay\" , 4\n",
           "\"wing\",\"site\",\"mass\"\n\"1.5\",\"zoë\",\"-2\"\n\"0.25\",\"bay\",\"4\"\n",
           "\nwing,site,mass\n\n1.5,zoë,-2\n  \n0.25,bay,4\n,,\n",
           "wing,site,mass,\n1.5,zoë,-2,\n0.25,bay,4,\n",
           "wing,site,mass\n1.5,zoë,-2,\n0.25,bay,4,\n",
           "wing,site,mass,\n1.5,zoë,-2\n0.25,bay,4\n",
           "1.5,zoë,-2,\n0.25,bay,4,\n",
           "# a \"note, here\n#more\nwing,site,mass\n1.5,zoë,-2\n# later\n0.25,bay,4\n",
           "Birds, spring\n\nwing,site,mass\n1.5,zoë,-2\n0.25,bay,4\n",
           "Birds,,\nYear,2024,\nwing,site,mass\n1.5,zoë,-2\n0.25,bay,4\n",
           "Birds,,\n1.5,zoë,-2\n0.25,bay,4\n",
           "# mass site wing\n-2 zoë 1.5e+00\n4 bay 2.500000000000000000e-01\n",
           "# mass site wing\n-2,zoë,1.5\n4,bay,0.25\n",
           "#mass,site,wing\n-2,zoë,1.5\n4,bay,0.25\n",
           "MASS,Site,Wing\n-2,zoë,1.5\n4,bay,0.25\n",
           "wing,site,mass\n+1.5,zoe\u0308,\u22122.\n.25,bay,0.4E1\n",
           ",wing,site,mass,note\n0,1.5,zoë,-2,\"a, \"\"b\"\"\nc\"\n1,0.25,bay,4,\"big\" \xE9\n",
       }) {
    CAPTURE(text);
    CHECK(birds().rows(text) == "1.5 1 -2; 0.25 0 4");
    CHECK(birds().rows(gzipped(text)) == "1.5 1 -2; 0.25 0 4");
  }
}

TEST_CASE("standard input is read, and stays open") {
  const Scratch scratch;
  const int original = dup(STDIN_FILENO), file = open(scratch.write("in", "x,y\n1,2\n3,4\n").c_str(), O_RDONLY);
  dup2(file, STDIN_FILENO);
  const Loader loader = pairs();
  CHECK(load_dataset({.path = "-", .fields = loader.fields, .needs = {Need::Needed, Need::Needed}}).rows == 2);
  CHECK(fcntl(STDIN_FILENO, F_GETFD) >= 0);
  dup2(original, STDIN_FILENO);
  close(original);
  close(file);
}

TEST_CASE("numbers are correctly rounded, across many blocks of a file") {
  std::mt19937_64 random(1);
  std::vector<double> expected;
  std::string text = "x,note\r\n";
  for (int i = 0; i < 30000; ++i) {
    const double value = std::ldexp(static_cast<int64_t>(random()), -static_cast<int>(random() % 90));
    const std::string cell = i % 2 ? fmt::format("{}", value) : fmt::format("{:.{}f}", value, i % 17);
    expected.push_back(std::strtod(cell.c_str(), nullptr));
    text += cell + ",\"two\r\nlines\"\r\n";
  }
  const Loader loader{{input("x")}, {.precision = Precision::F64}};
  const Dataset data = loader.load(text);
  CHECK(std::ranges::equal(expected, std::span(data.matrix.as<double>(), data.rows)));
  CHECK(std::bit_cast<uintptr_t>(data.matrix.data()) % 64 == 0);
  loader.refuses(text + "oops,\r\n", {"data:60002:1:"});
}

TEST_CASE("rows may be wider than a block") {
  const std::string row = fmt::format("{}\n", fmt::join(std::vector<double>(100'000, 0.125), ","));
  const Dataset data = Loader{{input("x", {100'000})}}.load(row + row + row);
  CHECK(data.rows == 3);
  CHECK(data.matrix.as<float>()[299'999] == 0.125);
}

TEST_CASE("a fault names its place and quotes the cell") {
  pairs().refuses("x,y\n1,2\n3,12kg\n", {"data:3:2:", "\"y\"", "\"12kg\""});
  pairs().refuses("x,y\n1,2\n-inf,4\n", {"data:3:1:", "\"-inf\"", "finite"});
  pairs().refuses("x,y\n1,2\n1e999,4\n", {"\"1e999\"", "finite"});
  pairs().refuses("x,y\n1,2\n1e39,4\n", {"\"1e39\"", "f32"});
  pairs().refuses("x,y\n1,2\n3,4,5\n6,7\n", {"data:3:3:", "3 cells"});
  pairs().refuses("x,y\n1,2\n3\n6,7\n", {"data:3:2:", "1 cell"});
  pairs().refuses("x,y\n1,2\n3,\"4\n5,6\n", {"data:3:2:", "quote"});
  pairs().refuses("x,y\n1,2\n3,\x1b[2J\n", {"\\u{1b}"});
  pairs().refuses("x,y\nmm,kg\n1,2\n3,4\n", {"data:2:1:", "\"mm\""});
  birds().refuses("wing,site,mass\n1,zo\xEB,2\n", {"data:2:2:", "UTF-8"});
  birds().refuses("wing,site,mass\n1,\"bay\"side,2\n", {"data:2:2:", "quote"});
  pairs().refuses("x,y,z\n1,2," + std::string(17 << 20, 'a') + "\n", {"data:2:3:", "16 MiB"});
}

TEST_CASE("a file with no table is refused") {
  pairs().refuses("", {"no rows"});
  pairs().refuses("x,y\n", {"no rows"});
  pairs().refuses(std::string_view("\xFF\xFEx\0,\0y\0\n\0", 10), {"UTF-8"});
  pairs().refuses(gzipped("x,y\n1,2\n").substr(0, 22), {"cut short"});
  check_fails([] { load_dataset({.path = "absent.csv"}); }, {"absent.csv", "cannot open"});
  check_fails([] { load_dataset({.path = "."}); }, {"cannot read"});
}

TEST_CASE("a faulty first row does not pass for a title or a header") {
  pairs().refuses("one,2\n3,4\n5,6\n", {"data:1:1:", "\"one\""});
  pairs().refuses("1\n3,4\n5,6\n", {"data:1:2:"});
  pairs().refuses("x,y,z\n1,2\n3,4\n", {"data:2:3:"});
  CHECK(Loader{{input("x"), {.name = "y", .classes = 2}}}.rows("1,y\n2,n\n") == "1 1; 2 0");
}

TEST_CASE("what is ambiguous is refused") {
  pairs().refuses("x;y\n1,234;5\n6;7\n", {"data:2:1:", "\"1,234\"", "ambiguous"});
  Loader{{input("x")}}.refuses("x\n1,234\n", {"ambiguous"});
  CHECK(pairs().rows("x;y\n1,125;5\n6;7,5\n") == "1.125 5; 6 7.5");
  pairs().refuses("x;y\n1.234;5\n6;7,5\n", {"\"1.234\"", "\"7,5\""});
  pairs().refuses("x,y\n\"1,234.5\",5\n6,7\n", {"thousands"});
  pairs().refuses("id,x,y\na,1,2\nb,3,4\nTotal,4,6\n", {"data:4:1:", "totals"});
}

TEST_CASE("whatever might have been a row is skipped with a warning") {
  pairs().warns("Some title\nx,y\n1,2\n", {"data:1:", "skipped 1 line"});
  pairs().warns("x,y\n1,2\n# 3,4\n", {"data:3:", "comments"});
  Loader{{input("x")}}.warns("x\n1\n\n2\n", {"data:3:", "blank"});
  Loader{{input("x", {3})}}.warns("0,1,2\n5,6,7\n", {"data:1:", "header"});
  CHECK(pairs().load("# note\nx,y\n1,2\n\n3,4\n,\n").report.warnings.empty());
}

TEST_CASE("a table of words finds its header by name") {
  const Loader letters{{{.name = "letter", .classes = 3}}};
  CHECK(letters.rows("letter\nb\na\nb\n") == "1; 0; 1");
  CHECK(letters.rows("Alphabet\nletter\nb\na\nb\n") == "1; 0; 1");
  CHECK(letters.rows("b\na\nb\n") == "1; 0; 1");
}

TEST_CASE("a FANN file is a table without a header") {
  const Loader loader{{input("x", {2}), target("y")}};
  CHECK(loader.rows("2 2 1\n-1 0.5 \n1\n3 4\n0\n") == "-1 0.5 1; 3 4 0");
  loader.refuses("3 2 1\n1 2\n1\n3 4\n0\n", {"promises 3 patterns"});
  loader.refuses("2 2 1\n1 2\n1\n3 4 5\n0\n", {"data:4:", "2 inputs"});
  CHECK(loader.rows("2 3 3\n4 5 6\n7 8 9\n") == "2 3 3; 4 5 6; 7 8 9");
  CHECK(Loader{{input("x", {6})}}.rows("1 3 3\n4 5 6\n7 8 9\n") == "4 5 6 7 8 9");
}

TEST_CASE("a number is the same with quotes, spaces or a decimal comma") {
  const Loader loader{{input("x"), target("y")}};
  CHECK(loader.rows("x,y\n\"1.5\" , -2e1 \n\"+3\", \"4\"\n") == "1.5 -20; 3 4");
  CHECK(loader.rows("x,y\n\"0,5\",\"1,250\"\n\"1,5e1\", 7\n") == "0.5 1.25; 15 7");
  loader.refuses("x;y\n0,5;1,5\n2,5;3.5\n", {"\"0,5\"", "\"3.5\" on line 3"});
  loader.refuses("x,y\n1,2\n\"3\"4,5\n", {"data:3:1", "not a number"});
}
