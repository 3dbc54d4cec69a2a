#include "runtime/data/labels.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "grammar/error.hpp"
#include "runtime/data/spelling.hpp"

namespace netc::reading {
namespace {

// Beyond 2^53, different labels could round to one number.
std::optional<double> number_in(std::string_view label) {
  const std::optional<Number> number = parse_number(label);
  return number && std::abs(number->value) < 0x1p53 ? std::optional(number->value) : std::nullopt;
}

}  // namespace

LabelSet::LabelSet(const Field& field, const Coding& known, Locator locate)
    : field_(field), locate_(std::move(locate)), numbered_(known.numbered), labels_(known.labels) {}

bool LabelSet::declares(std::string_view label) const {
  return std::ranges::find(field_.labels, label) != field_.labels.end();
}

uint32_t LabelSet::serial_of(std::string_view text, Place place) {
  if (const uint32_t number = texts_.number_of(text); number < serial_by_text_.size()) return serial_by_text_[number];
  const std::optional<std::string> composed = compose(text);
  if (!composed) fail("{}: {} is not UTF-8; save the file in that encoding", locate_(place), quote(text));
  return serial_by_text_.emplace_back(add({*composed, number_in(text), place}));
}

uint32_t LabelSet::serial_of(double number, Place place) {
  if (const auto entry = serial_by_number_.find(number); entry != serial_by_number_.end()) return entry->second;
  if (!(std::abs(number) < 0x1p53)) fail("{}: {} is too large to be a label", locate_(place), number);
  return serial_by_number_[number] = add({fmt::format("{}", number), number, place, true});
}

uint32_t LabelSet::add(Spelling spelling) {
  spellings_.push_back(std::move(spelling));
  // A column of measurements, taken for labels, must not fill the memory before it is refused.
  const int64_t plausible = std::min<int64_t>(4 * field_.classes + 100'000, 1 << 24);  // a float holds the serial
  if (std::ssize(spellings_) > plausible) {
    fail_on(spellings_.back(), fmt::format("is one of more than {} different labels", plausible));
  }
  return spellings_.size() - 1;
}

bool LabelSet::is_index(const Spelling& spelling) const {
  const double number = spelling.number.value_or(-1);
  return number >= 0 && number < field_.classes && number == std::floor(number);
}

void LabelSet::fail_on(const Spelling& spelling, std::string_view problem) const {
  constexpr size_t most_listed = 12;
  std::string listed = numbered_ ? fmt::format(": 0 to {}", field_.classes - 1) : "";
  for (size_t i = 0; i < std::min(labels_.size(), most_listed); ++i) listed += (i ? ", " : ": ") + quote(labels_[i]);
  fail("{}: {} {}; `{}` has {}{}{}", locate_(spelling.first_seen), quote(spelling.text), problem, field_.name,
       counted(field_.classes, "label"), listed, labels_.size() > most_listed ? ", …" : "");
}

void LabelSet::learn() {
  std::vector<const Spelling*> used;
  for (const Spelling& spelling : spellings_) {
    if (spelling.used) used.push_back(&spelling);
  }
  numbered_ = !used.empty() && std::ranges::all_of(used, [&](const Spelling* each) { return is_index(*each); });
  if (numbered_) return;

  // UTF-8 sorts by code point when it is sorted by byte.
  const bool numbers = std::ranges::all_of(used, [](const Spelling* each) { return each->number.has_value(); });
  std::map<std::pair<double, std::string_view>, std::string_view> sorted;
  const Spelling* surplus = nullptr;
  for (const Spelling* spelling : used) {
    const auto key =
        numbers ? std::pair(*spelling->number, std::string_view()) : std::pair(0.0, std::string_view(spelling->text));
    if (std::ssize(sorted) < field_.classes) sorted.emplace(key, spelling->text);
    if (!surplus && !sorted.contains(key)) surplus = spelling;
  }
  for (const auto& [key, label] : sorted) labels_.emplace_back(label);
  if (surplus) fail_on(*surplus, "is one label too many");
}

double LabelSet::index_of(const Spelling& spelling) const {
  if (index_by_text_.contains(spelling.text)) return index_by_text_.at(spelling.text);
  if (spelling.number && index_by_number_.contains(*spelling.number)) return index_by_number_.at(*spelling.number);
  if (is_index(spelling) && (numbered_ || (spelling.from_array && index_by_number_.empty())))
    return *spelling.number + 0.0;
  fail_on(spelling, field_.labels.empty() ? "is a label that training never saw" : "is not a declared label");
}

const std::vector<double>& LabelSet::resolve() {
  if (newly_used_.empty()) return indices_;
  if (!is_fixed()) learn();
  if (index_by_text_.empty()) {
    for (size_t i = 0; i < labels_.size(); ++i) {
      index_by_text_.emplace(compose(labels_[i]).value_or(labels_[i]), i);
      if (const std::optional<double> number = number_in(labels_[i])) index_by_number_.emplace(*number, i);
    }
  }
  indices_.resize(spellings_.size());
  std::ranges::sort(newly_used_);
  for (const uint32_t serial : newly_used_) indices_[serial] = index_of(spellings_[serial]);
  newly_used_.clear();
  return indices_;
}

std::unordered_map<double, double> LabelSet::indices_of_numbers() const {
  std::unordered_map<double, double> indices;
  for (const auto& [number, serial] : serial_by_number_) {
    if (spellings_[serial].used) indices[number] = indices_[serial];
  }
  return indices;
}

void LabelSet::copy_labels_to(Coding& coding) const {
  coding.numbered = numbered_;
  coding.labels = labels_;
}

}  // namespace netc::reading
