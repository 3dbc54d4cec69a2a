#include "runtime/data/text_piece.hpp"

#include <algorithm>
#include <cmath>

namespace netc::reading {
namespace {

bool says_total(const Cell& cell) {
  constexpr std::array<std::string_view, 4> words = {"total", "totals", "sum", "grand total"};
  if (cell.is_plain_number() || cell.raw.size() > 12 || cell.raw.find_first_of("tTsSgG") != 0) return false;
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

uint32_t number_in(TextPool& pool, const Cell& cell) {
  const bool escaped = cell.kind == Cell::Quoted && cell.raw.find('"') != cell.raw.npos;
  return escaped ? pool.number_of(cell.text()) : pool.number_of(cell.raw);
}

}  // namespace

std::string TablePlan::locate(Place place) const {
  return fmt::format("{}:{}:{}: in {}", columns.file, place.row, place.column + 1, columns.describe(place.column));
}

void TextPiece::parse(int64_t first_line) {
  require_memory_to_scan(lines, file());
  rows.resize(0);
  found = {};
  found.labels.resize(plan_.classes.size());
  fann_row_.cells.clear();

  Scanner scanner(lines, plan_.dialect.separator, first_line);
  size_t rest = lines.size(), rest_at_pattern = rest;
  Record record;
  for (; scanner.next(record); rest = scanner.rest().size()) {
    if (const size_t bytes = rest - scanner.rest().size(); bytes > longest_cell) check_sizes(record, bytes);
    if (fann_row_.cells.empty()) rest_at_pattern = rest;
    take(record);
  }
  found.rest_is_unpaired = !fann_row_.cells.empty();
  found.rest = found.rest_is_unpaired ? rest_at_pattern : rest;
  found.rest_line = found.rest_is_unpaired ? fann_row_.line : scanner.line();
  found.rest_cells = record.cells.size();
}

void TextPiece::check_sizes(const Record& record, size_t bytes) const {
  for (size_t i = 0; i < record.cells.size(); ++i) {
    if (record.cells[i].raw.size() <= longest_cell) continue;
    fail("{}:{}:{}: the cell is longer than {} MiB", file(), record.line, i + 1, longest_cell >> 20);
  }
  if (bytes > longest_row) fail("{}:{}: the row is longer than {} MiB", file(), record.line, longest_row >> 20);
}

void TextPiece::skip(Findings::Skipped& kind, int64_t line) {
  if (!kind.first) kind.first = line;
  if (!kind.below_a_row && rows.rows() > 0) kind.below_a_row = line;
}

void TextPiece::take(const Record& record) {
  if (record.comment) return skip(found.comments, record.line);
  const Dialect& dialect = plan_.dialect;
  const size_t count = record.cells.size(), extent = record.extent();
  if (extent == 0 && (count > 1 || dialect.width > 1 || record.cells[0].kind != Cell::Quoted)) {
    // An empty line is never a row of several cells, but these could have been meant as rows.
    if (count >= dialect.width) skip(found.blanks, record.line);
    return;
  }
  if (dialect.fann) return take_fann(record);
  if (count != dialect.width && (count != dialect.padded_width || extent > dialect.width)) {
    if (record.cells[0].raw.starts_with('#')) return skip(found.comments, record.line);
    fail("{}:{}:{}: the row has {}, but the table has {}", file(), record.line, std::min(count, dialect.width) + 1,
         counted(count, "cell"), counted(dialect.width, "column"));
  }
  if (!record.cells[0].is_plain_number()) note_totals(record);
  add_row(record);
}

// Joins a line of inputs and a line of outputs into one row.
void TextPiece::take_fann(const Record& record) {
  const bool outputs = !fann_row_.cells.empty();
  const int64_t count = outputs ? plan_.dialect.fann->outputs : plan_.dialect.fann->inputs;
  if (record.cells.size() != count) {
    fail("{}:{}: the line has {}, but this FANN file promises {}", file(), record.line,
         counted(record.cells.size(), "cell"), counted(count, outputs ? "output" : "input"));
  }

  fann_row_.cells.insert(fann_row_.cells.end(), record.cells.begin(), record.cells.end());
  if (!outputs) {
    fann_row_.line = record.line;
    return;
  }
  add_row(fann_row_);
  fann_row_.cells.clear();
}

void TextPiece::note_totals(const Record& record) {
  const auto first = std::ranges::find_if(record.cells, [](const Cell& cell) { return !cell.raw.empty(); });
  if (first == record.cells.end() || !says_total(*first)) return;
  if (++found.totals_rows == 1) found.totals = {{record.line, first - record.cells.begin()}, first->text()};
}

double TextPiece::read_number(const Cell& cell, Place place) {
  if (cell.raw.empty()) return NAN;
  if (const std::optional<Number> number = cell.number()) {
    if (std::optional<Sighting>& first = found.marks[static_cast<size_t>(number->mark)]; !first)
      first = {place, cell.text()};
    return number->value;
  }
  if (is_missing_number(cell.raw)) return NAN;
  fail("{}: {} is not a number{}", plan_.locate(place), quote(cell.text()), advice_on(cell));
}

double TextPiece::read_label(const Cell& cell, size_t labelled, Place place) {
  if (cell.kind == Cell::Misquoted) fail("{}: {} has a stray quote", plan_.locate(place), quote(cell.raw));
  const bool literal = cell.is_plain_number() || (cell.kind == Cell::Quoted && !cell.raw.empty());
  if (!literal && is_missing_label(cell.raw) && !plan_.classes[labelled]->labels.declares(cell.raw)) return NAN;
  Findings::Labels& labels = found.labels[labelled];
  const uint32_t number = number_in(labels.texts, cell);
  if (number == labels.first_seen.size()) labels.first_seen.push_back(place);
  return number;
}

void TextPiece::note_sequence(const Record& record, int64_t column) {
  const Cell& cell = record.cells[column];
  if (cell.raw.empty())
    fail("{}: the cell is empty, so the row is in no sequence", plan_.locate({record.line, column}));
  extend(found.stretches, {number_in(found.sequence_names, cell), 1});
}

void TextPiece::add_row(const Record& record) {
  // Plain numbers take the long way only until their decimal mark has been noted.
  const auto noted = [&](DecimalMark mark) { return found.marks[static_cast<size_t>(mark)].has_value(); };
  const Cell::Kind quick = noted(DecimalMark::Point)   ? Cell::Pointed
                           : noted(DecimalMark::Comma) ? Cell::Commaed
                                                       : Cell::Whole;
  const int64_t width = std::ssize(values_);
  for (int64_t slot = 0; slot < width; ++slot) {
    const auto& [column, labelled] = plan_.sources[slot];
    const Cell& cell = record.cells[column];
    values_[slot] = labelled ? read_label(cell, *labelled, {record.line, column})
                    : cell.kind == quick || cell.kind == Cell::Whole ? cell.value
                                                                     : read_number(cell, {record.line, column});
  }
  rows.resize(rows.rows() + 1);
  if (const std::optional<int64_t> slot = rows.put({rows.rows() - 1, 1, 0, width}, values_.data(), width)) {
    const int64_t column = plan_.sources[*slot].column;
    fail("{}: {} {}", plan_.locate({record.line, column}), quote(record.cells[column].raw),
         rows.why_refused(*slot, values_[*slot]));
  }
  if (plan_.sequence_column) note_sequence(record, *plan_.sequence_column);
  found.last_row_line = record.line;
}

}  // namespace netc::reading
