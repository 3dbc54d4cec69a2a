// The settings of a run, from a model's train blocks and from the caller.
#pragma once

#include <map>

#include "compiler/pipeline.hpp"
#include "grammar/error.hpp"

namespace netc {

struct Settings {
  static constexpr int64_t all = std::numeric_limits<int64_t>::max();

  std::string data;
  double validation = 0;
  UpdateRule rule;
  std::optional<double> rate;
  int64_t batch = 32;
  int64_t epochs = 200;
  bool mean = true;  // an update follows E per pattern, and not E itself
  std::optional<double> until;
  bool shuffle = true;
  uint64_t seed = 0;
  std::optional<Precision> precision;
  Mode mode = Mode::Reverse;
  int threads = 0;  // 0 is auto
  std::optional<int64_t> patterns;
  std::string sequence;
  int64_t window = all;
  Patience settling;
  std::string cpu = "native";
  int64_t extra_steps = 0;  // for predictions: rows of empty cells after each sequence

  double learning_rate() const { return rate.value_or(rule.method == UpdateRule::Method::Adam ? 0.001 : 0.1); }
};

// Settings as a command line gives them, by key. They beat the model's.
using Overrides = std::map<std::string, std::string>;

// An Error in an override, which the command counts as wrong usage.
class OverrideError : public Error {
 public:
  using Error::Error;
};

struct SettingHelp {
  std::string key, values, meaning;
};
std::vector<SettingHelp> setting_help();

// Paths in the blocks are taken relative to `folder`.
Settings resolve_settings(const Signature& signature, const std::string& folder, const Overrides& overrides);

}  // namespace netc
