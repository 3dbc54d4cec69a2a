// The settings of a run, from a model's train blocks and from the caller.
#pragma once

#include <map>

#include "compiler/pipeline.hpp"
#include "grammar/error.hpp"
#include "runtime/data/array_view.hpp"

namespace netc {

enum class MethodKind : uint8_t { GradientDescent, Adam, Rprop, Lbfgs, Marquardt, BaumWelch };

const char* name_of(MethodKind method);

// Those of one train block.
struct Settings {
  static constexpr int64_t all = std::numeric_limits<int64_t>::max();

  std::string data;
  std::span<const ArrayView> arrays;  // a host's, which `data` then only names
  double validation = 0;              // the fraction to hold out
  std::string validation_file;
  MethodKind method = MethodKind::Adam;
  std::optional<double> rate;
  int64_t batch = 32;
  int64_t epochs = 200;
  double momentum = 0, decay = 0;
  std::optional<double> clip;
  bool cosine = false;
  bool mean = true;  // an update follows E per pattern, and not E itself
  std::optional<int64_t> patience;
  std::vector<bool> frozen;  // by weight, or empty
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

  bool validates() const { return validation > 0 || !validation_file.empty(); }
  // The others take the whole training set in each iteration.
  bool follows_rule() const { return method <= MethodKind::Rprop; }
  UpdateRule rule() const;
  double learning_rate() const;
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

// Each key with its value as text, so that two runs can be compared. Files are left out.
std::map<std::string, std::string> spell_out(const Settings& settings);

enum class Unused { Allowed, Refused };  // a setting that its block's method would ignore

// The settings of each train block, and at least one. Paths in the blocks are taken relative to `folder`.
std::vector<Settings> resolve_settings(const Signature& signature, const std::string& folder,
                                       const Overrides& overrides, Unused unused);

// By weight, whether patterns such as "h1.*, !h1.b" pick it. Throws OverrideError if one of them matches none.
std::vector<bool> select_weights(std::span<const Weight> weights, std::string_view patterns);

}  // namespace netc
