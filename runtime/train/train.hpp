// The epoch loop: order, stopping, validation and the best weights.
#pragma once

#include "runtime/run/evaluation.hpp"
#include "runtime/train/settings.hpp"

namespace netc {

struct Progress {
  int64_t epoch = 0, epochs = 0;  // done, and at most
  double error = 0;               // per pattern, as the epoch went
  std::optional<double> validation_error;
};

// Called after each epoch, in the caller's thread and floating-point mode.
using EpochCallback = std::function<void(const Progress&)>;

struct Training {
  int64_t epochs = 0;
  std::string stopped;  // the setting that ended it
  // With the weights that are kept: the last, or with validation those of `best_epoch`.
  Evaluation training;
  std::optional<Evaluation> validation;
  int64_t best_epoch = 0;
  double compile_seconds = 0, train_seconds = 0;
};

// Trains the setup's weights. Throws if they or the error stop being finite.
Training train(Setup& setup, const Settings& settings, const EpochCallback& after_epoch);

}  // namespace netc
