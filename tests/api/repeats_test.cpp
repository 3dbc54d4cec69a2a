// A call like an earlier one takes a short cut through the reading of its arrays, which must change no answer.
#include "tests/api/allocations.hpp"
#include "tests/api/models.hpp"

namespace netc::test {
namespace {

// Its arrays and warnings, or its error.
std::string outcome_of(const Model& model, netc_function* function, const Arrays& data, const Arrays& vectors = {},
                       Settings settings = {}) {
  std::string said;
  settings.on_text = [&](netc_channel, std::string_view text) { said += text; };
  try {
    const Result result = model.call(function, data, vectors, settings);
    return said + result.json();
  } catch (const Error& problem) {
    return problem.what();
  }
}

void check_as_if_fresh(const Model& model, netc_function* function, const Arrays& data, const Arrays& vectors = {},
                       const Settings& settings = {}) {
  const std::string found = outcome_of(model, function, data, vectors, settings);
  CHECK(found == outcome_of(Model::parse(model.serialise()), function, data, vectors, settings));
}

}  // namespace

TEST_CASE("new numbers in arrays of the same form give a fresh model's answers") {
  for (const char* source : {plain, scaled, recurrent}) {
    const Model model = fitted(source, Sample());
    for (netc_function* function : {netc_predict, netc_gradient, netc_evaluate, netc_jvp}) {
      for (const double odd_one : {1.0, 2.0, double{NAN}, double{INFINITY}, 1e300}) {
        Numbers x = noise(21, 5, std::isfinite(odd_one) ? std::log(odd_one) : 0);
        x[4] = odd_one;
        const Numbers y = noise(14, 6, x[0]), along = noise(21, 7, x[1]);
        check_as_if_fresh(model, function, {{"x", x}, {"y", y}},
                          function == netc_jvp ? Arrays{{"x", along}} : Arrays());
      }
    }
  }
}

TEST_CASE("a repeated call follows the types, strides and names of its arrays") {
  const Model model = Model::compile("input x[2]\ninput z\noutput y = x[0] - 2 * x[1] + 10 * z");
  const Numbers cells = {1, 2, 3, 4}, zeros = {0, 0}, ones = {1, 1};
  for (int round = 0; round < 2; ++round) {
    check_near(model.predict({{"x", cells, {2, 2}}, {"z", zeros}})["y"], {-3, -5});
    check_near(model.predict({{"x", NETC_FLOAT, 8, cells.data(), {2, 2}, {8, 16}}, {"z", ones}})["y"], {5, 4});
    check_near(model.predict({{"x", std::vector<int64_t>{4, 3, 2, 1}, {2, 2}}, {"z", zeros}})["y"], {-2, 0});
    check_near(model.predict({{"x0", ones}, {"x1", zeros}, {"z", zeros}})["y"], {1, 1});
    check_near(model.predict({{"x1", ones}, {"x0", zeros}, {"z", zeros}})["y"], {-2, -2});
  }
}

TEST_CASE("a repeated call checks its classes, and finds its sequences") {
  Model model = Model::compile("input pet: class(3)\noutput y = dense(pet, 1) + prev(y) / 2");
  model.train({{"pet", Numbers{0, 1, 2}}, {"y", Numbers{1, 2, 3}}}, {.epochs = 1});
  for (const double pet : {0.0, 2.0, 3.0, 0.5, -1.0, 1.0})
    check_as_if_fresh(model, netc_predict, {{"pet", Numbers{1, pet}}});
  for (const double run : {1, 2})
    check_as_if_fresh(model, netc_predict, {{"pet", Numbers{1, 2}}, {"run", Numbers{1, run}}}, {}, {.sequence = "run"});
}

TEST_CASE("a repeated call sees new weights and precision") {
  Model model = Model::compile("input pet: class(2)\nweight w[2] = 1\noutput y = pet @ w / 3");
  const Numbers pets = {0, 1};
  check_near(model.predict({{"pet", pets}})["y"], {1 / 3.0F, 1 / 3.0F});
  model.set_weights({{"w", Numbers{3, 6}}});
  check_near(model.predict({{"pet", pets}})["y"], {1, 2});
  model.step({{"pet", pets}, {"y", pets}}, {.precision = "f64"});
  for (int round = 0; round < 2; ++round) check_as_if_fresh(model, netc_predict, {{"pet", pets}});
}

TEST_CASE("a repeated call allocates little but its result" * doctest::skip(sanitized)) {
  const Sample sample;
  const Model model = fitted(scaled, sample);
  const Arrays data = {{"x", sample.x}};
  model.predict(data);
  const int64_t before = allocations();
  model.predict(data);
  CHECK(allocations() - before <= 12);
}

}  // namespace netc::test
