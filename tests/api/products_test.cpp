// The derivatives that a host can ask for, against central differences and each other.
#include <map>

#include "tests/api/models.hpp"

namespace netc::test {
namespace {

using Named = std::map<std::string, Numbers>;

Arrays arrays_of(const Named& named) {
  Arrays arrays;
  for (const auto& [name, elements] : named) arrays.emplace_back(name, elements);
  return arrays;
}

double dot(std::span<const double> one, std::span<const double> other) {
  REQUIRE(one.size() == other.size());
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

double dot(const Result& result, const Named& direction) {
  double sum = 0;
  for (const auto& [name, elements] : direction) sum += dot(result[name], elements);
  return sum;
}

Numbers moved(std::span<const double> from, const Numbers& direction, double distance) {
  Numbers to = copy_of(from);
  for (size_t k = 0; k < to.size(); ++k) to[k] += distance * direction[k];
  return to;
}

// The slope of `measure(data)` as the weights, and perhaps the input x, move along a direction.
Numbers differences(Model& model, const Sample& sample, const Named& direction, auto measure) {
  constexpr double step = 1e-5;
  const Result start = model.weights();
  const auto at = [&](double distance) {
    Sample there = sample;
    for (const auto& [name, along] : direction) {
      if (name == "x") there.x = moved(sample.x, along, distance);
      if (name != "x") model.set_weights({{name, moved(start[name], along, distance)}});
    }
    return measure(there.data());
  };
  Numbers slope = moved(at(step), at(-step), -1);
  for (double& element : slope) element /= 2 * step;
  model.set_weights(start);
  return slope;
}

void check_products(const char* source, size_t rows) {
  INFO(std::string(source), rows, " rows");
  const Sample sample(rows);
  const Arrays data = sample.data();
  Model model = fitted(source, sample);
  const Result weights = model.weights();
  Named of_weights;
  for (const netc_array& weight : weights.arrays())
    of_weights[weight.name] = noise(weights[weight.name].size(), of_weights.size());
  Named of_all = of_weights;
  of_all["x"] = noise(sample.x.size(), 20);

  check_near(Numbers{dot(model.gradient(data), of_weights)},
             differences(model, sample, of_weights, [&](const Arrays& at) { return model.gradient(at)["error"]; }),
             1e-5);

  const Numbers tangent = model.jvp(data, arrays_of(of_all))["y"], seed = noise(sample.y.size(), 21);
  check_near(tangent, differences(model, sample, of_all, [&](const Arrays& at) { return model.predict(at)["y"]; }),
             1e-5);
  CHECK(dot(model.vjp(data, {{"y", seed}}), of_all) == doctest::Approx(dot(tangent, seed)).epsilon(1e-9));

  // The last row alone moves, so that nothing comes through time.
  const Numbers jacobian = model.jacobian(data)["jacobian"];
  Numbers last(sample.x.size());
  std::ranges::copy(Numbers{1, -2, 0.5}, last.end() - 3);
  const Numbers response = model.jvp(data, {{"x", last}})["y"];
  for (const size_t output : {2 * rows - 2, 2 * rows - 1}) {
    CHECK(dot(std::span(jacobian).subspan(3 * output, 3), std::span(last).last(3)) ==
          doctest::Approx(response[output]).epsilon(1e-9));
  }

  const Result curvature = model.hvp(data, arrays_of(of_weights));
  for (const netc_array& weight : weights.arrays()) {
    const auto gradient = [&](const Arrays& at) { return model.gradient(at)[weight.name]; };
    check_near(curvature[weight.name], differences(model, sample, of_weights, gradient), 1e-4);
  }
}

}  // namespace

TEST_CASE("products agree with differences") {
  for (const char* source : {plain, scaled, recurrent, settling}) {
    for (const size_t rows : {2, 37}) check_products(source, rows);
  }
}

TEST_CASE("sequences keep their axis, and do not mix") {
  const Sample sample(6);
  const Model model = fitted(recurrent, sample);
  const Result both = model.predict({{"x", sample.x, {2, 3, 3}}});
  CHECK(both.arrays()[0].rank == 3);
  check_near(both["y"].last(6), model.predict({{"x", std::span(sample.x).last(9)}})["y"]);

  const Result back = model.vjp({{"x", sample.x, {2, 3, 3}}}, {{"y", sample.y, {2, 3, 2}}});
  check_near(back["x"].last(9),
             model.vjp({{"x", std::span(sample.x).last(9)}}, {{"y", std::span(sample.y).last(6)}})["x"]);
}

TEST_CASE("a large batch on threads gives what small ones give") {
  const Sample sample(20'000);
  const Model model = fitted(scaled, sample);
  const Result whole = model.gradient(sample.data(), {.threads = 3});
  Numbers sum(15);
  for (size_t first = 0; first < sample.rows; first += 100) {
    const Arrays part = {{"x", std::span(sample.x).subspan(3 * first, 300)},
                         {"y", std::span(sample.y).subspan(2 * first, 200)}};
    sum = moved(sum, model.gradient(part)["h.w"], 1);
  }
  check_near(whole["h.w"], sum);
  Predictor predictor = model.predictor();
  check_near(model.predict(sample.data(), {.threads = 3})["y"], run_each(predictor, sample.x));
}

}  // namespace netc::test
