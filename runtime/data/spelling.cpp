#include "runtime/data/spelling.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>

#include <fmt/format.h>
#include <utf8proc.h>

namespace netc {
namespace {

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  return text.starts_with(prefix) && (text.remove_prefix(prefix.size()), true);
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  return text.ends_with(suffix) && (text.remove_suffix(suffix.size()), true);
}

std::optional<double> parse_magnitude(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  if (text.front() == '-' || std::isnan(value)) return std::nullopt;
  if (error == std::errc()) return value;
  const bool tiny = text.find('-') != text.npos || (text.starts_with("0.") && text.find_first_of("eE") == text.npos);
  return tiny ? 0 : INFINITY;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

std::optional<std::string> map_unicode(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  // NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): the options are flags
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), text.size(), &mapped,
                                 static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  // NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)
  const std::unique_ptr<void, decltype(&std::free)> owner(mapped, std::free);
  if (size < 0) return std::nullopt;
  return std::string(reinterpret_cast<const char*>(mapped), size);
}

}  // namespace

std::optional<Number> parse_number(std::string_view text) {
  text = trim(text);
  const double sign = remove_prefix(text, "-") || remove_prefix(text, "\u2212") ? -1 : 1;
  if (sign > 0) remove_prefix(text, "+");

  DecimalMark mark = text.find('.') == text.npos ? DecimalMark::None : DecimalMark::Point;
  std::string with_point;
  if (const size_t comma = text.find(','); comma != text.npos) {
    const bool grouped = comma >= 1 && comma <= 3 && text.size() == comma + 4 && text.front() != '0' &&
                         text.find_first_of("eE") == text.npos;
    mark = grouped ? DecimalMark::CommaOrThousands : DecimalMark::Comma;
    with_point = text;
    with_point[comma] = '.';
    text = with_point;
  }
  const std::optional<double> magnitude = parse_magnitude(text);
  if (!magnitude) return std::nullopt;
  return Number{sign * *magnitude, mark};
}

bool is_missing_number(std::string_view text) {
  text = trim(text);
  if (is_missing_label(text)) return true;
  if (text.size() > 4) return false;
  const std::string key = fold(text);
  return is_missing_label(key) || key == "na" || key == "-nan";
}

bool is_missing_label(std::string_view text) {
  constexpr std::array<std::string_view, 9> words = {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL"};
  return text.size() <= 4 && std::ranges::find(words, text) != words.end();
}

std::string_view trim(std::string_view text) {
  const auto is_visible = [](unsigned char c) { return c > ' ' && c < 0x80; };
  if (text.empty() || (is_visible(text.front()) && is_visible(text.back()))) return text;
  while (remove_prefix(text, " ") || remove_prefix(text, "\t") || remove_prefix(text, "\u00a0") ||
         remove_suffix(text, " ") || remove_suffix(text, "\t") || remove_suffix(text, "\u00a0")) {
  }
  return text;
}

std::optional<std::string> compose(std::string_view text) {
  return is_ascii(text) ? std::string(text) : map_unicode(text, 0);
}

std::string fold(std::string_view name) {
  std::string key(name);
  if (!is_ascii(name)) return map_unicode(name, UTF8PROC_CASEFOLD).value_or(key);
  for (char& c : key) c += c >= 'A' && c <= 'Z' ? 'a' - 'A' : 0;
  return key;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace netc
