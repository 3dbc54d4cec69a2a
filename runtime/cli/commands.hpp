// The commands. Each is a few calls into the library, and prints what they give.
#pragma once

#include <map>

#include "runtime/cli/processes.hpp"

namespace netc::cli {

struct Arguments {
  Processes& processes;
  std::string model, weights, take;
  Options defines;
  std::map<std::string, std::string> options;  // for the library, by its keys; DATA is among them
  bool json = false;
};

void train(const Arguments& arguments);
void predict(const Arguments& arguments);
void evaluate(const Arguments& arguments);
void gradient(const Arguments& arguments);
void check(const Arguments& arguments);
void show(const Arguments& arguments);
void build(const Arguments& arguments);

}  // namespace netc::cli
