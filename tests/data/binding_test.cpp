// Which columns feed which field.
#include "tests/data/loader.hpp"

using namespace netc;

namespace {

Loader plain() { return {{target("y"), input("x", {2})}}; }

Field from(Field field, std::vector<ColumnRun> runs) {
  field.from = std::move(runs);
  return field;
}

}  // namespace

TEST_CASE("`from` takes names, numbers and runs, and may share a column") {
  const Loader loader{
      {from(input("x", {3}), {{"B c", "e"}}), from(input("w", {2}), {{5}, {1}}), from(target("y"), {{"d"}})}};
  CHECK(loader.rows("a,b c,d,e,f\n1,2,3,4,5\n") == "2 3 4 5 1 3");
  CHECK(loader.load("a,b c,d,e,f\n1,2,3,4,5\n").report.sources[1] == R"(columns "f", "a")");
  loader.refuses("a,b c,d,g,e\n1,2,3,4,5\n", {"`x`", "3 cells", "there are 4"});
  loader.refuses("a,e,d,b c,f\n1,2,3,4,5\n", {"`x`", "other order"});
  loader.refuses("1,2,3,4,5\n", {R"(from "B c" .. "e")", "no header"});
}

TEST_CASE("an array takes its numbered columns in numerical order") {
  CHECK(plain().rows("x10,y,X_9,z\n1,2,3,4\n") == "2 3 1");
  plain().refuses("x0,x1,x2,y\n1,2,3,4\n", {"x[2]", "\"x2\""});
  plain().refuses("x1,x_1,y\n1,2,3\n", {"\"x1\"", "\"x_1\""});
}

TEST_CASE("letter case counts only where it tells names apart") {
  const Loader loader{{input("t"), input("T")}};
  CHECK(loader.rows("T,t\n1,2\n") == "2 1");
  loader.refuses("t\n1\n", {"`T`"});
  plain().refuses("x0,x1,y,y\n1,2,3,4\n", {"columns 3 and 4", "`y`"});
}

TEST_CASE("the rest go by position, inputs first, if the counts match") {
  CHECK(plain().rows("1,2,3\n") == "3 1 2");
  CHECK(plain().load("1,2,3\n").report.warnings.empty());
  CHECK(plain().rows(",y,a,b\n0,1,2,3\n") == "1 2 3");
  plain().warns("y,a,b\n1,2,3\n", {"`x`", R"("a", "b")", "by position"});
  plain().refuses("1,2,3,4\n", {"needs 3 cells", "has 4 columns"});
  Loader{{input("length")}}.refuses("lenght,z\n1,2\n", {"did you mean", "lenght"});
}

TEST_CASE("optional and unused fields") {
  Loader loader = plain();
  loader.request.needs = {Need::Optional, Need::Needed};
  CHECK(loader.rows("x0,x1,y\n1,2,3\n") == "3 1 2");
  CHECK(loader.rows("x0,x1,z\n1,2,3\n") == "1 2");
  loader.request.needs[0] = Need::Unused;
  CHECK(loader.rows("a,y,b\n1,text,3\n") == "1 3");
  CHECK(loader.rows("1,2,3\n") == "1 2");
  loader.request.training = true;
  loader.warns("x0,x1,y\n1,2,3\n", {"never reads `target(y)`"});
  loader.refuses("1,2,3\n", {"needs 2 cells"});
}

TEST_CASE("a drawn input has a column only outside training") {
  Loader loader{{{.name = "t", .drawn = true}, input("x")}, {.needs = {Need::Optional}}};
  CHECK(loader.rows("x,t\n1,2\n") == "2 1");
  loader.request = {.needs = {Need::Unused}, .training = true};
  loader.refuses("x,t\n1,2\n", {"`t`", "drawn"});
  CHECK(loader.rows("1\n2\n") == "1; 2");
}

TEST_CASE("prediction finds the columns of training by their names alone") {
  const Loader predictor = plain().trained_on("a,b,c\n1,2,3\n");
  CHECK(predictor.rows("b,other,a\n4,5,6\n") == "6 4");
  CHECK(predictor.rows("x_1,x_0\n4,5\n") == "5 4");
  predictor.refuses("b,other\n4,5\n", {R"(from "a", "b")"});
}

TEST_CASE("a file without a header is laid out as in training, with or without targets") {
  const Loader model{{from(target("y"), {{1}}), from(input("x", {2}), {{2, 3}})}};
  const Loader predictor = model.trained_on("1,2,3,name\n");
  CHECK(predictor.rows("4,5,6,name\n") == "5 6");
  CHECK(predictor.rows("5,6,name\n") == "5 6");
  CHECK(model.trained_on("1,2,3\n").load("4,5,\n").left_out.size() == 1);
  CHECK(plain().trained_on("1,2,3\n").rows("4,5\n") == "4 5");
  CHECK(plain().trained_on("y,x1,x0\n1,2,3\n").rows("4,5,6\n") == "6 5");
}
