// The exception that reports a user's mistake, and the helpers that word it.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace netc {

// A fault in a model, in data or in a run. what() is the whole message, ready to print.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

// The text with control characters and invalid UTF-8 written as escapes, so that it cannot drive a terminal.
std::string printable(std::string_view text);

// A short, printable piece of a user's text, in double quotes.
std::string quote(std::string_view text);

// The candidate that `name` is most likely a misspelling of.
std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> candidates);

}  // namespace netc
