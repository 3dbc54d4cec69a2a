// The table of settings: how each is read, written and explained.
#pragma once

#include "runtime/train/settings.hpp"

namespace netc {

// A setting's value. That of a flag may be both a number and text.
struct Given {
  std::optional<double> number;
  std::optional<std::string> text;
  std::string folder;  // that a path is relative to
};

struct Problem {
  std::string message, hint;
};

std::optional<Problem> set(Settings& settings, const std::string& key, const Given& value, const Signature& signature);

}  // namespace netc
