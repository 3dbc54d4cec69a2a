#include "runtime/train/keys.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace netc {
namespace {

constexpr std::array method_names = {"gd", "adam", "rprop", "lbfgs", "lm", "baum_welch"};

// Each reading throws Unfit if the value is not of its kind.
class Reader {
 public:
  struct Unfit {};

  Reader(const Given& given, const Signature& signature) : given_(given), signature_(signature) {}

  bool is(std::string_view word) const { return given_.text == word; }
  bool is_number() const { return given_.number.has_value(); }
  const std::string& text() const { return given_.text && !given_.text->empty() ? *given_.text : throw Unfit(); }
  std::string path() const { return is("-") ? "-" : (std::filesystem::path(given_.folder) / text()).string(); }
  std::vector<bool> weights() const { return select_weights(signature_.weights, text()); }

  double real(double least = -std::numeric_limits<double>::max(), double limit = INFINITY) const {
    return is_number() && *given_.number >= least && *given_.number < limit ? *given_.number : throw Unfit();
  }
  int64_t whole(double least, double limit = 0x1p53) const {
    const double number = real(least, limit);
    return number == std::floor(number) ? static_cast<int64_t>(number) : throw Unfit();
  }
  bool is_second(std::string_view first, std::string_view second) const {
    return is(first) || is(second) ? is(second) : throw Unfit();
  }
  MethodKind method() const {
    const auto found = std::ranges::find(method_names, text());
    return found != method_names.end() ? static_cast<MethodKind>(found - method_names.begin()) : throw Unfit();
  }

 private:
  const Given& given_;
  const Signature& signature_;
};

struct Key {
  const char *name, *values, *meaning;
  void (*set)(Settings&, const Reader&);
  std::string (*get)(const Settings&);
};

template <class T>
std::string text(const T& value) {
  return fmt::to_string(value);
}
template <class T>
std::string text(const std::optional<T>& value) {
  return value ? text(*value) : "none";
}

constexpr double row_limit = 0x1p32, above_zero = std::numeric_limits<double>::min();
using S = Settings;

// clang-format off
constexpr std::array keys = std::to_array<Key>({
    {"data", "a file's name", "The training set",
     [](S& s, const Reader& v) { s.data = v.path(); },
     nullptr},
    {"validation", "a file's name, a fraction below 1, or none", "Data to hold out; the best weights on them are saved",
     [](S& s, const Reader& v) {
       s.validation = v.is_number() ? v.real(0, 1) : 0;
       s.validation_file = v.is_number() || v.is("none") ? "" : v.path();
     },
     [](const S& s) { return s.validation_file.empty() ? text(s.validation) : "a file"; }},
    {"method", "gd, adam, rprop, lbfgs, lm or baum_welch", "How the weights are changed [adam]",
     [](S& s, const Reader& v) { s.method = v.method(); },
     [](const S& s) { return text(name_of(s.method)); }},
    {"rate", "a number, at least 0", "The learning constant [gd 0.1, adam 0.001, rprop 0.01]",
     [](S& s, const Reader& v) { s.rate = v.real(0); },
     [](const S& s) { return text(s.learning_rate()); }},
    {"batch", "a whole number from 1, or all", "Patterns per update [32 for gd and adam, else all]",
     [](S& s, const Reader& v) { s.batch = v.is("all") ? S::all : v.whole(1); },
     [](const S& s) { return s.batch == S::all ? "all" : text(s.batch); }},
    {"epochs", "a whole number from 0", "Passes over the training set, at most [200]",
     [](S& s, const Reader& v) { s.epochs = v.whole(0); },
     [](const S& s) { return text(s.epochs); }},
    {"momentum", "a number from 0, below 1", "How much of its last step gd repeats [0]",
     [](S& s, const Reader& v) { s.momentum = v.real(0, 1); },
     [](const S& s) { return text(s.momentum); }},
    {"decay", "a number, at least 0", "Weight decay, for gd and adam [0]",
     [](S& s, const Reader& v) { s.decay = v.real(0); },
     [](const S& s) { return text(s.decay); }},
    {"clip", "a number above 0, or none", "The greatest length of the gradient, for gd and adam",
     [](S& s, const Reader& v) { s.clip = v.is("none") ? std::nullopt : std::optional(v.real(above_zero)); },
     [](const S& s) { return text(s.clip); }},
    {"schedule", "constant or cosine", "How the rate changes with the epochs [constant]",
     [](S& s, const Reader& v) { s.cosine = v.is_second("constant", "cosine"); },
     [](const S& s) { return text(s.cosine ? "cosine" : "constant"); }},
    {"reduce", "mean or sum", "Follow a batch's error per pattern, or its total [mean]",
     [](S& s, const Reader& v) { s.mean = v.is_second("sum", "mean"); },
     [](const S& s) { return text(s.mean ? "mean" : "sum"); }},
    {"until", "a number, or none", "Stop when the error per pattern is this low",
     [](S& s, const Reader& v) { s.until = v.is("none") ? std::nullopt : std::optional(v.real()); },
     [](const S& s) { return text(s.until); }},
    {"patience", "a whole number from 1, or none", "Stop after this many epochs with no better validation error",
     [](S& s, const Reader& v) { s.patience = v.is("none") ? std::nullopt : std::optional(v.whole(1)); },
     [](const S& s) { return text(s.patience); }},
    {"shuffle", "true or false", "Take the patterns in a new order in each epoch [true]",
     [](S& s, const Reader& v) { s.shuffle = v.is_second("false", "true"); },
     [](const S& s) { return text(s.shuffle); }},
    {"seed", "a whole number from 0", "Of the starting weights, the order and all else that is random [0]",
     [](S& s, const Reader& v) { s.seed = v.whole(0); },
     [](const S& s) { return text(s.seed); }},
    {"precision", "f32 or f64", "Of all arithmetic [f32, or f64 with lbfgs, lm or baum_welch]",
     [](S& s, const Reader& v) { s.precision = v.is_second("f32", "f64") ? Precision::F64 : Precision::F32; },
     [](const S& s) { return text(s.precision == Precision::F64 ? "f64" : "f32"); }},
    {"mode", "reverse or forward", "Of differentiation; both give the same gradient [reverse]",
     [](S& s, const Reader& v) { s.mode = v.is_second("reverse", "forward") ? Mode::Forward : Mode::Reverse; },
     [](const S& s) { return text(s.mode == Mode::Forward ? "forward" : "reverse"); }},
    {"threads", "a whole number from 1 to 256, or auto", "That share each update [auto]",
     [](S& s, const Reader& v) { s.threads = v.is("auto") ? 0 : v.whole(1, ParameterLayout::most_shares + 1); },
     [](const S& s) { return s.threads == 0 ? "auto" : text(s.threads); }},
    {"freeze", "patterns such as \"h.*, !h.b\", or none", "Weights to leave alone",
     [](S& s, const Reader& v) { s.frozen = v.is("none") ? std::vector<bool>() : v.weights(); },
     [](const S& s) {
       std::vector<size_t> places;
       for (size_t k = 0; k < s.frozen.size(); ++k) if (s.frozen[k]) places.push_back(k + 1);
       return places.empty() ? "none" : fmt::format("weight {}", fmt::join(places, ", "));
     }},
    {"patterns", "a whole number from 1", "Per epoch, for a model with drawn inputs [the data's rows, else 1024]",
     [](S& s, const Reader& v) { s.patterns = v.whole(1, row_limit); },
     [](const S& s) { return text(s.patterns); }},
    {"sequence", "a column's name, or none", "Rows that agree in it form one sequence [the file is one]",
     [](S& s, const Reader& v) { s.sequence = v.is("none") ? "" : v.text(); },
     [](const S& s) { return s.sequence.empty() ? "none" : s.sequence; }},
    {"window", "a whole number from 1, or whole", "Update after each so many steps, and carry the state on [whole]",
     [](S& s, const Reader& v) { s.window = v.is("whole") ? S::all : v.whole(1); },
     [](const S& s) { return s.window == S::all ? "whole" : text(s.window); }},
    {"settle_tolerance", "a number, at least 0", "How little a settled value moves [1e-6, or 1e-12 in f64]",
     [](S& s, const Reader& v) { s.settling.tolerance = v.real(0); },
     [](const S& s) { return text(s.settling.tolerance); }},
    {"settle_limit", "a whole number from 1", "Rounds in which a value must settle [1000]",
     [](S& s, const Reader& v) { s.settling.rounds = v.whole(1); },
     [](const S& s) { return text(s.settling.rounds); }},
    {"cpu", "a processor's name", "To generate code for, such as x86-64-v3 [native]",
     [](S& s, const Reader& v) { s.cpu = v.text(); },
     [](const S& s) { return s.cpu; }},
});
// clang-format on

Problem unknown_key(const std::string& name) {
  std::vector<std::string> names;
  names.reserve(keys.size());
  for (const Key& known : keys) names.emplace_back(known.name);
  const auto near = nearest_name(name, names);
  return {fmt::format("there is no setting `{}`", printable(name)),
          near ? fmt::format("did you mean `{}`?", *near) : fmt::format("the settings are {}", fmt::join(names, ", "))};
}

}  // namespace

const char* name_of(MethodKind method) { return method_names[static_cast<size_t>(method)]; }

std::optional<Problem> set(Settings& settings, const std::string& key, const Given& value, const Signature& signature) {
  const auto known = std::ranges::find(keys, key, &Key::name);
  if (known == keys.end()) return unknown_key(key);
  const auto unfit = [&](std::string hint) {
    return Problem{fmt::format("`{}` cannot be {}", key, value.text ? quote(*value.text) : text(*value.number)),
                   std::move(hint)};
  };
  try {
    known->set(settings, {value, signature});
    return std::nullopt;
  } catch (const Reader::Unfit&) {
    return unfit(fmt::format("it takes {}", known->values));
  } catch (const OverrideError& no_match) {
    return unfit(no_match.what());
  }
}

std::vector<SettingHelp> setting_help() {
  std::vector<SettingHelp> help;
  help.reserve(keys.size());
  for (const Key& key : keys) help.push_back({key.name, key.values, key.meaning});
  return help;
}

std::map<std::string, std::string> spell_out(const Settings& settings) {
  std::map<std::string, std::string> spelt;
  for (const Key& key : keys) {
    if (key.get) spelt[key.name] = key.get(settings);
  }
  return spelt;
}

}  // namespace netc
