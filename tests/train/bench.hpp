// Trains a model from text on a table from text.
#pragma once

#include "runtime/model/model.hpp"
#include "tests/data/scratch.hpp"

namespace netc {

using Table = std::vector<Elements>;

inline std::string csv(const std::string& header, const Table& rows) {
  std::string text = header + "\n";
  for (const Elements& row : rows) text += fmt::format("{}\n", fmt::join(row, ","));
  return text;
}

// Noisy points on y = 2x + 1.
inline Table line_points(int count, uint64_t seed = 1) {
  Random random(seed, Random::Use::Noise);
  Table rows;
  for (int k = 0; k < count; ++k) {
    const double x = random.normal();
    rows.push_back({x, 2 * x + 1 + 0.3 * random.normal()});
  }
  return rows;
}

inline constexpr const char* line_model = "input x\nweight a = 0.5\nweight b = -0.25\noutput y = a * x + b\n";

struct Trained {
  Training training;
  Weights weights;
};

class Bench {
 public:
  Bench(std::string source, const std::string& data) : source(std::move(source)) { scratch.write("data.csv", data); }

  Model open() const { return Model::open(scratch.write("model.net", source)); }

  // In f64, unless the overrides say otherwise.
  Trained train(Overrides overrides = {}, const Supervision& supervision = {}) const {
    Model model = open();
    overrides.insert({{"data", scratch.path("data.csv")}, {"precision", "f64"}});
    Training training = model.train(model.train_blocks(overrides), supervision);
    return {std::move(training), model.weights(0)};
  }

  void refuses(const Overrides& overrides, Words words) const {
    check_fails([&] { train(overrides); }, words);
  }

  Scratch scratch;
  std::string source;
};

inline void check_near(const Weights& found, const Weights& expected, double tolerance = 1e-11) {
  REQUIRE(found.size() == expected.size());
  for (size_t k = 0; k < found.size(); ++k) {
    REQUIRE(found[k].size() == expected[k].size());
    for (size_t i = 0; i < found[k].size(); ++i)
      CHECK(found[k][i] == doctest::Approx(expected[k][i]).epsilon(tolerance));
  }
}

}  // namespace netc
