// How faults are shown.
#include "grammar/diagnostic.hpp"

#include <doctest/doctest.h>

namespace netc {
namespace {

Span find(const SourceFile& file, std::string_view text) {
  const uint32_t begin = file.text.find(text);
  return {&file, begin, static_cast<uint32_t>(begin + text.size())};
}

TEST_CASE("labels mark the operands, and one on another line becomes a note") {
  const SourceFile file = {"model.net", "weight v\noutput y = h @ w\n"};
  CHECK(Diagnostic(find(file, "@"), "cannot multiply")
            .label({&file, 20, 21}, "left")
            .label({&file, 24, 25}, "right")
            .label(find(file, "v"), "above")
            .hint("try this")
            .render() ==
        "model.net:2:14: error: cannot multiply\n"
        "  2 | output y = h @ w\n"
        "    |            - ^ - right\n"
        "    |            left\n"
        "  hint: try this\n"
        "model.net:1:8: note: above\n"
        "  1 | weight v\n"
        "    |        ^");
}

TEST_CASE("the caret counts characters, and control characters are escaped") {
  const SourceFile file = {"m", "\t\"é\x1b\" here"};
  CHECK(Diagnostic(find(file, "here"), "fault").render() ==
        "m:1:7: error: fault\n"
        "  1 |  \"é\\u{1b}\" here\n"
        "    |            ^^^^");
}

TEST_CASE("of a long line, only the surroundings of the fault are shown") {
  const SourceFile file = {"m", std::string(5000, 'a') + "?" + std::string(5000, 'b')};
  const std::string text = Diagnostic(find(file, "?"), "fault").render();
  CHECK(text.starts_with("m:1:5001:"));
  CHECK(text.find("a?b") != std::string::npos);
  CHECK(text.size() < 300);
}

TEST_CASE("a flood of faults is cut short") {
  const SourceFile file = {"m", "a"};
  const auto flood = [&] {
    Faults faults;
    for (int i = 0; i < 1000; ++i) faults.add({find(file, "a"), "fault {}", i});
  };
  CHECK_THROWS_WITH(flood(), doctest::Contains("stopping after 50 errors"));
}

}  // namespace
}  // namespace netc
