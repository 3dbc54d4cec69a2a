// Runs tests/models/refused. A line with `# error: TEXT` must get one error that holds TEXT, and no other line any.
#include <filesystem>
#include <fstream>
#include <sstream>

#include <doctest/doctest.h>

#include "compiler/elaborate/elaborate.hpp"
#include "grammar/error.hpp"

namespace netc {
namespace {

// The messages about a model named "m", by line.
std::multimap<int, std::string> errors_of(const std::string& text) {
  std::multimap<int, std::string> errors;
  try {
    Sources sources = {.main = {"m", text}};
    elaborate(sources);
  } catch (const Error& error) {
    std::istringstream lines(error.what());
    auto latest = errors.end();
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("m:") && line.find(": error: ") != std::string::npos) {
        latest = errors.emplace(std::stoi(line.substr(2)), "");
      }
      REQUIRE_MESSAGE(latest != errors.end(), line);
      latest->second += line + "\n";
    }
  }
  return errors;
}

TEST_CASE("refused models") {
  constexpr std::string_view marker = "# error: ";
  for (const auto& entry : std::filesystem::directory_iterator(NETC_SOURCE_DIR "/tests/models/refused")) {
    INFO(entry.path().filename().string());
    // The expectations are cut out, or a message would hold its own in the line that it quotes.
    std::map<int, std::string> expected;
    std::string text;
    std::ifstream file(entry.path());
    int number = 0;
    for (std::string line; ++number, std::getline(file, line);) {
      const size_t start = line.find(marker);
      if (start != std::string::npos) expected[number] = line.substr(start + marker.size());
      text += line.substr(0, start) + "\n";
    }
    CHECK_FALSE(expected.empty());

    for (const auto& [line, message] : errors_of(text)) {
      INFO(message);
      const auto wanted = expected.extract(line);
      CHECK((wanted && message.find(wanted.mapped()) != std::string::npos));
    }
    for (const auto& [line, words] : expected) FAIL_CHECK("no error on line ", line, ": ", words);
  }
}

}  // namespace
}  // namespace netc
