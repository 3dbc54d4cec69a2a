#include "runtime/report/csv_writer.hpp"

#include <charconv>

#include <fmt/compile.h>

#include "runtime/data/spelling.hpp"

namespace netc {
namespace {

// A spreadsheet would run such a cell.
bool looks_like_formula(const std::string& text) {
  constexpr std::string_view openers = "=+-@\t\r";
  if (text.find_first_of(openers) != 0 || text.find_first_not_of(openers) == std::string::npos) return false;
  double number = 0;
  return std::from_chars(text.data() + (text[0] == '+'), text.data() + text.size(), number).ptr !=
         text.data() + text.size();
}

}  // namespace

void CsvWriter::start(std::vector<Column> columns) {
  columns_ = std::move(columns);
  for (const Column& column : columns_) {
    add_text(column.name);
    lines_.push_back(',');
  }
  end_line();
}

void CsvWriter::row(std::span<const double> cells) {
  for (size_t k = 0; k < columns_.size(); ++k) {
    if (cells.empty()) {
      if (columns_.size() == 1) add_text("");  // many readers skip a blank line
    } else if (columns_[k].labels && !std::isnan(cells[k])) {
      add_text(columns_[k].labels->label(static_cast<size_t>(cells[k])));
    } else if (columns_[k].precision == Precision::F32) {
      fmt::format_to(fmt::appender(lines_), FMT_COMPILE("{}"), static_cast<float>(cells[k]));
    } else {
      fmt::format_to(fmt::appender(lines_), FMT_COMPILE("{}"), cells[k]);
    }
    lines_.push_back(',');
  }
  end_line();
}

void CsvWriter::add_text(std::string text) {
  if (terminal_) text = printable(text);
  if (looks_like_formula(text)) text.insert(0, "'");
  const bool bare = !is_missing_label(text) && text.find_first_of(",;\t\"\r\n#") == std::string::npos &&
                    text.front() != ' ' && text.back() != ' ';
  if (!bare) lines_.push_back('"');
  for (const char byte : text) {
    if (byte == '"') lines_.push_back('"');
    lines_.push_back(byte);
  }
  if (!bare) lines_.push_back('"');
}

void CsvWriter::end_line() {
  constexpr size_t ample_piece = 1 << 14;
  lines_[lines_.size() - 1] = '\n';
  if (lines_.size() >= ample_piece) finish();
}

void CsvWriter::finish() {
  write_({lines_.data(), lines_.size()});
  lines_.clear();
}

}  // namespace netc
