// What generated code should compute: the plain evaluator on the network as written, stepped through time and
// iterated to its fixed points here. It uses nothing of the simplifier or the scheduler.
#pragma once

#include "tests/generated/trial.hpp"

namespace netc {

class Reference {
 public:
  // Its results are `values`, then E, then ∂E/∂variable. It sees the dropout of a training update.
  Reference(const Trial& trial, std::vector<NodeId> values, NodeId variable);

  // About how many elements the evaluator computes for one row.
  int64_t cost() const;
  // Takes each row's random numbers from generated code. Call it once the trial has its data.
  void fetch_noise();
  // On the first `items` rows or sequences.
  Results at(const Weights& weights, int64_t items) const;

 private:
  using LinkValues = std::map<NodeId, Elements>;

  std::vector<NodeId> links(Role role) const;
  LinkValues zeros(Role role) const;
  std::vector<Elements> evaluate_row(const Weights& weights, size_t row, const LinkValues& linked,
                                     std::span<const NodeId> roots) const;
  LinkValues fed(const Weights& weights, size_t row, const LinkValues& linked, Role role) const;
  void settle(const Weights& weights, size_t row, LinkValues& linked, Role role) const;

  const Trial& trial_;
  Computation computation_;  // the results, and then each weight's gradient
  std::vector<NodeId> nodes_;
  std::map<uint32_t, Elements> noise_;  // by stream, for all rows
};

}  // namespace netc
