// E and ∂E/∂w for a batch, by either mode, split between processes and then between threads.
#pragma once

#include "compiler/sparse.hpp"
#include "runtime/run/setup.hpp"
#include "runtime/run/team.hpp"

namespace netc {

class GradientPass {
 public:
  struct Options {
    Mode mode = Mode::Reverse;
    bool training = false;
    Load batch;  // the most that run() is given
    int threads = 0;
    // The slopes by large tables may stay out of block(), for good or until gather_sparse().
    enum class Sparse { Never, Apart, Gathered } sparse = Sparse::Never;
  };

  GradientPass(const Setup& setup, Options options);
  GradientPass(const GradientPass&) = delete;

  // Returns E. The gradient is the sum of the arrays in block(), of which each share has one.
  double run(const Batch& batch);
  Weights gradient() const;

  // Adds a multiple of the slopes that stayed out.
  void add_sparse(double factor, Reals& weights) const;
  // Puts them into block(), from which they must be cleared before the next run.
  void gather_sparse() { add_sparse(1, block_); }
  void clear_sparse();
  const Sparsity& sparsity() const { return sparsity_; }

  const Reals& block() const { return block_; }
  int64_t state_size() const { return shares_[0].runner.state_size(); }
  Division division() const { return {team_.shares(), shares()}; }
  int shares() const { return static_cast<int>(shares_.size()); }
  Team& team() { return team_; }

 private:
  struct Share {
    Runner runner;
    Reals tangent;
    std::vector<double> totals;      // of a batch too long to add up in f32
    Elements states;                 // of forward mode's windows
    std::vector<int64_t> positions;  // of the sparse slopes
    Elements slopes, read;
  };

  GradientPass(const Setup& setup, Mode mode, std::pair<SharedProgram, Sparsity> scheduled);
  void collect_sparse(Share& share) const;
  double run_own(const Batch& batch);
  double run_share(int share, const Batch& batch);
  void sum_over_processes();
  double run_once(int share, const Batch& batch);
  void add_to_totals(int share);
  double run_backwards(int share, const Batch& batch);
  double run_forwards(int share, const Batch& batch);

  const Setup& setup_;
  Mode mode_;
  Sparsity sparsity_;
  Program program_;
  Reals block_;
  std::vector<Share> shares_;
  Team team_;
};

}  // namespace netc
