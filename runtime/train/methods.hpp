// The methods behind make_method(), and what they share.
#pragma once

#include "runtime/train/method.hpp"

namespace netc {

// The elements of the weights that are not frozen as one vector, without padding.
class WeightVector {
 public:
  explicit WeightVector(const ParameterLayout& layout);

  int64_t size() const { return std::ssize(positions_); }
  // A block holds arrays that are laid out like the weights, one after another. This is the sum of the first few.
  void get(const Reals& block, Elements& elements, int arrays = 1) const;
  void set(Reals& block, std::span<const double> elements) const;
  void transfer(Archive& archive, Reals& block, int arrays = 1) const;

  // By weight, and empty for a frozen one.
  Weights split(const Signature& signature, std::span<const double> elements) const;

 private:
  const ParameterLayout& layout_;
  std::vector<int64_t> positions_;
};

// A method whose epoch is one iteration on all the patterns, which must be the same each time.
class Iterative : public Method {
 public:
  Iterative(Setup& setup, const CancelFlag* cancel) : setup(setup), vector(setup.layout), cancel_(cancel) {}

  void advance(Batch patterns, Place& place, int64_t updates) final;
  bool converged() const final { return finished; }

 protected:
  // Moves `weights`, and returns E. It may leave anything in the setup's weights, but must change nothing else before
  // its last poll().
  virtual double iterate(Batch patterns, Elements& weights) = 0;

  void poll() const {
    if (cancel_ && cancel_->load(std::memory_order_relaxed)) throw Cancelled();
  }
  void ignore_cancelling() { cancel_ = nullptr; }
  double epsilon() const { return setup.data.precision == Precision::F32 ? 0x1p-23 : 0x1p-52; }
  // `slopes` has a number for each element of the weights.
  void require_finite_slopes(std::span<const double> slopes) const;

  Setup& setup;
  WeightVector vector;
  bool finished = false;

 private:
  const CancelFlag* cancel_;
  Elements weights_;
};

// An Error in the course of an iteration. Its text is only the cause, to which the trainer adds the epoch.
class Breakdown : public Error {
 public:
  using Error::Error;
};

std::unique_ptr<Method> make_descent(Setup& setup, const Settings& settings, int64_t items);
std::unique_ptr<Method> make_lbfgs(Setup& setup, const Settings& settings, int64_t items, const CancelFlag* cancel);
std::unique_ptr<Method> make_marquardt(Setup& setup, const Settings& settings, int64_t items, const CancelFlag* cancel);
std::unique_ptr<Method> make_baum_welch(Setup& setup, const Settings& settings, int64_t items);

}  // namespace netc
