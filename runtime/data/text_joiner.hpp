// Joins the parsed pieces of a text table in order, and checks what only the whole file can show.
#pragma once

#include <optional>

#include "runtime/data/text_piece.hpp"

namespace netc::reading {

class TextJoiner {
 public:
  TextJoiner(const DataRequest& request, const TablePlan& plan, Collector& collector);

  // `shift` turns the piece's line numbers into the file's.
  void add(TextPiece& piece, int64_t shift);

  // `unpaired` says that a FANN file ended inside a pattern.
  void finish(bool unpaired);

 private:
  const std::string& file() const { return plan_.columns.file; }
  const std::optional<Sighting>& first_with(DecimalMark mark) const { return marks_[static_cast<size_t>(mark)]; }
  bool are_commas_in_doubt() const {
    return first_with(DecimalMark::CommaOrThousands) && !first_with(DecimalMark::Comma);
  }
  void note_skipped_lines(const Findings& found, int64_t shift);
  void note_marks(const Findings& found, int64_t shift);
  void renumber_labels(TextPiece& piece, int64_t shift) const;

  const DataRequest& request_;
  const TablePlan& plan_;
  Collector& collector_;
  int64_t rows_ = 0, last_row_line_ = 0;
  MarkSightings marks_;
  std::optional<int64_t> blank_;  // the first below a row
  bool warned_of_blanks_ = false, warned_of_comments_ = false;
  int64_t totals_rows_ = 0;
  Sighting totals_;
  TextPool sequence_names_;
};

}  // namespace netc::reading
