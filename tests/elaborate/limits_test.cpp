// Long and deep sources: they work up to a limit, and past it the message names the limit.
#include "tests/elaborate/model.hpp"

namespace netc {
namespace {

using doctest::Contains;

std::string repeated(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::string wrapped(std::string_view before, const std::string& core, std::string_view after, int times) {
  return repeated(before, times) + core + repeated(after, times);
}

double at_one(const std::string& expression, const std::string& above = "") {
  Model model(above + "input x\noutput y = " + expression);
  model.given = {{"x", {1}}};
  return model.value("y").at(0);
}

// Nodes f1 … fn, where `body` calls the one before as {0}.
std::string tower(int n, const std::string& body) {
  std::string text = "node f1(x) = x\n";
  for (int i = 2; i <= n; ++i) {
    text += fmt::format("node f{}(x) = {}\n", i, fmt::format(fmt::runtime(body), fmt::format("f{}", i - 1)));
  }
  return text;
}

TEST_CASE("chains") {
  CHECK(at_one("2 * x" + repeated(" + x", 99'999)) == 100'001);
  CHECK_THROWS_WITH(at_one("x" + repeated(" + x", 100'000)), Contains("limit of 100000 terms"));
  CHECK(at_one(repeated("if x < 0 then 0 else ", 100'000) + "7") == 7);
  CHECK_THROWS_WITH(at_one(repeated("if x < 0 then 0 else ", 100'001) + "7"), Contains("limit of 100000 terms"));
}

TEST_CASE("brackets and operators") {
  CHECK(at_one(wrapped("-(", "x", ")", 256)) == 1);
  CHECK_THROWS_WITH(at_one(wrapped("(", "x", ")", 257)), Contains("limit of 256"));
  CHECK_THROWS_WITH(at_one(repeated("-", 100'000) + "x"), Contains("limit of 1024"));
  CHECK_THROWS_WITH(at_one(repeated("x^", 100'000) + "x"), Contains("limit of 1024"));
}

TEST_CASE("calls, each with deep brackets of its own") {
  CHECK(at_one("f256(x)", tower(256, wrapped("(1 + ", "{0}(x)", ")", 255))) == 1 + 255 * 255);
  CHECK_THROWS_WITH(at_one("x", tower(257, "{0}(x)")), Contains("calls are nested deeper than the limit of 256"));
  CHECK_THROWS_WITH(at_one("f4(x)", tower(4, wrapped("sum(", "{0}(x)", " for i < 1)", 100))),
                    Contains("loops are nested deeper than the limit of 256"));
}

TEST_CASE("inlining that would never end is refused before it starts") {
  CHECK_THROWS_WITH(at_one("f100(x)", tower(100, "{0}(x) + {0}(x + 1)")), Contains("limit of 10000000 operations"));
}

TEST_CASE("imports and the size of the source") {
  Sources sources = {.main = {"m.net", "import \"1\""}};
  const auto endless = [](const std::string& key) { return fmt::format("import \"{}\"", std::stoi(key) + 1); };
  CHECK_THROWS_WITH(elaborate(sources, endless), Contains("imports are nested deeper than the limit of 256"));
  sources.imports = {{"1", std::string(64 << 20, ' ')}};
  CHECK_THROWS_WITH(elaborate(sources), Contains("limit of 64 MiB"));
}

TEST_CASE("the graph does not grow with the arrays") {
  const auto nodes = [](int n) {
    const std::string text = "input x[{0}, {0}, 1]\noutput y: class({0}) = sum(conv2d(x, 1, 3)) * x[0, :, 0]";
    return Model(fmt::format(fmt::runtime(text), n)).network.graph.size();
  };
  CHECK(nodes(40'000) == nodes(400));
}

}  // namespace
}  // namespace netc
