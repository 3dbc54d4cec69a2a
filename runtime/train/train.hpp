// The loop of one train block: stopping, validation, the best weights, checkpoints and divergence.
#pragma once

#include "runtime/run/evaluation.hpp"
#include "runtime/train/curve.hpp"
#include "runtime/train/method.hpp"

namespace netc {

struct Progress {
  size_t block = 0, blocks = 1;  // the first from 0
  MethodKind method = MethodKind::Adam;
  int64_t epoch = 0, epochs = 0;  // of this block: done, and at most
  bool epoch_ended = true;
  double part = 0;                         // of the next epoch that is done
  double error = 0;                        // per pattern, as the epoch went
  std::optional<double> validation_error;  // after the last whole epoch
  double seconds = 0;                      // since this block began or was resumed
};

// Called after each epoch, and some times a second within a long one, in the caller's thread and floating-point mode.
// Returns whether to go on.
using ProgressCallback = std::function<bool(const Progress&)>;

enum class Stop { Epochs, Until, Patience, Converged, Cancelled };
std::string_view name_of(Stop stop);

struct Training {
  int64_t epochs = 0;           // of all blocks
  Stop stopped = Stop::Epochs;  // why the last one ended
  Curve curve;
  // With the weights that are kept: the last, or with validation those of `best_epoch`. A cancelled run has no figures.
  Evaluation training;
  std::optional<Evaluation> validation;
  int64_t best_epoch = 0;
  Weights standard_errors;  // after lm: by weight, and empty for a frozen one
  double compile_seconds = 0, train_seconds = 0;
};

struct Block {
  Setup& setup;
  const Settings& settings;
  const Dataset* validation_file = nullptr;  // laid out like the setup's data
  size_t index = 0, count = 1;

  ProgressCallback on_progress;
  const CancelFlag* cancel = nullptr;
  // Called every so often and on cancelling, with the state that goes with the setup's weights.
  std::function<void(std::string state)> save_checkpoint;
  double checkpoint_seconds = 0;
  std::string_view resume;  // such a state, to go on from
};

// Trains the setup's weights, and adds to the result of the blocks before. Throws if they or the error stop being
// finite.
void train(const Block& block, Training& result);

}  // namespace netc
