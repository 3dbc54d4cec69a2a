// What the fuzz targets share. Any input may be refused with an Error whose message is short and safe to print.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <ranges>
#include <string_view>

#include "grammar/error.hpp"

namespace netc::fuzz {

// Each target defines this.
void try_input(std::string_view bytes);

inline void require(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print(stderr, "broken promise: {}\n", what);
  std::abort();
}

inline void require_readable(std::string_view message) {
  for (const auto piece : std::views::split(message, '\n')) {
    const std::string_view line(piece.begin(), piece.end());
    require(line.size() < 2000, "a message has short lines: " + printable(line));
    require(printable(line) == line, "a message is printable: " + printable(line));
  }
}

}  // namespace netc::fuzz
