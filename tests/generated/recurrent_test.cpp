// Time loops and fixed points, against numbers worked out by hand.
#include "runtime/run/gradient.hpp"
#include "tests/generated/checks.hpp"

namespace netc {
namespace {

using Goal = Query::Goal;

// Both layouts, with tiles that sequences end inside.
std::vector<Build> builds() {
  std::vector<Build> all;
  for (const Precision precision : precisions) {
    const int lanes = find_target().lanes(precision);
    for (const std::optional<Tile> tile : {std::optional<Tile>(),
                                           {{LanesAre::Units, 6, false, 3}},
                                           {{LanesAre::Patterns, int64_t{2} * lanes, false, 2}}}) {
      all.push_back({"native", precision, tile});
    }
  }
  return all;
}

// Its rows are one input each.
Trial with_sequences(const std::string& source, Weights weights, const std::vector<Elements>& sequences) {
  Trial trial(source);
  trial.weights = std::move(weights);
  for (const Elements& inputs : sequences) {
    for (const double input : inputs) trial.rows.push_back({input});
    trial.end_sequence();
  }
  return trial;
}

const std::string leaky_sum = "input x\nweight w\nh = x + w * prev(h)\nerror = h";

TEST_CASE("the derivative by a value counts all later steps") {
  const Trial trial = with_sequences(leaky_sum, {{0.5}}, {{1, 2, 4, 8}, {3}, {1, 1}});
  for (const Build& build : builds()) {
    INFO(to_string(build));
    CHECK(trial.run({.values = {trial.node("h")}}, build).values[0] == Elements{1, 2.5, 5.25, 10.625, 3, 1, 1.5});
    CHECK(trial.run({.goal = Goal::Backpropagated, .variable = trial.node("x")}, build).values[0] ==
          Elements{1.875, 1.75, 1.5, 1, 1, 1.5, 1});
    CHECK(trial.run({.goal = Goal::Gradient}, build).gradient[0] == Elements{1.75 * 1 + 1.5 * 2.5 + 5.25 + 1});
  }
}

TEST_CASE("a window passes on the state, but no derivative") {
  Trial trial = with_sequences(leaky_sum, {{0.5}}, {{1, 2, 4, 8, 0}, {3}, {1, 1, 1}});
  trial.window = 2;
  for (const Build& build : builds()) {
    INFO(to_string(build));
    const Results found = trial.run({.goal = Goal::Gradient}, build);
    CHECK(found.values[0] == Elements{1, 2.5, 5.25, 10.625, 5.3125, 3, 1, 1.5, 1.75});
    CHECK(found.gradient[0] == Elements{(1 + 1.5 * 2.5 + 5.25 + 10.625) + (1 + 1.5)});
  }
}

TEST_CASE("padding never changes a result") {
  // From 2, ten more steps would overflow; from 0 it stays there.
  const Trial trial =
      with_sequences("input x\nweight w\nh = x + w * prev(h)^2\nerror = h", {{1}}, {{2, 0, 0}, Elements(300)});
  for (const Build& build : builds()) {
    INFO(to_string(build));
    CHECK(trial.run({.goal = Goal::Gradient}, build).gradient[0] == Elements{4 + 3 * 16});
    Elements slopes(303);
    slopes[1] = 4, slopes[2] = 3 * 16;
    CHECK(trial.run({.goal = Goal::Tangent}, build, {{1}}).values[1] == slopes);
  }
}

TEST_CASE("every way to write `prev`") {
  const auto values = [](const std::string& statements) {
    const Trial trial = with_sequences("input x\n" + statements + "\nerror = y + x", {}, {{1, 2, 4}});
    return trial.run({.values = {trial.node("y")}}, {}).values[0];
  };
  CHECK(values("y = x + prev(x = y)") == Elements{1, 3, 7});
  CHECK(values("y = x + prev(start = 10, x = y)") == Elements{11, 13, 17});
  CHECK(values("y = x + prev((y), start = x)") == Elements{2, 4, 8});
  CHECK(values("y = x + prev(prev(y, 5), 7)") == Elements{8, 7, 12});
  CHECK(values("y = prev(k) + prev(k, 1)\nconst k = 3") == Elements{1, 6, 6});
  const Trial weighted = with_sequences("input x\nerror = x * prev(w)\nweight w", {{3}}, {{1, 2, 4}});
  CHECK(weighted.run({.goal = Goal::Gradient}, {}).gradient[0] == Elements{6});
  CHECK(values("y = prev(exp)\nexp = 2 * x") == Elements{0, 2, 4});
  CHECK(values("const n = 2\ny = prev(c)[1]\nc[n] = [x, -x]") == Elements{0, -1, -2});
  CHECK(values("y = prev(1)") == Elements{0, 1, 1});
  CHECK(values("shared layer total(a) { t = a + prev(t); return t }\ny = total(x) + total(10 * x)") ==
        Elements{11, 33, 77});
  CHECK(values("p = prev(h)\nh = x + p^2\ny = deriv(h, p)") == Elements{0, 2, 6});
  CHECK(values("h = x * prev(h, 1)\ny = deriv(h, x)") == Elements{1, 1, 2});
}

TEST_CASE("a fixed point and its derivative") {
  // Gradient descent on an energy whose least point is x / w.
  const Trial trial = with_sequences("input x\nweight w\nsettle h = h - deriv(w * h^2 / 2 - x * h, h) / 4\nerror = h",
                                     {{2}}, {{1, 0, -3}});
  for (const Precision precision : precisions) {
    const Results found = trial.run({.goal = Goal::Gradient}, {.precision = precision});
    const double fraction = precision == Precision::F32 ? 1e-5 : 1e-11;
    CHECK(Close({0.5, 0, -1.5}, fraction) == found.values[0]);
    CHECK(Close({0.5}, fraction) == found.gradient[0]);
  }
}

TEST_CASE("failing to settle names the value") {
  const Trial trial = with_sequences(
      "input x\nweight w\nsettle calm = x + calm / 2\nsettle wild = calm - w * wild\nerror = wild", {{1}}, {{0, 1, 0}});
  for (const Precision precision : precisions) {
    CHECK_THROWS_WITH(trial.run({.goal = Goal::Gradient}, {.precision = precision}),
                      doctest::Contains("`wild` did not settle"));
  }
  const Trial at_rest =
      with_sequences("input x\nweight w\nsettle poised = x * w + 2 * poised\nerror = poised", {{0}}, {{1}});
  CHECK_THROWS_WITH(at_rest.run({.goal = Goal::Gradient}, {}),
                    doctest::Contains("the derivative through `poised` did not settle"));
}

TEST_CASE("an HMM keeps its digits over a million steps") {
  Trial trial(R"(
    input symbol: class(4)
    weight start[3]
    weight transition[3, 3]
    weight emission[3, 4]
    joint = prev(ahead, softmax(start)) * (softmax(emission) @ symbol)
    ahead[3] = joint / sum(joint) @ softmax(transition)
    error = -log(sum(joint)))");
  Random random(1, Random::Use::Weights);
  trial.draw_weights(random);
  trial.draw_rows(random, 1'000'000);
  trial.end_sequence();

  std::vector<double> errors;
  std::vector<Weights> gradients;
  for (const Precision precision : precisions) {
    const std::unique_ptr<Setup> setup = trial.set_up({.precision = precision});
    GradientPass pass(*setup, {.batch = load_of(setup->data, 1), .threads = 1});
    errors.push_back(pass.run(setup->all_patterns(0)));
    gradients.push_back(pass.gradient());
  }
  CHECK(errors[1] == doctest::Approx(1e6 * std::log(4)).epsilon(0.05));  // the symbols are uniform
  CHECK(errors[0] == doctest::Approx(errors[1]).epsilon(1e-6));
  for (size_t k = 0; k < gradients[0].size(); ++k) CHECK(Close(gradients[1][k], 1e-3) == gradients[0][k]);
}

}  // namespace
}  // namespace netc
