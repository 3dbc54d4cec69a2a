// Shows how training is going, on standard error: a bar on a terminal, and otherwise a line now and then.
#pragma once

#include <chrono>

#include "runtime/train/train.hpp"

namespace netc::cli {

class ProgressDisplay {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void update(const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  bool terminal_;
  bool bar_shown_ = false;
  Clock::time_point first_epoch_end_, next_;
};

}  // namespace netc::cli
