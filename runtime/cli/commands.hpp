// The commands. Each is a few calls into the library, and prints what they give.
#pragma once

#include "runtime/model/model.hpp"

namespace netc::cli {

struct Options {
  std::string model, weights, output_file, variable, target;
  Defines defines;
  Overrides settings;  // DATA is among them
  std::vector<std::string> outputs, extras;
  std::optional<Stage> stage;
  int64_t extra_steps = 0;
  bool json = false, dot = false;
};

void train(const Options& options);
void predict(const Options& options);
void evaluate(const Options& options);
void gradient(const Options& options);
void check(const Options& options);
void show(const Options& options);
void build(const Options& options);

}  // namespace netc::cli
