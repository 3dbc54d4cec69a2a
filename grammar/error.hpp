// The exception that reports a user's mistake, and the helpers that word it.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace netc {

// The message without the middle of any line that a user's text has made very long.
std::string abridged(std::string_view message);

// A fault in a model, in data or in a run. what() is the whole message, ready to print.
class Error : public std::runtime_error {
 public:
  explicit Error(std::string_view message) : std::runtime_error(abridged(message)) {}
};

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

// The nearest offset, at or before this one, that does not split a character.
size_t character_start(std::string_view text, size_t offset);
inline bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

// The text with control characters and invalid UTF-8 written as escapes, so that it cannot drive a terminal.
std::string printable(std::string_view text);

// A short, printable piece of a user's text, in double quotes.
std::string quote(std::string_view text);

// The candidate that `name` is most likely a misspelling of.
std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> candidates);

}  // namespace netc
