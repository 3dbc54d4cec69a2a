// A model with weights and data, and the ways to run generated code on them.
#pragma once

#include "runtime/run/setup.hpp"

namespace netc {

// One of the many programs that must all give the same numbers.
struct Build {
  std::string cpu = "native";
  Precision precision = Precision::F64;
  std::optional<Tile> tile;  // by default, the scheduler's choice
  WeightOrder order = WeightOrder::Rows;
  Crew crew;
};

std::string to_string(const Build& build);

// One CPU for each width of vector that this machine can run.
const std::vector<std::string>& cpus();

struct Results {
  std::vector<Elements> values;  // for each result that a pattern has: those of all rows, one after another
  Weights gradient;
};

struct Trial {
  explicit Trial(std::string text);

  NodeId node(std::string_view name) const;
  // Fills the weights and the scaling figures with numbers that f32 holds exactly, and likewise adds rows.
  void draw_weights(Random& random);
  void draw_rows(Random& random, int64_t count);
  // Makes a sequence of the rows that are in none yet.
  void end_sequence();
  int64_t items() const { return network.recurrent ? std::ssize(sequences) : std::ssize(rows); }

  std::unique_ptr<Setup> set_up(const Build& build) const;
  Schedule scheduled(const Setup& setup, const Query& query, const Build& build) const;
  // `direction` is for Goal::Tangent.
  Results run(const Query& query, const Build& build, const Weights& direction = {}) const;
  // After one step on the first row with all knobs at 1: the weights, and then each of the rule's moments.
  std::vector<Weights> step(const UpdateRule& rule, const Build& build) const;

  std::string source;
  Network network;
  RowLayout layout;  // of all fields but the drawn ones
  Weights weights;
  std::vector<Coding> codings;
  std::vector<Elements> rows;
  std::vector<Sequence> sequences;
  std::optional<int64_t> window;
  Patience patience;
};

double dot(const Weights& a, const Weights& b);

}  // namespace netc
