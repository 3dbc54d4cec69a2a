// Checks each kind of generated code against the reference, and the reference against finite differences.
// A check that fails throws an Error.
#pragma once

#include "tests/generated/reference.hpp"

namespace netc {

class Agreement {
 public:
  // Draws the trial's weights, and as many rows as the evaluator gets through quickly, unless it has them.
  Agreement(Trial& trial, Random& random);

  // Any build in which the lanes are these; or without them, one with the scheduler's tile.
  Build any_build(std::optional<LanesAre> lanes);

  void check_values(const Build& build) const;
  void check_gradient(const Build& build) const;
  // As training finds it, with the batch split between threads. Only for a model without random numbers.
  void check_shared_gradient(int threads, const Build& build) const;
  void check_tangent(const Build& build) const;
  void check_backpropagated(Mode mode, const Build& build) const;
  void check_step(UpdateRule::Method method, const Build& build) const;
  // Only for a model without `stop` and stated derivatives.
  void check_differences() const;

 private:
  // The reference at the weights, and a little to either side. How far these lie apart says how much rounding may do,
  // and covers a kink that it may cross.
  using Expected = std::array<Results, 3>;
  Expected expect(int64_t items) const;
  void compare_gradient(const std::string& what, const Weights& found, const Expected& expected,
                        const Build& build) const;
  void compare_result(std::string_view what, const Elements& found, size_t result, const Build& build) const;
  size_t error_result() const { return values_.size(); }

  Trial& trial_;
  Random& random_;
  std::vector<NodeId> values_;
  NodeId variable_;
  Reference reference_;
  Weights direction_;
  Expected expected_;
};

}  // namespace netc
