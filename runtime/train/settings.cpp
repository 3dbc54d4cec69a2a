// How train blocks, the blocks before them and the caller's overrides come together.
#include "runtime/train/settings.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

#include <fnmatch.h>

#include "runtime/train/keys.hpp"

namespace netc {
namespace {

std::optional<double> number_in(const std::string& text) {
  double number = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  return problem == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

Settings inherit(Settings settings) {
  const Settings fresh;
  settings.rate = fresh.rate;
  settings.epochs = fresh.epochs;
  settings.momentum = fresh.momentum;
  settings.decay = fresh.decay;
  settings.clip = fresh.clip;
  settings.cosine = fresh.cosine;
  return settings;
}

// Puts back the default of each setting that the method has no use for, and gives their keys.
std::vector<std::string> drop_unused(Settings& settings) {
  std::vector<std::string> keys;
  const auto unless = [&]<class T>(bool used, const char* key, T& value, const std::type_identity_t<T>& neutral) {
    if (!used && std::exchange(value, neutral) != neutral) keys.emplace_back(key);
  };
  const bool scales = settings.method <= MethodKind::Adam;  // Rprop sees only the gradient's signs
  unless(settings.follows_rule(), "rate", settings.rate, std::nullopt);
  unless(settings.follows_rule(), "batch", settings.batch, Settings::all);
  unless(settings.follows_rule(), "window", settings.window, Settings::all);
  unless(settings.method == MethodKind::GradientDescent, "momentum", settings.momentum, 0);
  unless(scales, "decay", settings.decay, 0);
  unless(scales, "clip", settings.clip, std::nullopt);
  unless(scales, "schedule", settings.cosine, false);
  return keys;
}

class Resolver {
 public:
  Resolver(const Signature& signature, const std::string& folder, const Overrides& overrides, Unused unused)
      : signature_(signature), folder_(folder), overrides_(overrides), unused_(unused) {}

  std::vector<Settings> run() {
    std::vector<Settings> blocks;
    blocks.reserve(signature_.train_blocks.size());
    for (const std::vector<Setting>& block : signature_.train_blocks) blocks.push_back(resolve(block));
    if (blocks.empty()) blocks.push_back(resolve({}));
    if (!faults_.empty()) fail("{}", fmt::join(faults_, "\n"));
    if (!std::ranges::all_of(blocks, &Settings::follows_rule)) {
      for (Settings& block : blocks) block.precision = block.precision.value_or(Precision::F64);
    }
    return blocks;
  }

 private:
  Settings resolve(std::span<const Setting> block) {
    of_file_ = inherit(of_file_);
    for (const auto& [key, value, blame] : block) {
      const Given given =
          value.index() == 0 ? Given{std::get<0>(value), {}, folder_} : Given{{}, std::get<1>(value), folder_};
      if (const auto problem = set(of_file_, key, given, signature_))
        faults_.push_back(blame(problem->message, problem->hint));
    }
    Settings settings = of_file_;
    for (const auto& [key, text] : overrides_) {
      if (const auto problem = set(settings, key, {number_in(text), text}, signature_)) refuse_override(*problem);
    }
    if (!overrides_.contains("batch") && std::ranges::count(block, "batch", &Setting::key) == 0)
      settings.batch = settings.method <= MethodKind::Adam ? Settings().batch : Settings::all;

    for (const std::string& key : drop_unused(settings)) {
      if (unused_ == Unused::Refused) refuse_unused(key, settings.method, block);
    }
    return settings;
  }

  void refuse_unused(const std::string& key, MethodKind method, std::span<const Setting> block) {
    const std::string message = fmt::format("the method `{}` has no use for `{}`", name_of(method), key);
    const bool several = signature_.train_blocks.size() > 1;
    if (overrides_.contains(key)) {
      if (key == "window" && several) return;  // blocks hand it on, so it may be meant for another
      refuse_override({message, several ? "a flag applies to every block; set it in one, or from a `const` and -D"
                                        : "leave it out, or choose another method"});
    }
    const auto setting = std::ranges::find(block, key, &Setting::key);
    if (setting != block.end() && method == of_file_.method)
      faults_.push_back(setting->blame(message, "remove it, or choose another method"));
  }

  [[noreturn]] static void refuse_override(const Problem& problem) {
    throw OverrideError(fmt::format("{}: {}", problem.message, problem.hint));
  }

  const Signature& signature_;
  const std::string& folder_;
  const Overrides& overrides_;
  Unused unused_;
  Settings of_file_;
  std::vector<std::string> faults_;
};

[[noreturn]] void refuse_pattern(std::span<const Weight> weights, const std::string& pattern) {
  constexpr size_t most_listed = 12;
  std::vector<std::string> names;
  for (const Weight& weight : weights | std::views::take(most_listed)) names.push_back(weight.name);
  throw OverrideError(fmt::format("no weight matches {}; the model has {}{}", quote(pattern),
                                  names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")),
                                  weights.size() > most_listed ? " and more" : ""));
}

}  // namespace

UpdateRule Settings::rule() const {
  using enum UpdateRule::Method;
  return {method == MethodKind::Adam ? Adam : method == MethodKind::Rprop ? Rprop : GradientDescent, momentum, decay};
}

double Settings::learning_rate() const {
  return rate.value_or(method == MethodKind::Adam ? 0.001 : method == MethodKind::Rprop ? 0.01 : 0.1);
}

std::vector<Settings> resolve_settings(const Signature& signature, const std::string& folder,
                                       const Overrides& overrides, Unused unused) {
  return Resolver(signature, folder, overrides, unused).run();
}

std::vector<bool> select_weights(std::span<const Weight> weights, std::string_view patterns) {
  std::vector<bool> picked(weights.size());
  for (const auto part : std::views::split(patterns, ',')) {
    std::string pattern(part.begin(), part.end());
    pattern.erase(pattern.find_last_not_of(' ') + 1).erase(0, pattern.find_first_not_of(' '));
    const bool negated = pattern.starts_with('!');
    bool matched = false;
    for (size_t k = 0; k < weights.size(); ++k) {
      if (fnmatch(pattern.c_str() + negated, weights[k].name.c_str(), 0) != 0) continue;
      matched = true;
      picked[k] = !negated;
    }
    if (!matched) refuse_pattern(weights, pattern.substr(negated));
  }
  if (std::ranges::count(picked, true) == 0)
    throw OverrideError("these patterns pick no weight; `!` takes back what those before it picked, as in \"*, !b\"");
  return picked;
}

}  // namespace netc
