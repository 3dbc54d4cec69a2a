#include "grammar/source.hpp"

#include <algorithm>

namespace netc {

std::string_view standard_library() {
  return
#include "std.net.inc"
      ;
}

uint32_t text_start(const SourceFile& file) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  return file.text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
}

Span line_of(Span span) {
  const std::string_view text = span.file->text;
  const size_t previous_end = text.substr(0, span.begin).find_last_of("\r\n");
  const uint32_t begin = previous_end == text.npos ? std::min(text_start(*span.file), span.begin) : previous_end + 1;
  const uint32_t end = std::min(text.find_first_of("\r\n", span.begin), text.size());
  return {span.file, begin, end};
}

size_t line_number(Span span) {
  const std::string& text = span.file->text;
  size_t number = 1;
  for (size_t i = 0; i < span.begin; ++i) number += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
  return number;
}

}  // namespace netc
