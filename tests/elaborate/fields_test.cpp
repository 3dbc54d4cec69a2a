// Inputs, outputs and the error nodes that follow them.
#include "tests/elaborate/model.hpp"

namespace netc {
namespace {

TEST_CASE("declarations become fields") {
  const Model model(R"(
    input size[3]: scaled from "a" .. "b", 7
    input word[2]: class("no", "yes")
    output next: class(word) = word[0] * size[0]
    output last[1]: class(next) = word[1])");
  const std::vector<Field>& fields = model.network.signature.fields;
  REQUIRE(fields.size() == 4);
  CHECK(fields[0].scaled);
  CHECK(fields[0].from[0].last == Column("b"));
  CHECK(fields[0].from[1].first == Column(7));
  CHECK(fields[1].labels == std::vector<std::string>{"no", "yes"});
  CHECK(fields[1].shape == Shape{2});
  CHECK(fields[2].is_target);
  CHECK(fields[2].shape.empty());
  CHECK(fields[3].shape == Shape{1});
  CHECK(fields[3].classes == 2);
  CHECK(fields[3].labels_of == 1);
}

TEST_CASE("`else` fills empty cells, and `known` finds them") {
  Model model("input x[2] else [7, 8]\ninput c[2]: class(2) else 0.5\noutput y = concat(x, known(x), flatten(c))");
  model.given = {{"x", {1, empty_cell}}, {"c", {empty_cell, 1}}};
  CHECK(model.value("y") == Elements{1, 8, 1, 0, 0.5, 0.5, 0, 1});
}

TEST_CASE("scaling figures are sites") {
  Model model("input x: scaled\noutput y = mean_of(x) + deviation_of(x) * x");
  model.given = {{"x", {2}}};
  model.other_sites = {{{Role::Mean, 0}, {100}}, {{Role::Deviation, 0}, {3}}};
  CHECK(model.value("y") == Elements{106});
}

TEST_CASE("a drawn input takes its cell if there is one") {
  Model model("input u[2] ~ uniform(2, 6)\ninput n ~ normal(1, 3)\noutput y = concat(u, n)");
  model.given = {{"u", {9, empty_cell}}, {"n", {empty_cell}}};
  model.other_sites = {{{Role::Noise, 0}, {0.5, 0.25}}, {{Role::Noise, 1}, {std::exp(-2)}}, {{Role::Noise, 2}, {0.5}}};
  CHECK(model.value("y") == Near{{9, 3, -5}});
}

TEST_CASE("dropout draws for each point of the loops around it, and only in training") {
  Model model("input x\noutput y = [dropout(x, 0.75) for i < 2]");
  model.given = {{"x", {3}}};
  model.other_sites = {{{Role::Noise, 0}, {0.7, 0.8}}, {{Role::Training}, {1}}};
  CHECK(model.value("y") == Elements{0, 12});
  model.other_sites[{Role::Training}] = {0};
  CHECK(model.value("y") == Elements{3, 3});
}

TEST_CASE("the default error skips each empty target") {
  Model model("input x[2]\noutput y = x\noutput kind: class(3) = log(concat(x, 0))");
  model.given = {{"x", {1, 3}}, {"y", {4, empty_cell}}, {"kind", {1}}};
  CHECK(model.network.terms[1].name == "kind");
  CHECK(model.value("kind") == Near{{0.25, 0.75, 0}});
  CHECK(model.terms() == Near{{4.5, -std::log(0.75)}});
  model.given["kind"] = {empty_cell};
  CHECK(model.terms() == Elements{4.5, 0});
}

TEST_CASE("`error` statements replace it, and an empty target skips those that read it") {
  Model model(R"(
    input x[2]
    output a = x
    output b: class(2) = x
    miss = a - target(a)
    error fit = miss^2
    error = target(b) @ x
    error = a)");
  model.given = {{"x", {1, 3}}, {"a", {2, 5}}, {"b", {1}}};
  CHECK(model.network.terms[0].name == "fit");
  CHECK(model.terms() == Elements{5, 3, 4});
  model.given["a"] = {2, empty_cell};
  CHECK(model.terms() == Elements{0, 3, 4});
}

TEST_CASE("a term is skipped for an empty cell in any of many targets") {
  std::string text = "input x\n", sum = "x";
  for (int k = 0; k < 40; ++k) {
    text += fmt::format("output y{} = x\n", k);
    sum += fmt::format(" + target(y{})", k);
  }
  Model model(text + "error = " + sum + "\nerror = target(y0) + target(y39)");
  for (int k = 0; k < 40; ++k) model.given[fmt::format("y{}", k)] = {1};
  model.given["x"] = {2};
  CHECK(model.terms() == Elements{42, 2});
  model.given["y3"] = {empty_cell};
  CHECK(model.terms() == Elements{0, 2});
}

}  // namespace
}  // namespace netc
