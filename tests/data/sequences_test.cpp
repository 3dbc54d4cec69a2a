// Rows that form sequences.
#include "tests/data/loader.hpp"

using namespace netc;

namespace {

using Indices = std::vector<uint32_t>;

Loader by_id(std::vector<Field> fields = {input("x"), target("y")}) {
  return {std::move(fields), {.recurrent = true, .sequence_column = "id"}};
}

constexpr std::string_view interleaved = "x,id,y\n1,b,2\n3,a,4\n5,b,6\n7,c,8\n9,a,\n";

}  // namespace

TEST_CASE("rows that agree in the sequence column are brought together") {
  CHECK(by_id().rows(interleaved) == "1 2; 5 6; 3 4; 9 nan; 7 8");
  const Dataset data = by_id().load(interleaved);
  CHECK(spans(data) == "0+2 2+2 4+1");
  CHECK(data.file_order == Indices{0, 2, 1, 4, 3});
  CHECK(data.training == Indices{0, 1, 2});
  CHECK(by_id().load("id,x,y\n1,1,1\n1,2,2\n\"2\",3,3\n2,4,4\n").file_order.empty());
}

TEST_CASE("without a sequence column, the file is one sequence") {
  CHECK(spans(Loader{{input("x")}, {.recurrent = true}}.load("x\n1\n2\n3\n\n")) == "0+3");
}

TEST_CASE("the sequence column takes no part in binding by position") {
  Loader loader = by_id();
  CHECK(loader.rows("a,ID,b\n1,k,2\n") == "1 2");
  loader.request.recurrent = false;
  CHECK(loader.rows("a,id,b\n1,k,2\n3,l,4\n5,k,6\n") == "1 2; 3 4; 5 6");
  loader.request = {.recurrent = true, .sequence_column = "1"};
  CHECK(loader.rows("7,1,2\n8,3,4\n7,5,6\n") == "1 2; 5 6; 3 4");
}

TEST_CASE("what would break a sequence is refused") {
  by_id().refuses("x,y\n1,2\n", {"no column \"id\"", R"("x", "y")"});
  by_id().refuses("id,x,y\na,1,2\n,3,4\n", {"data:3:1", "no sequence"});
  by_id().refuses("id,x,y\na,1,2\na,NA,4\n", {"data:3:2", "\"NA\"", "`else 0`"});
  by_id({{.name = "y", .is_target = true, .gapless = true}}).refuses(interleaved, {"data:6:3", "`prev`"});
  Loader{{{.name = "x", .has_else = true}}, {.recurrent = true}}.refuses("x\n1\n\n2\n", {"data:3:1", "blank row"});
}

TEST_CASE("extra steps follow the last row of each sequence") {
  Loader loader = by_id({input("x")});
  loader.request.extra_steps = 2;
  loader.refuses(interleaved, {"`x`", "`else`"});
  loader.fields[0].has_else = true;
  CHECK(loader.rows(interleaved) == "1; 5; nan; nan; 3; 9; nan; nan; 7; nan; nan");
  CHECK(spans(loader.load(interleaved)) == "0+4 4+4 8+3");
  CHECK(loader.load(interleaved).file_order == Indices{0, 4, 1, 2, 3, 8, 9, 10, 5, 6, 7});
}

TEST_CASE("validation takes whole sequences, and leaves every label") {
  Loader loader = by_id({{.name = "x", .scaled = true}, {.name = "y", .is_target = true, .classes = 3}});
  loader.request.validation = 0.3;
  for (loader.request.seed = 0; loader.request.seed < 8; ++loader.request.seed) {
    const Dataset data = loader.load("id,x,y\na,1,p\na,3,q\nb,50,\nc,5,p\nc,7,r\n");
    CHECK(data.validation == Indices{1});
    CHECK(data.training == Indices{0, 2});
    CHECK(data.codings[0].mean == std::vector{4.0});
  }
}

TEST_CASE("validation takes the end of a single sequence") {
  Loader loader{{{.name = "x", .scaled = true}, {.name = "y", .is_target = true, .classes = 2}},
                {.validation = 0.5, .recurrent = true}};
  const Dataset data = loader.load("x,y\n1,p\n3,q\n50,p\n60,q\n");
  CHECK(spans(data) == "0+2 0+4");
  CHECK(data.sequences[1].warm_up == 2);
  CHECK(data.training == Indices{0});
  CHECK(data.validation == Indices{1});
  CHECK(data.codings[0].mean == std::vector{2.0});
  loader.warns("x,y\n1,p\n3,p\n5,q\n6,q\n", {"1 step and not 2", "every label"});
  loader.refuses("x,y\n1,p\n3,p\n5,p\n6,q\n", {"no step", "every label"});
}
