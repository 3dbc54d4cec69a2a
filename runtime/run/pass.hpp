// One compiled job, kept to be run on other data and other weights.
#pragma once

#include "runtime/run/setup.hpp"
#include "runtime/run/team.hpp"

namespace netc {

class Pass {
 public:
  struct Answers {
    std::vector<Elements> by_row;  // the results for each pattern, row after row
    Weights totals;                // those in Region::Gradient, if the job has any
  };

  // `load` is the most that run() is given. The setup's own data only say how rows are laid out, and none of its
  // weights may lie by columns.
  Pass(const Setup& setup, const Job& job, Load load, int threads);

  int64_t state_size() const { return shares_[0].runner.state_size(); }

  // `direction` is by weight, or empty.
  Answers run(const Dataset& data, const Batch& batch, const Weights& direction = {});

 private:
  struct Share {
    Runner runner;
    Reals gradient;
    std::vector<double> totals;  // what a long batch has drained from it, in f64
    bool has_run = false;
  };

  // Where the contiguous rows of a weight lie.
  struct Rows {
    int64_t length;
    std::vector<int64_t> starts;

    // To a total that is 0 while it is empty.
    template <class Real>
    void add(const Real* block, Elements& total) const {
      const bool empty = total.empty();
      total.reserve(length * starts.size());
      for (double* row = total.data(); const int64_t first : starts) {
        if (empty) total.insert(total.end(), block + first, block + first + length);
        for (int64_t k = 0; !empty && k < length; ++k) row[k] += block[first + k];
        row += length;
      }
    }
  };

  Pass(const Setup& setup, SharedProgram scheduled);
  void run_share(Share& share, const Batch& batch, Answers& answers) const;

  const Setup& setup_;
  Program program_;
  bool has_totals_;
  std::vector<int64_t> sizes_;     // of the results for a pattern
  std::vector<Rows> weight_rows_;  // if there are totals
  Reals direction_;
  std::vector<Share> shares_;
  Team team_;
};

}  // namespace netc
