// The commands. Each is a few calls into the library, and prints what they give.
#pragma once

#include "runtime/model/model.hpp"

namespace netc::cli {

struct Options {
  std::string model, weights, take, output_file, history_file, plot_file, variable, target;
  Defines defines;
  Overrides settings;  // DATA is among them
  std::vector<std::string> outputs, extras;
  std::optional<Stage> stage;
  int64_t extra_steps = 0;
  double checkpoint_seconds = Supervision().checkpoint_seconds;
  bool json = false, dot = false, resume = false, force = false;
};

std::string default_saved_path(const Options& options);
Model open(const Options& options);
void warn(const Dataset& data);

void train(const Options& options);
void predict(const Options& options);
void evaluate(const Options& options);
void gradient(const Options& options);
void check(const Options& options);
void show(const Options& options);
void build(const Options& options);

}  // namespace netc::cli
