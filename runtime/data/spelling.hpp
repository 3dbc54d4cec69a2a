// What a cell's text means: a number, no value, or a name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace netc {

enum class DecimalMark {
  None,
  Point,
  Comma,
  CommaOrThousands,  // as in 1,234
};

struct Number {
  double value;  // may be infinite, but is never NaN
  DecimalMark mark;
};

std::optional<Number> parse_number(std::string_view text);

// Whether the text says "no value". Among labels letter case counts, since Na may be sodium.
bool is_missing_number(std::string_view text);
bool is_missing_label(std::string_view text);

// Without the spaces, tabs and no-break spaces at its ends.
std::string_view trim(std::string_view text);

// In Unicode's composed form; none if the text is not UTF-8.
std::optional<std::string> compose(std::string_view text);

// A key that is the same for names that differ only in letter case or composition.
std::string fold(std::string_view name);

// "1 row" or "2 rows".
std::string counted(size_t count, std::string_view noun);

}  // namespace netc
