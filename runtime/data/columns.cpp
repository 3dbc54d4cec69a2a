#include "runtime/data/columns.hpp"

#include <algorithm>
#include <charconv>

#include "grammar/error.hpp"
#include "runtime/data/spelling.hpp"

namespace netc::reading {

std::string Columns::describe(int64_t column) const {
  if (names.empty() || names[column].empty()) return fmt::format("column {}", column + 1);
  return fmt::format("{} {}", noun(), quote(names[column]));
}

std::string Columns::describe(std::span<const int64_t> columns) const {
  if (columns.size() <= 1) return columns.empty() ? "" : describe(columns[0]);
  const auto spell = [&](size_t i) {
    return names.empty() ? std::to_string(columns[i] + 1) : quote(names[columns[i]]);
  };
  return fmt::format("{}s {}", noun(), list_of(columns.size(), 5, spell));
}

std::string Columns::describe_all() const {
  if (names.empty()) return counted(count, noun()) + " and no header";
  return counted(count, noun()) + ": " + list_of(count, 30, [&](size_t i) { return quote(names[i]); });
}

std::optional<uint64_t> number_after(std::string_view stem, std::string_view name) {
  if (!name.starts_with(stem)) return std::nullopt;
  name.remove_prefix(stem.size());
  name.remove_prefix(name.starts_with('_') || name.starts_with(' '));
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  return error == std::errc() && end == name.data() + name.size() ? std::optional(number) : std::nullopt;
}

std::vector<std::string> stems_of(std::string_view name) {
  constexpr size_t longest_ending = 32;
  std::vector<std::string> stems;
  for (size_t length = name.size() - std::min(name.size(), longest_ending); length < name.size(); ++length) {
    if (number_after("", name.substr(length))) stems.emplace_back(name.substr(0, length));
  }
  return stems;
}

WantedNames::WantedNames(const DataRequest& request) {
  for (const Field& field : request.fields) {
    names_.insert(fold(field.name));
    if (!field.shape.empty()) arrays_.insert(fold(field.name));
    for (const ColumnRun& run : field.from) {
      for (const Column& column : {run.first, run.last.value_or(run.first)}) {
        if (const auto* name = std::get_if<std::string>(&column)) names_.insert(fold(*name));
      }
    }
  }
  if (!request.sequence_column.empty() && !parse_number(request.sequence_column))
    names_.insert(fold(request.sequence_column));
  for (const Coding& coding : request.known) {
    for (const std::string& name : coding.columns) names_.insert(fold(name));
  }
}

bool WantedNames::operator()(std::string_view name) const {
  const std::string key = fold(name);
  return names_.contains(key) ||
         std::ranges::any_of(stems_of(key), [&](const std::string& stem) { return arrays_.contains(stem); });
}

}  // namespace netc::reading
