#include "runtime/train/settings.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

namespace netc {
namespace {

// A setting's value. Each reading throws Unfit if the value is not of its kind.
class Given {
 public:
  struct Unfit {};

  Given(std::optional<double> number, std::optional<std::string> text, std::string folder)
      : number_(number), text_(std::move(text)), folder_(std::move(folder)) {}

  bool is(std::string_view word) const { return text_ == word; }
  const std::string& text() const { return text_ && !text_->empty() ? *text_ : throw Unfit(); }
  std::string path() const { return is("-") ? "-" : (std::filesystem::path(folder_) / text()).string(); }

  double real(double least = -std::numeric_limits<double>::max(), double limit = INFINITY) const {
    return number_ && *number_ >= least && *number_ < limit ? *number_ : throw Unfit();
  }
  int64_t whole(double least, double limit = 0x1p53) const {
    return real(least, limit) == std::floor(*number_) ? static_cast<int64_t>(*number_) : throw Unfit();
  }
  template <class T>
  T one_of(std::initializer_list<std::pair<std::string_view, T>> choices) const {
    for (const auto& [word, meaning] : choices) {
      if (is(word)) return meaning;
    }
    throw Unfit();
  }

  std::string spelling() const { return text_ ? quote(*text_) : fmt::to_string(*number_); }

 private:
  std::optional<double> number_;
  std::optional<std::string> text_;
  std::string folder_;
};

struct Key {
  const char *name, *values, *meaning;
  void (*set)(Settings&, const Given&);
};

using Method = UpdateRule::Method;
constexpr double row_limit = 0x1p32;

// clang-format off
constexpr std::array keys = std::to_array<Key>({
    {"data", "a file's name", "The training set",
     [](Settings& s, const Given& v) { s.data = v.path(); }},
    {"validation", "a fraction below 1, or none", "Rows to hold out; the best weights on them are saved",
     [](Settings& s, const Given& v) { s.validation = v.is("none") ? 0 : v.real(0, 1); }},
    {"method", "gd or adam", "How the gradient changes the weights [adam]",
     [](Settings& s, const Given& v) { s.rule.method = v.one_of<Method>({{"gd", Method::GradientDescent}, {"adam", Method::Adam}}); }},
    {"rate", "a number, at least 0", "The learning constant [gd 0.1, adam 0.001]",
     [](Settings& s, const Given& v) { s.rate = v.real(0); }},
    {"batch", "a whole number from 1, or all", "Patterns per update [32]",
     [](Settings& s, const Given& v) { s.batch = v.is("all") ? Settings::all : v.whole(1); }},
    {"epochs", "a whole number from 0", "Passes over the training set [200]",
     [](Settings& s, const Given& v) { s.epochs = v.whole(0); }},
    {"reduce", "mean or sum", "Follow a batch's error per pattern, or its total [mean]",
     [](Settings& s, const Given& v) { s.mean = v.one_of<bool>({{"mean", true}, {"sum", false}}); }},
    {"until", "a number, or none", "Stop when the error per pattern is this low",
     [](Settings& s, const Given& v) { s.until = v.is("none") ? std::nullopt : std::optional(v.real()); }},
    {"shuffle", "true or false", "Take the patterns in a new order in each epoch [true]",
     [](Settings& s, const Given& v) { s.shuffle = v.one_of<bool>({{"true", true}, {"false", false}}); }},
    {"seed", "a whole number from 0", "Of the starting weights, the order and all else that is random [0]",
     [](Settings& s, const Given& v) { s.seed = v.whole(0); }},
    {"precision", "f32 or f64", "Of all arithmetic [f32]",
     [](Settings& s, const Given& v) { s.precision = v.one_of<Precision>({{"f32", Precision::F32}, {"f64", Precision::F64}}); }},
    {"mode", "reverse or forward", "Of differentiation; both give the same gradient [reverse]",
     [](Settings& s, const Given& v) { s.mode = v.one_of<Mode>({{"reverse", Mode::Reverse}, {"forward", Mode::Forward}}); }},
    {"threads", "a whole number from 1 to 256, or auto", "That share each batch [auto]",
     [](Settings& s, const Given& v) { s.threads = v.is("auto") ? 0 : v.whole(1, ParameterLayout::most_shares + 1); }},
    {"patterns", "a whole number from 1", "Per epoch, for a model with drawn inputs [the data's rows, else 1024]",
     [](Settings& s, const Given& v) { s.patterns = v.whole(1, row_limit); }},
    {"sequence", "a column's name, or none", "Rows that agree in it form one sequence [the file is one]",
     [](Settings& s, const Given& v) { s.sequence = v.is("none") ? "" : v.text(); }},
    {"window", "a whole number from 1, or whole", "Update after each so many steps, and carry the state on [whole]",
     [](Settings& s, const Given& v) { s.window = v.is("whole") ? Settings::all : v.whole(1); }},
    {"settle_tolerance", "a number, at least 0", "How little a settled value moves [1e-6, or 1e-12 in f64]",
     [](Settings& s, const Given& v) { s.settling.tolerance = v.real(0); }},
    {"settle_limit", "a whole number from 1", "Rounds in which a value must settle [1000]",
     [](Settings& s, const Given& v) { s.settling.rounds = v.whole(1); }},
    {"cpu", "a processor's name", "To generate code for, such as x86-64-v3 [native]",
     [](Settings& s, const Given& v) { s.cpu = v.text(); }},
});
// clang-format on

struct Problem {
  std::string message, hint;
};

std::optional<Problem> set(Settings& settings, const std::string& name, const Given& value) {
  const auto key = std::ranges::find(keys, name, &Key::name);
  if (key == keys.end()) {
    std::vector<std::string> names;
    for (const Key& known : keys) names.emplace_back(known.name);
    const auto near = nearest_name(name, names);
    return Problem{
        fmt::format("there is no setting `{}`", printable(name)),
        near ? fmt::format("did you mean `{}`?", *near) : fmt::format("the settings are {}", fmt::join(names, ", "))};
  }
  try {
    key->set(settings, value);
    return std::nullopt;
  } catch (const Given::Unfit&) {
    return Problem{fmt::format("`{}` cannot be {}", name, value.spelling()), fmt::format("it takes {}", key->values)};
  }
}

std::optional<double> number_in(const std::string& text) {
  double number = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  return problem == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::vector<SettingHelp> setting_help() {
  std::vector<SettingHelp> help;
  for (const Key& key : keys) help.push_back({key.name, key.values, key.meaning});
  return help;
}

Settings resolve_settings(const Signature& signature, const std::string& folder, const Overrides& overrides) {
  Settings settings;
  std::vector<std::string> faults;
  for (const std::vector<Setting>& block : signature.train_blocks) {
    for (const auto& [key, value, blame] : block) {
      const Given given =
          value.index() == 0 ? Given(std::get<0>(value), {}, folder) : Given({}, std::get<1>(value), folder);
      if (&block != &signature.train_blocks[0]) {
        faults.push_back(blame("a model can have only one train block", "move its settings into the first"));
        break;
      }
      if (const auto problem = set(settings, key, given)) faults.push_back(blame(problem->message, problem->hint));
    }
  }
  if (!faults.empty()) fail("{}", fmt::join(faults, "\n"));
  for (const auto& [key, text] : overrides) {
    if (const auto problem = set(settings, key, {number_in(text), text, ""})) {
      throw OverrideError(fmt::format("{}: {}", problem->message, problem->hint));
    }
  }
  return settings;
}

}  // namespace netc
