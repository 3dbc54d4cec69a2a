// The models and data that the tests of the API share.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <random>

#include <doctest/doctest.h>
#include <unistd.h>

#include "netc/netc.hpp"

namespace netc::test {

using Numbers = std::vector<double>;

// y = 2x + 1, with misses of ±0.5 that cancel.
inline constexpr const char* line = "input x\nweight a = 0.5\nweight b = 0\noutput y = a * x + b\n";
inline const Numbers line_x = {0, 1, 2, 3}, line_y = {1.5, 2.5, 4.5, 7.5};
inline const Arrays line_data = {{"x", line_x}, {"y", line_y}};

// Each has the input x[3] and the output y[2].
inline constexpr const char* plain = "input x[3]\nh = tanh(dense(x, 5))\noutput y = dense(h, 2)\n";
inline constexpr const char* scaled = "input x[3]: scaled\nh = tanh(dense(x, 5))\noutput y: scaled = dense(h, 2)\n";
inline constexpr const char* recurrent = "input x[3]\nh = lstm(x, 5)\noutput y = dense(h, 2)\n";
inline constexpr const char* settling =
    "input x[3]\nweight u[3, 5]\nweight w[5, 5]\nsettle h[5] = tanh(x @ u + h @ w / 2)\noutput y = dense(h, 2)\n";

inline Numbers noise(size_t count, unsigned seed, double mean = 0, double deviation = 1) {
  std::mt19937 engine(seed);
  std::normal_distribution<double> normal(mean, deviation);
  Numbers numbers(count);
  for (double& number : numbers) number = normal(engine);
  return numbers;
}

struct Sample {
  explicit Sample(size_t count = 7) : rows(count), x(noise(3 * count, 1, 0.5, 2)), y(noise(2 * count, 2, -1, 3)) {}
  Arrays data() const { return {{"x", x}, {"y", y}}; }

  size_t rows;
  Numbers x, y;
};

// In f64, and with its scaling figures.
inline Model fitted(const std::string& source, const Sample& sample) {
  Model model = Model::compile(source);
  model.train(sample.data(), {.epochs = 1, .precision = "f64"});
  return model;
}

inline Numbers copy_of(std::span<const double> numbers) { return {numbers.begin(), numbers.end()}; }

inline Numbers run_each(Predictor& predictor, std::span<const double> inputs) {
  Numbers outputs(inputs.size() / predictor.inputs() * predictor.outputs());
  for (size_t row = 0; row * predictor.inputs() < inputs.size(); ++row) {
    predictor(inputs.subspan(row * predictor.inputs(), predictor.inputs()),
              std::span(outputs).subspan(row * predictor.outputs(), predictor.outputs()));
  }
  return outputs;
}

inline void check_near(std::span<const double> found, const Numbers& expected, double tolerance = 1e-10) {
  REQUIRE(found.size() == expected.size());
  for (size_t k = 0; k < found.size(); ++k) CHECK(found[k] == doctest::Approx(expected[k]).epsilon(tolerance));
}

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

#define CHECK_REFUSED(call, words) CHECK_THROWS_WITH_AS(call, doctest::Contains(words), netc::Error)

class Folder {
 public:
  Folder() { std::filesystem::create_directory(path_); }
  Folder(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / ("netc-api-" + std::to_string(getpid()));
};

}  // namespace netc::test
