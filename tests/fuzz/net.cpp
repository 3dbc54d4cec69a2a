// Fuzzes the reader of .net files, through elaboration. What follows a zero byte is the text of every import.
#include "compiler/elaborate/elaborate.hpp"
#include "tests/fuzz/fuzz.hpp"

void netc::fuzz::try_input(std::string_view bytes) {
  const size_t end = bytes.find('\0');
  Sources sources = {.main = {"fuzz.net", std::string(bytes.substr(0, end))}};
  const Network network = elaborate(sources, [&](const std::string&) {
    return end == bytes.npos ? std::nullopt : std::optional(std::string(bytes.substr(end + 1)));
  });
  for (const std::string& warning : network.warnings) require_readable(warning);
}
