// Source files, and places in them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace netc {

struct SourceFile {
  std::string name;  // as the user gave it; messages use it
  std::string text;
};

// The bytes begin … end − 1 of a file, which must outlive the span.
struct Span {
  const SourceFile* file = nullptr;
  uint32_t begin = 0;
  uint32_t end = 0;

  bool empty() const { return begin == end; }
  std::string_view text() const { return empty() ? "" : std::string_view(file->text).substr(begin, end - begin); }
  Span through(Span last) const { return {file, begin, last.end}; }
  bool contains(Span other) const { return file == other.file && begin <= other.begin && other.end <= end; }
  bool operator==(const Span&) const = default;
};

// The text of std.net, as it was when netc was built.
std::string_view standard_library();

// Where the text starts, after any byte-order mark.
uint32_t text_start(const SourceFile& file);

// The line on which a span starts, without its line end, and that line's number from 1.
Span line_of(Span span);
size_t line_number(Span span);

}  // namespace netc
