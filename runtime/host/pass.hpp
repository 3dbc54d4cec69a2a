// One compiled question, kept to be asked again of other data and other weights.
#pragma once

#include "compiler/products.hpp"
#include "runtime/run/setup.hpp"
#include "runtime/run/team.hpp"

namespace netc {

class Pass {
 public:
  struct Answers {
    std::vector<Elements> by_row;  // the results for each pattern, row after row
    Weights totals;                // those for the batch, if the question has any
  };

  // `load` is the most that run() is given. The setup's own data only say how rows are laid out.
  Pass(const Setup& setup, const Question& question, Load load, int threads);

  // `direction` is by weight, or empty.
  Answers run(const Dataset& data, uint64_t seed, const Weights& direction);

 private:
  struct Share {
    Runner runner;
    Reals gradient;
    std::vector<double> totals;  // in f64, and laid out like it
  };

  Pass(const Setup& setup, Product product, SharedProgram scheduled);
  void run_share(Share& share, Batch batch, Answers& answers) const;
  static void add_to_totals(Share& share);

  const Setup& setup_;
  bool has_totals_;
  Program program_;
  std::vector<int64_t> sizes_;  // of the results for a pattern
  Reals direction_;
  std::vector<Share> shares_;
  Team team_;
};

// One of a few loads, so that calls of many sizes share their code.
Load round_up(Load load);

}  // namespace netc
