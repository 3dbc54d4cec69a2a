// Empty cells, labels, scaling and the validation split.
#include <algorithm>
#include <cmath>

#include "tests/data/loader.hpp"

using namespace netc;

namespace {

using Labels = std::vector<std::string>;

Loader kinds(int64_t classes, Labels labels = {}) {
  return {{{.name = "kind", .classes = classes, .labels = std::move(labels), .has_else = true}}};
}

}  // namespace

TEST_CASE("a row that lacks an input is left out, and counted") {
  Loader loader{{input("x"), {.name = "z", .has_else = true}, target("y")}};
  const std::string text = "x,z,y\nNA,1,1\n2,?,null\n,3,3\n4,N/A,\nnan,5,5\n\"NA\",6,6\n7,7,7\n";
  CHECK(loader.rows(text) == "2 nan nan; 4 nan nan; 7 7 7");
  CHECK(loader.load(text).left_out == std::vector<uint32_t>{0, 2, 4, 5});
  loader.warns(text, {"4 of 7 rows", "4 in `x`"});
  CHECK(loader.load("x,z,y\n,1,1\n").rows == 0);
  loader.request.training = true;
  loader.refuses("x,z,y\n,1,1\n", {"1 of 1 row", "`else`"});
}

TEST_CASE("labels are indices, or are sorted as numbers, or by code point") {
  CHECK(kinds(50000).rows("kind\n49999\n3.0\n") == "49999; 3");
  CHECK(kinds(50000).load("kind\n7\n").codings[0].label(12) == "12");
  CHECK(kinds(3).rows("kind\n10\n9\n1e1\n-1\n") == "2; 1; 2; 0");
  CHECK(kinds(5).load("kind\né\nb\nZ\n10\n9\n").codings[0].labels == Labels{"10", "9", "Z", "b", "é"});
  CHECK(kinds(1).rows("kind\nzoë\nzoe\u0308\n") == "0; 0");
  kinds(2).refuses("kind\na\nb\na\nB\n", {"data:5:1:", "\"B\"", "too many", R"("a", "b")"});
}

TEST_CASE("declared labels keep their order") {
  CHECK(kinds(2, {"small", "large"}).rows("kind\nlarge\nsmall\n") == "1; 0");
  CHECK(kinds(2, {"1", "0"}).rows("kind\n0\n1.0\n") == "1; 0");
  kinds(2, {"small", "large"}).refuses("kind\nlarge\n0\n", {"data:3:1:", "\"0\"", "declared"});
}

TEST_CASE("a word for no value is a label if it is quoted or declared") {
  CHECK(kinds(2).rows("kind\nNA\n\"NA\"\n\"\"\nNa\n") == "nan; 0; nan; 1");
  CHECK(kinds(2, {"EU", "NA"}).rows("kind\nNA\n?\n") == "1; nan");
}

TEST_CASE("fields share labels, and rows that are left out add none") {
  const Loader loader{
      {{.name = "word", .classes = 3}, {.name = "next", .is_target = true, .classes = 3, .labels_of = 0}}};
  const std::string text = "word,next\nb,c\n,unseen\nc,a\n";
  CHECK(loader.rows(text) == "1 2; 2 0");
  CHECK(loader.load(text).codings[1].labels == Labels{"a", "b", "c"});
}

TEST_CASE("a label that training never saw is refused") {
  const Loader predictor = kinds(3).trained_on("kind\n10\n30\n");
  CHECK(predictor.rows("kind\n30.0\n") == "1");
  predictor.refuses("kind\n1\n", {"\"kind\"", "\"1\"", "never saw"});
  kinds(3).trained_on("kind\n0\n").refuses("kind\n3\n", {"never saw", "0 to 2"});
}

TEST_CASE("scaling comes before rounding") {
  const Loader loader{{{.name = "x", .shape = {2}, .scaled = true, .has_else = true}, input("z")}};
  const std::string text = "x0,x1,z\n1700000001,0.1,5\n,0.1,6\n1700000005,0.1,7\n";
  CHECK(loader.rows(text) == "-1 0 5; nan 0 6; 1 0 7");
  CHECK(loader.load(text).codings[0].mean == std::vector{1700000003.0, 0.1});
  CHECK(loader.load(text).codings[0].deviation == std::vector{2.0, 1.0});
  CHECK(loader.trained_on(text).rows("x0,x1,z\n1700000004,2.1,8\n") == "0.5 2 8");
  CHECK(loader.rows("x0,x1,z\n1e60,1,1\n3e60,1,1\n") == "-1 0 1; 1 0 1");
  loader.trained_on(text).refuses("x0,x1,z\n1e60,1,1\n", {"`x`", "overflows"});
  loader.refuses("x0,x1,z\n1,1,1e60\n", {"\"z\"", "f32"});
}

TEST_CASE("validation is stratified, spares every label, and takes no part in scaling") {
  Loader loader{{{.name = "x", .scaled = true}, {.name = "y", .is_target = true, .classes = 3}}, {.validation = 0.25}};
  std::string text = "x,y\n0,rare\n";
  for (int row = 1; row <= 80; ++row) text += fmt::format("{},{}\n", row, row <= 20 ? "few" : "many");
  const Dataset data = loader.load(text);

  std::vector<uint32_t> all;
  std::ranges::set_union(data.training, data.validation, std::back_inserter(all));
  CHECK(all.size() == 81);
  CHECK(data.training.size() == 61);
  CHECK(data.training[0] == 0);
  CHECK(std::ranges::is_sorted(data.validation));
  CHECK(std::ranges::count_if(data.validation, [](uint32_t row) { return row <= 20; }) == 5);
  CHECK(data.codings[0].mean[0] ==
        doctest::Approx(std::accumulate(data.training.begin(), data.training.end(), 0.0) / 61));

  CHECK(loader.load(text).validation == data.validation);
  loader.request.seed = 1;
  CHECK(loader.load(text).validation != data.validation);
  loader.refuses("x,y\n1,a\n2,b\n", {"validation"});
}

TEST_CASE("a size is checked before it is allocated") {
  check_fails([] { Pages().resize(size_t{1} << 50, "the matrix"); }, {"the matrix", "available"});
}

TEST_CASE("a target with no value at all gets a warning") {
  const Loader loader{{input("x"), target("y")}};
  loader.warns("x,y\n1,\n2,NA\n", {"`y` has no value in any row", "column \"y\""});
  CHECK(loader.load("x,y\n1,\n2,3\n").report.warnings.empty());
}
