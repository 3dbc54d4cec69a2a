// Splits a stream of text into records of cells, with quotes as in RFC 4180.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/data/input_file.hpp"
#include "runtime/data/spelling.hpp"

namespace netc::reading {

struct Cell {
  enum Kind : uint8_t {
    Whole,    // a plain number with no decimal point, perhaps in quotes
    Pointed,  // a plain number with one
    Commaed,  // a plain number with a comma in its place
    Text,     // anything else without quotes, which may still spell a number
    Quoted,
    Misquoted,  // something follows the closing quote, so the quotes were taken literally
  };

  std::string_view raw;  // without the quotes and spaces around it
  double value = 0;      // of a plain number
  Kind kind = Text;

  bool is_plain_number() const { return kind <= Commaed; }
  std::optional<Number> number() const;
  std::string text() const;  // with doubled quotes made single
};

// Its cells point into the text that was scanned.
struct Record {
  int64_t line = 0;  // where it starts
  std::vector<Cell> cells;
  std::optional<std::string_view> comment;  // the rest of a line that starts with "# ", which has no cells

  size_t extent() const;  // the cells up to the last that is not empty
};

// Reads records from whole lines in memory. The separator ' ' stands for any run of spaces and tabs.
class Scanner {
 public:
  Scanner(std::string_view lines, char separator, int64_t first_line = 1);

  // False at the end, or if a quote is still open there. `record` then ends just before that cell.
  bool next(Record& record);

  std::string_view rest() const { return {at_, end_}; }
  int64_t line() const { return line_; }

 private:
  const char* skip_blanks(const char* at) const;
  bool ends_cell(char c) const { return cell_ends_[static_cast<unsigned char>(c)]; }
  const char* scan_padded_number(const char* at, Cell& cell) const;
  const char* scan_text(const char* at, Cell& cell, int64_t& line) const;

  const char *at_, *end_;
  char separator_;
  int64_t line_;
  std::array<bool, 256> cell_ends_{};
};

constexpr size_t longest_cell = 16 << 20;
constexpr size_t longest_row = 64 << 20;

// Cuts a file into runs of whole lines.
class LineReader {
 public:
  explicit LineReader(InputFile& file);

  bool at_end() const { return at_end_; }

  // Replaces `lines` with about `size` bytes, in which each line has its end. A line beyond `longest_row` is cut there.
  void read(std::string& lines, size_t size);

 private:
  InputFile& file_;
  std::string unfinished_;  // the start of the next line
  bool at_end_ = false;
};

// Fails unless there is room for a few records of these lines.
void require_memory_to_scan(std::string_view lines, const std::string& file);

}  // namespace netc::reading
