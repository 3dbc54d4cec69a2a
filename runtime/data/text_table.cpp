// Reads the rows of a text table or a FANN file.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "grammar/error.hpp"
#include "runtime/data/collector.hpp"
#include "runtime/data/dialect.hpp"
#include "runtime/data/readers.hpp"
#include "runtime/data/records.hpp"

namespace netc {
namespace {

constexpr size_t longest_cell = 16 << 20;

bool says_total(const Cell& cell) {
  constexpr std::array<std::string_view, 4> words = {"total", "totals", "sum", "grand total"};
  if (cell.is_plain_number() || cell.raw.size() > 12) return false;
  return std::ranges::find(words, fold(cell.raw.substr(0, cell.raw.find(':')))) != words.end();
}

// For a cell that should have been a number.
std::string_view advice_on(const Cell& cell) {
  if (says_total(cell)) return "; if this is a row of totals, remove it";
  const bool grouped = cell.raw.size() > 4 &&
                       cell.raw.find_first_not_of("0123456789,.' \u00a0\u202f", 1) == cell.raw.npos &&
                       (parse_number(cell.raw.substr(0, 1)) || cell.raw.starts_with('-'));
  return grouped ? "; write it without separators between thousands" : "";
}

Dialect open_table(const DataRequest& request, const InputFile& file, LineWindow& window) {
  const std::string_view start = window.lines().substr(0, window.lines().find_first_of("\r\n"));
  if (start.find('\0') != start.npos) fail("{}: this is not a table in UTF-8 text, nor a NumPy file", file.name());
  // Wide rows, or long comments, may leave too few in the first block.
  const auto is_enough = [](std::string_view lines) {
    Scanner scanner(lines, '\t');
    int rows = 0;
    for (Record record; rows < 16 && scanner.next(record);) rows += record.extent() > 0;
    return rows == 16 || (rows >= 2 && lines.size() > longest_cell);
  };
  while (!window.at_end() && !is_enough(window.lines())) window.advance(window.lines().size(), 1);
  return detect_dialect(window.lines(), window.at_end(), WantedNames(request));
}

class TableReader {
 public:
  TableReader(const DataRequest& request, const std::string& file, Dialect dialect)
      : recurrent_(request.recurrent),
        dialect_(std::move(dialect)),
        columns_{file, static_cast<int64_t>(dialect_.width), dialect_.names},
        binding_(bind_columns(request, columns_)),
        collector_(request, file, binding_, [this](Place place) { return locate(place); }),
        values_(collector_.layout().width) {
    for (size_t f = 0; f < request.fields.size(); ++f) {
      for (const int64_t column : binding_.columns[f]) sources_.push_back({column, collector_.labels_of(f)});
    }
    if (const size_t count = dialect_.titles.size()) {
      collector_.warn(
          fmt::format("{}:{}: skipped {} above the table", file, dialect_.titles[0], counted(count, "line")));
    }
    if (dialect_.doubtful_first_row) {
      collector_.warn(
          fmt::format("{}:{}: this line is read as a row; if it is a header, name its columns as the model does", file,
                      dialect_.first_line));
    }
  }

  Dataset read(LineWindow& window) {
    Record record;
    for (int64_t line = 1;;) {
      Scanner scanner(window.lines(), dialect_.separator, line);
      for (const char* start = scanner.rest().data(); scanner.next(record); start = scanner.rest().data()) {
        if (scanner.rest().data() - start > longest_cell) check_cell_sizes(record);
        if (record.line >= dialect_.first_line) take(record);
      }
      line = scanner.line();
      if (window.at_end() && scanner.rest().empty()) return finish();
      if (window.at_end()) fail("{}:{}:{}: the quote is never closed", file(), line, record.cells.size() + 1);
      window.advance(scanner.rest().size(), line);
    }
  }

 private:
  struct Source {
    int64_t column;
    LabelSet* labels;
  };
  struct Sighting {
    Place place;
    std::string text;
  };

  const std::string& file() const { return columns_.file; }

  std::string locate(Place place) const {
    return fmt::format("{}:{}:{}: in {}", file(), place.row, place.column + 1, columns_.describe(place.column));
  }

  void check_cell_sizes(const Record& record) const {
    for (size_t i = 0; i < record.cells.size(); ++i) {
      if (record.cells[i].raw.size() <= longest_cell) continue;
      fail("{}:{}:{}: the cell is longer than {} MiB", file(), record.line, i + 1, longest_cell >> 20);
    }
  }

  void take(const Record& record) {
    if (record.comment) return skip_comment(record);
    const size_t count = record.cells.size(), extent = record.extent();
    if (extent == 0 && (count > 1 || dialect_.width > 1 || record.cells[0].kind != Cell::Quoted)) {
      // An empty line is never a row of several cells, but these could have been meant as rows.
      if (rows_ > 0 && count >= dialect_.width && !pending_blank_) pending_blank_ = record.line;
      return;
    }
    if (dialect_.fann) return take_fann(record);
    if (count != dialect_.width && (count != dialect_.padded_width || extent > dialect_.width)) {
      if (record.cells[0].raw.starts_with('#')) return skip_comment(record);
      fail("{}:{}:{}: the row has {}, but the table has {}", file(), record.line, std::min(count, dialect_.width) + 1,
           counted(count, "cell"), counted(dialect_.width, "column"));
    }
    if (pending_blank_ && recurrent_ && dialect_.width == 1) {
      fail("{}:{}:1: the blank row is ambiguous in a sequence; write NA for a step with no value, or remove the row",
           file(), *pending_blank_);
    }
    if (!inner_blank_) inner_blank_ = pending_blank_;
    note_totals(record);
    add_row(record);
  }

  // Below the first row, a comment could also be a row that starts with #.
  void skip_comment(const Record& record) {
    if (rows_ == 0 || std::exchange(warned_of_comments_, true)) return;
    collector_.warn(fmt::format("{}:{}: lines such as this are skipped as comments; quote a cell that starts with #",
                                file(), record.line));
  }

  // Joins a line of inputs and a line of outputs into one row. The first is copied, as the window may move on.
  void take_fann(const Record& record) {
    const bool outputs = !fann_row_.empty();
    const int64_t count = outputs ? dialect_.fann->outputs : dialect_.fann->inputs;
    if (record.cells.size() != count) {
      fail("{}:{}: the line has {}, but this FANN file promises {}", file(), record.line,
           counted(record.cells.size(), "cell"), counted(count, outputs ? "output" : "input"));
    }
    for (const Cell& cell : record.cells) {
      if (cell.kind == Cell::Quoted) fail("{}:{}: a FANN file cannot have quotes", file(), record.line);
      fann_row_.append(cell.raw).push_back(' ');
    }
    if (!outputs) {
      fann_line_ = record.line;
      return;
    }
    fann_row_ += '\n';
    Record row;
    if (!Scanner(fann_row_, ' ', fann_line_).next(row) || row.cells.size() != dialect_.width) {
      fail("{}:{}: the pattern has a stray quote", file(), fann_line_);
    }
    add_row(row);
    fann_row_.clear();
  }

  void note_totals(const Record& record) {
    const auto first = std::ranges::find_if(record.cells, [](const Cell& cell) { return !cell.raw.empty(); });
    if (first == record.cells.end() || !says_total(*first)) return;
    if (++totals_rows_ == 1) totals_ = {{record.line, first - record.cells.begin()}, first->text()};
  }

  double read_number(const Cell& cell, Place place) {
    if (const std::optional<Number> number = cell.number()) {
      if (!marks_.contains(number->mark)) marks_[number->mark] = {place, cell.text()};
      return number->value;
    }
    if (is_missing_number(cell.raw)) return NAN;

    fail("{}: {} is not a number{}", locate(place), quote(cell.text()), advice_on(cell));
  }

  double read_label(const Cell& cell, LabelSet& labels, Place place) const {
    if (cell.kind == Cell::Misquoted) fail("{}: {} has a stray quote", locate(place), quote(cell.raw));
    const bool literal = cell.kind == Cell::Quoted && !cell.raw.empty();
    if (!literal && is_missing_label(cell.raw) && !labels.declares(cell.raw)) return NAN;
    return literal ? labels.serial_of(cell.text(), place) : labels.serial_of(cell.raw, place);
  }

  void note_sequence(const Record& record, int64_t column) {
    const Cell& cell = record.cells[column];
    if (cell.raw.empty()) fail("{}: the cell is empty, so the row is in no sequence", locate({record.line, column}));
    collector_.extend_sequence(sequence_ids_.try_emplace(cell.text(), sequence_ids_.size()).first->second, 1);
  }

  void add_row(const Record& record) {
    // Plain numbers take the long way only until the first decimal point has been noted.
    const Cell::Kind quick = marks_.contains(DecimalMark::Point) ? Cell::Pointed : Cell::Whole;
    for (size_t slot = 0; slot < sources_.size(); ++slot) {
      const auto [column, labels] = sources_[slot];
      const Cell& cell = record.cells[column];
      values_[slot] = labels               ? read_label(cell, *labels, {record.line, column})
                      : cell.kind <= quick ? cell.value
                                           : read_number(cell, {record.line, column});
    }
    collector_.grow_to(++rows_);
    if (const std::optional<size_t> slot = collector_.put(rows_ - 1, 0, values_)) {
      const int64_t column = sources_[*slot].column;
      fail("{}: {} {}", locate({record.line, column}), quote(record.cells[column].raw),
           collector_.why_refused(*slot, values_[*slot]));
    }
    if (recurrent_ && binding_.sequence_column) note_sequence(record, *binding_.sequence_column);
    last_line_ = record.line;
  }

  // A file's commas in numbers are decimal commas only if one of them proves it, and no number has a point.
  void check_decimal_marks() {
    const bool proven = marks_.contains(DecimalMark::Comma);
    if (!proven && marks_.contains(DecimalMark::CommaOrThousands)) {
      const auto& [place, text] = marks_[DecimalMark::CommaOrThousands];
      fail(
          "{}: {} is ambiguous: its comma may be a decimal comma or may separate thousands; write it with a decimal "
          "point or with no separator",
          locate(place), quote(text));
    }
    if (proven && marks_.contains(DecimalMark::Point)) {
      const Sighting &point = marks_[DecimalMark::Point], &comma = marks_[DecimalMark::Comma];
      fail(
          "{}: {} has a decimal comma, but {} on line {} has a point; use one decimal mark, and no separator between "
          "thousands",
          locate(comma.place), quote(comma.text), quote(point.text), point.place.row);
    }
  }

  Dataset finish() {
    if (dialect_.fann && (rows_ != dialect_.fann->patterns || !fann_row_.empty())) {
      fail("{}:{}: this FANN file promises {}, but has {}{}", file(), dialect_.first_line - 1,
           counted(dialect_.fann->patterns, "pattern"), rows_, fann_row_.empty() ? "" : " and part of another");
    }
    check_decimal_marks();
    if (totals_rows_ == 1 && totals_.place.row == last_line_ && rows_ > 2 && dialect_.width > 1) {
      fail("{}: {} looks like the start of a row of totals; remove the row, or move it up if it is data",
           locate(totals_.place), quote(totals_.text));
    }
    if (inner_blank_) {
      collector_.warn(fmt::format("{}:{}: blank rows such as this are skipped; write NA for a row with no values",
                                  file(), *inner_blank_));
    }
    return collector_.finish();
  }

  bool recurrent_;
  Dialect dialect_;
  Columns columns_;
  Binding binding_;
  Collector collector_;
  std::vector<Source> sources_;  // by slot
  std::vector<double> values_;   // by slot
  std::unordered_map<std::string, uint32_t> sequence_ids_;
  int64_t rows_ = 0, last_line_ = 0;
  std::map<DecimalMark, Sighting> marks_;  // the first number with each
  std::optional<int64_t> pending_blank_;   // the first blank line below a row
  std::optional<int64_t> inner_blank_;     // the same, once another row has followed it
  bool warned_of_comments_ = false;
  int64_t totals_rows_ = 0;
  Sighting totals_;
  std::string fann_row_;  // the inputs, while they wait for their outputs
  int64_t fann_line_ = 0;
};

}  // namespace

Dataset read_text_table(const DataRequest& request, InputFile& file) {
  LineWindow window(file);
  Dialect dialect = open_table(request, file, window);
  if (dialect.width == 0) fail("{}: there are no rows of data", file.name());
  // An empty last column looks like a trailing separator, unless the training file was just that wide.
  const auto as_wide = [&](const Coding& coding) { return coding.table_width == dialect.padded_width; };
  if (dialect.names.empty() && std::ranges::any_of(request.known, as_wide)) dialect.width = dialect.padded_width;
  return TableReader(request, file.name(), std::move(dialect)).read(window);
}

}  // namespace netc
