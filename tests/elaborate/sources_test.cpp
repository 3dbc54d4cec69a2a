// Imports, -D, the library's text and train blocks.
#include "tests/elaborate/model.hpp"

namespace netc {
namespace {

using doctest::Contains;
using Texts = std::map<std::string, std::string>;

TEST_CASE("an import is found beside the file that names it, read once and recorded") {
  const Texts files = {{"lib/a.net", "import \"../base.net\"\nnode f(t) = k * t"}, {"base.net", "const k = 3"}};
  Sources sources = {.main = {"work/m.net", "import \"./lib/a.net\"\nimport \"base.net\"\noutput y = f(k)"}};
  std::vector<std::string> asked;
  elaborate(sources, [&](const std::string& key) { return files.at(asked.emplace_back(key)); });
  CHECK(asked == std::vector<std::string>{"lib/a.net", "base.net"});
  CHECK(sources.imports == files);
  CHECK(Model(sources).value("y") == Elements{9});
}

TEST_CASE("faults in imports name their file") {
  const auto importing = [](const std::string& text) {
    return Model({.main = {"work/m.net", "const k = 1\nimport \"a.net\"\noutput y = 1"}, .imports = {{"a.net", text}}});
  };
  CHECK_THROWS_WITH(importing("import \"m.net\""), Contains("cycle: work/m.net → work/a.net → work/m.net"));
  CHECK_THROWS_WITH(importing("\ninput x"), Contains("work/a.net:2:1: error: an imported file holds only"));
  CHECK_THROWS_WITH(importing("const k = 2"), Contains("defines `k` a second time"));
  CHECK_THROWS_WITH(importing("const j = k"), Contains("unknown name `k`"));
}

TEST_CASE("-D replaces a top-level constant") {
  const auto with = [](Texts defines) {
    const std::string text = "const base = 2\nconst width = 1\nlayer f(t) { const width = 5; return width }\n";
    return Model({.main = {"m.net", text + "output y = [width, f(0)]"}, .defines = std::move(defines)});
  };
  CHECK(with({{"width", "base^3"}}).value("y") == Elements{8, 5});
  CHECK_THROWS_WITH(with({{"widht", "1"}}), Contains("did you mean `width`?"));
  CHECK_THROWS_WITH(with({{"width", "1 +"}}), Contains("-D width:1:4: error: expected an expression"));
}

TEST_CASE("a model keeps the library that it was saved with") {
  CHECK(Model({.main = {"m.net", "output y = relu(1)"}, .library = "node relu(x) = 7"}).value("y") == Elements{7});
}

TEST_CASE("a model needs something to compute") {
  CHECK_THROWS_WITH(Model("input x"), Contains("test.net: error: the model has no `output` or `error`"));
}

TEST_CASE("settings are numbers or text") {
  const Model model(R"(const rate = 0.5; const mean = 0; output all = 1
train { rate = rate / 2; batch = all; reduce = mean; data = "a b.csv" }
train { epochs = 3 })");
  const auto& blocks = model.network.signature.train_blocks;
  REQUIRE(blocks.size() == 2);
  CHECK(std::get<double>(blocks[0][0].value) == 0.25);
  CHECK(std::get<std::string>(blocks[0][1].value) == "all");
  CHECK(std::get<std::string>(blocks[0][2].value) == "mean");
  CHECK(std::get<std::string>(blocks[0][3].value) == "a b.csv");
  CHECK(blocks[1][0].blame("too few", "more") ==
        "test.net:3:9: error: too few\n"
        "  3 | train { epochs = 3 }\n"
        "    |         ^^^^^^^^^^\n"
        "  hint: more");
}

}  // namespace
}  // namespace netc
