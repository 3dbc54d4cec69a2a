// Single training steps on data that change from call to call, with one method that remembers them all.
#pragma once

#include "runtime/train/method.hpp"

namespace netc {

class Stepper {
 public:
  // With `carry`, each sequence goes on from the state in which the step before left it.
  Stepper(std::unique_ptr<Setup> setup, Settings settings, bool carry);

  Setup& setup() { return *setup_; }
  // Whether it can go on with data like these.
  bool takes(const Dataset& data) const;
  // Returns E per pattern, from before the update. If that is not finite, it fails with the weights as they were.
  double step(const Dataset& data, double rate);

 private:
  void make_room(const Dataset& data);

  std::unique_ptr<Setup> setup_;  // its data are room for the largest batch so far
  Settings settings_;
  bool carry_;
  std::unique_ptr<Method> method_;
  int64_t items_ = 0, steps_ = 0;
  Reals before_;
};

}  // namespace netc
