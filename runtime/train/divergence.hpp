// Finds where a run went wrong. By the time that shows, NaN has spread everywhere; but training is repeatable, so it
// can be run again from a sound state, one update at a time.
#pragma once

#include "runtime/train/epochs.hpp"

namespace netc {

// Words such as "the weight `w` is NaN", or none if all weights are finite.
std::optional<std::string> unsound_weight(const Setup& setup);

// The same for the first top-level value on the way to an error that is not finite, or else for the error.
std::string unsound_value(const Setup& setup, Batch batch, bool training);

struct Fault {
  int64_t epoch;  // of its block, from 1
  std::string cause;
};

// Goes on from where `epochs` stands until something is not finite, but not past the end of that epoch.
std::optional<Fault> find_fault(Setup& setup, const Settings& settings, Epochs& epochs, int64_t last_epoch);

}  // namespace netc
