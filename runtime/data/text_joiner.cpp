#include "runtime/data/text_joiner.hpp"

namespace netc::reading {
namespace {

Sighting shifted(Sighting sighting, int64_t shift) {
  sighting.place.row += shift;
  return sighting;
}

}  // namespace

TextJoiner::TextJoiner(const DataRequest& request, const TablePlan& plan, Collector& collector)
    : request_(request), plan_(plan), collector_(collector) {
  const Dialect& dialect = plan.dialect;
  if (const size_t count = dialect.titles.size()) {
    collector.warn(fmt::format("{}:{}: skipped {} above the table", file(), dialect.titles[0], counted(count, "line")));
  }
  if (dialect.doubtful_first_row) {
    collector.warn(
        fmt::format("{}:{}: this line is read as a row; if it is a header, name its columns as the model does", file(),
                    dialect.first_line));
  }
}

void TextJoiner::add(TextPiece& piece, int64_t shift) {
  const Findings& found = piece.found;
  if (piece.rows.rows() > 0) {
    if (!are_commas_in_doubt()) collector_.make_room();
    last_row_line_ = found.last_row_line + shift;
  }
  note_skipped_lines(found, shift);
  note_marks(found, shift);
  if (totals_rows_ == 0) totals_ = shifted(found.totals, shift);
  totals_rows_ += found.totals_rows;
  renumber_labels(piece, shift);

  collector_.store().append(piece.rows);
  rows_ += piece.rows.rows();
  for (const Stretch& stretch : found.stretches) {
    collector_.extend_sequence(sequence_names_.number_of(found.sequence_names[stretch.id]), stretch.rows);
  }
}

void TextJoiner::note_skipped_lines(const Findings& found, int64_t shift) {
  const auto below_a_row = [&](const Findings::Skipped& kind) { return rows_ > 0 ? kind.first : kind.below_a_row; };
  // Below the first row, a comment could also be a row that starts with #.
  if (const std::optional<int64_t> line = below_a_row(found.comments);
      line && !std::exchange(warned_of_comments_, true)) {
    collector_.warn(fmt::format("{}:{}: lines such as this are skipped as comments; quote a cell that starts with #",
                                file(), *line + shift));
  }
  if (const std::optional<int64_t> line = below_a_row(found.blanks); line && !blank_) blank_ = *line + shift;
  if (!blank_ || *blank_ > last_row_line_ || std::exchange(warned_of_blanks_, true)) return;
  if (request_.recurrent && plan_.dialect.width == 1) {
    fail("{}:{}:1: the blank row is ambiguous in a sequence; write NA for a step with no value, or remove the row",
         file(), *blank_);
  }
  collector_.warn(
      fmt::format("{}:{}: blank rows such as this are skipped; write NA for a row with no values", file(), *blank_));
}

// A file's commas in numbers are decimal commas only if one of them proves it, and no number has a point.
void TextJoiner::note_marks(const Findings& found, int64_t shift) {
  for (size_t mark = 0; mark < marks_.size(); ++mark) {
    if (!marks_[mark] && found.marks[mark]) marks_[mark] = shifted(*found.marks[mark], shift);
  }
  const std::optional<Sighting>&point = first_with(DecimalMark::Point), &comma = first_with(DecimalMark::Comma);
  if (!point || !comma) return;
  fail(
      "{}: {} has a decimal comma, but {} on line {} has a point; use one decimal mark, and no separator between "
      "thousands",
      plan_.locate(comma->place), quote(comma->text), quote(point->text), point->place.row);
}

void TextJoiner::renumber_labels(TextPiece& piece, int64_t shift) const {
  for (size_t k = 0; k < plan_.classes.size(); ++k) {
    const Findings::Labels& labels = piece.found.labels[k];
    std::vector<uint32_t> serials;
    serials.reserve(labels.first_seen.size());
    for (const Place& place : labels.first_seen) {
      serials.push_back(
          plan_.classes[k]->labels.serial_of(labels.texts[serials.size()], {place.row + shift, place.column}));
    }
    piece.rows.for_each_value(plan_.classes[k]->slots, [&](auto& cell) { cell = serials[static_cast<size_t>(cell)]; });
  }
}

void TextJoiner::finish(bool unpaired) {
  const Dialect& dialect = plan_.dialect;
  if (dialect.fann && (rows_ != dialect.fann->patterns || unpaired)) {
    fail("{}:{}: this FANN file promises {}, but has {}{}", file(), dialect.first_line - 1,
         counted(dialect.fann->patterns, "pattern"), rows_, unpaired ? " and part of another" : "");
  }
  if (are_commas_in_doubt()) {
    const auto& [place, text] = *first_with(DecimalMark::CommaOrThousands);
    fail(
        "{}: {} is ambiguous: its comma may be a decimal comma or may separate thousands; write it with a decimal "
        "point or with no separator",
        plan_.locate(place), quote(text));
  }
  if (totals_rows_ == 1 && totals_.place.row == last_row_line_ && rows_ > 2 && dialect.width > 1) {
    fail("{}: {} looks like the start of a row of totals; remove the row, or move it up if it is data",
         plan_.locate(totals_.place), quote(totals_.text));
  }
  collector_.finish();
}

}  // namespace netc::reading
