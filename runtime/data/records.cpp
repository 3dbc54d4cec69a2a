#include "runtime/data/records.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/data/memory.hpp"

namespace netc::reading {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

const char* skip_line_end(const char* at, const char* end) {
  return at + (*at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1);
}

// Reads a number such as -12.5 or 1e-3 while the cell's end is being sought, and returns `start` if there is none.
// The line end stops every loop.
[[gnu::always_inline]] inline const char* scan_number(const char* start, const char* end, bool commas, Cell& cell) {
  static constexpr std::array<double, 16> powers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool negative = *start == '-';
  const char* at = start + negative;
  uint64_t mantissa = 0;
  const auto read_digits = [&] {
    const char* first = at;
    for (; is_digit(*at); ++at) mantissa = mantissa * 10 + (*at - '0');
    return static_cast<size_t>(at - first);
  };
  size_t digits = read_digits(), decimals = 0;
  cell.kind = Cell::Whole;
  if (*at == '.' || (commas && *at == ',')) {
    cell.kind = *at++ == '.' ? Cell::Pointed : Cell::Commaed;
    digits += decimals = read_digits();
  }
  if (digits == 0) return start;
  if (digits >= powers.size() || *at == 'e' || *at == 'E') {
    if (cell.kind == Cell::Commaed) return start;
    const auto [stop, error] = std::from_chars(start, end, cell.value);
    return error == std::errc() ? stop : start;
  }
  // Both operands are exact, so the quotient is correctly rounded (Clinger, 1990).
  static constexpr std::array<double, 2> signs = {1, -1};
  cell.value = static_cast<double>(static_cast<int64_t>(mantissa)) * signs[negative];
  if (decimals > 0) cell.value /= powers[decimals];
  return at;
}

}  // namespace

std::optional<Number> Cell::number() const {
  if (kind > Pointed) return parse_number(raw);
  return Number{value, kind == Pointed ? DecimalMark::Point : DecimalMark::None};
}

std::string Cell::text() const {
  if (kind != Quoted) return std::string(raw);
  std::string text;
  for (size_t i = 0; i < raw.size(); i += raw[i] == '"' ? 2 : 1) text += raw[i];
  return text;
}

size_t Record::extent() const {
  size_t count = cells.size();
  while (count > 0 && cells[count - 1].raw.empty()) --count;
  return count;
}

Scanner::Scanner(std::string_view lines, char separator, int64_t first_line)
    : at_(lines.data()), end_(at_ + lines.size()), separator_(separator), line_(first_line) {
  for (const unsigned char end : {separator, '\n', '\r', separator == ' ' ? '\t' : separator}) cell_ends_[end] = true;
}

const char* Scanner::skip_blanks(const char* at) const {
  while (*at == ' ' || (*at == '\t' && separator_ != '\t')) ++at;
  return at;
}

// A plain number with spaces or quotes around it, or a decimal comma. Returns the cell's end, or null if it holds
// anything else.
const char* Scanner::scan_padded_number(const char* at, Cell& cell) const {
  at = skip_blanks(at);
  const bool quoted = *at == '"';
  const char *start = at + quoted, *stop = scan_number(start, end_, quoted || separator_ != ',', cell);
  if (stop == start || (quoted && *stop != '"')) return nullptr;
  cell.raw = {start, stop};
  at = stop + quoted;
  if (!ends_cell(*at)) at = skip_blanks(at);
  return ends_cell(*at) ? at : nullptr;
}

// Any cell but a bare number. Returns its end, or null if its quote stays open.
const char* Scanner::scan_text(const char* at, Cell& cell, int64_t& line) const {
  if (const char* end = scan_padded_number(at, cell)) return end;
  const char* start = skip_blanks(at);
  cell.kind = Cell::Text;
  if (*start == '"') {
    int64_t breaks = 0;
    for (at = start + 1; at < end_; ++at) {
      if (*at == '"') {
        ++at;
        if (*at != '"') break;
      }
      breaks += is_line_end(*at) && skip_line_end(at, end_) == at + 1;
    }
    if (at == end_) return nullptr;
    if (const char* after = ends_cell(*at) ? at : skip_blanks(at); ends_cell(*after)) {
      cell = {.raw = {start + 1, at - 1}, .kind = Cell::Quoted};
      line += breaks;
      return after;
    }
    cell.kind = Cell::Misquoted;
  }
  for (at = start; !ends_cell(*at);) ++at;
  cell.raw = trim({start, at});
  return at;
}

bool Scanner::next(Record& record) {
  if (at_ == end_) return false;
  record.line = line_;
  record.cells.clear();
  record.comment.reset();

  int64_t line = line_;
  const char* at = skip_blanks(at_);
  if (*at == '#' && (at[1] == '#' || skip_blanks(at + 1) > at + 1 || is_line_end(at[1]))) {
    const char* start = at + 1;
    at = std::find_if(start, end_, is_line_end);
    record.comment = std::string_view(start, at);
  } else {
    for (const char separator = separator_;; ++at) {
      Cell& cell = record.cells.emplace_back();
      const char* start = at;
      at = scan_number(start, end_, false, cell);
      if (at > start && ends_cell(*at)) {
        cell.raw = {start, at};
      } else if (at = scan_text(start, cell, line); !at) {
        record.cells.pop_back();
        return false;
      }
      if (separator == ' ' && !is_line_end(*at)) {
        at = skip_blanks(at);
        at -= !is_line_end(*at);
      }
      if (*at != separator && is_line_end(*at)) break;
    }
  }
  at_ = skip_line_end(at, end_);
  line_ = line + 1;
  return true;
}

LineReader::LineReader(InputFile& file) : file_(file) {
  const std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (file.starts_with(byte_order_mark)) {
    std::array<char, 3> skipped{};
    file.read(skipped);
  }
}

void LineReader::read(std::string& lines, size_t size) {
  size_t held = unfinished_.size(), whole = 0;
  lines.resize(held + size);
  unfinished_.copy(lines.data(), held);
  for (;; lines.resize(std::min(2 * held, longest_row + size))) {
    held += file_.read(std::span(lines).subspan(held));
    at_end_ = held < lines.size();
    // A carriage return at the very end may be half of a line end.
    whole = at_end_ ? held : std::string_view(lines).substr(0, held - (lines.back() == '\r')).find_last_of("\r\n") + 1;
    if (whole == 0 && held > longest_row) whole = held;
    if (whole > 0 || at_end_) break;
  }
  unfinished_.assign(lines, whole, held - whole);
  lines.resize(whole);
  if (!lines.empty() && !is_line_end(lines.back())) lines += '\n';
}

void require_memory_to_scan(std::string_view lines, const std::string& file) {
  if (lines.size() < 1 << 21) return;
  const auto separators =
      std::ranges::count_if(lines, [](char c) { return c == ',' || c == ';' || c == '\t' || c == ' '; });
  require_memory(4.0 * sizeof(Cell) * separators, file);
}

}  // namespace netc::reading
