// What all training methods have in common.
#pragma once

#include <memory>

#include "runtime/run/archive.hpp"
#include "runtime/run/setup.hpp"
#include "runtime/train/settings.hpp"

namespace netc {

// How far training has got.
struct Place {
  int64_t epoch = 0;           // those done
  int64_t item = 0, step = 0;  // where the next batch, and its next window, start
  int64_t patterns = 0;        // met in this epoch
  double error = 0;            // their E
};

// Thrown out of an iteration that was cancelled. The weights and the method are as they were before it.
struct Cancelled {};

class Method {
 public:
  virtual ~Method() = default;

  // Makes at most so many updates of the setup's weights, and stops at the end of the patterns. How an epoch is cut
  // into calls changes no bit. Call it with denormals flushed.
  virtual void advance(Batch patterns, Place& place, int64_t updates) = 0;
  // All that it remembers, but for the weights.
  virtual void transfer(Archive& archive) = 0;
  virtual void set_rate(double /*rate*/) {}
  virtual bool converged() const { return false; }
  // By weight, and empty for a frozen one; or none.
  virtual Weights standard_errors(Batch /*patterns*/) { return {}; }

  // One pass at the full rate. Returns E. For gd, adam and rprop, the data may change between passes.
  double epoch(Batch patterns) {
    Place place;
    advance(patterns, place, Settings::all);
    return place.error;
  }
};

// Fails if the block's method cannot train this network. It compiles nothing.
void require_suited(const Network& network, const Settings& settings);

// Compiles the method for epochs of this many rows or sequences.
std::unique_ptr<Method> make_method(Setup& setup, const Settings& settings, int64_t items,
                                    const CancelFlag* cancel = nullptr);

// The rows of a Jacobian have the weights row by row.
inline WeightOrder weight_order(const Settings& settings) {
  return settings.method == MethodKind::Marquardt ? WeightOrder::Rows : WeightOrder::Fullest;
}

// Whether the gradient and the update are one piece of code, for batches of this size.
bool is_on_line(const Network& network, const Settings& settings, int64_t batch);

}  // namespace netc
