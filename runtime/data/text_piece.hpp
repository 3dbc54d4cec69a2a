// Parses some lines of a text table without knowing those before them, so that threads can share a file.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "runtime/data/collector.hpp"
#include "runtime/data/dialect.hpp"
#include "runtime/data/records.hpp"

namespace netc::reading {

// How the cells of a record become a row.
struct TablePlan {
  struct Source {
    int64_t column;
    std::optional<size_t> labelled;  // in `classes`
  };

  Dialect dialect;
  Columns columns;
  std::vector<Source> sources;  // by slot
  std::vector<Collector::LabelledSlots*> classes;
  std::optional<int64_t> sequence_column;

  std::string locate(Place place) const;
};

struct Sighting {
  Place place;
  std::string text;
};

using MarkSightings = std::array<std::optional<Sighting>, 4>;  // the first number with each DecimalMark

// What parsing notices beside the rows.
struct Findings {
  // The first of some kind of line, and the first that lies below a row.
  struct Skipped {
    std::optional<int64_t> first, below_a_row;
  };
  // The labels of one class. The rows hold their numbers in this pool.
  struct Labels {
    TextPool texts;
    std::vector<Place> first_seen;
  };

  int64_t last_row_line = 0;
  Skipped comments, blanks;
  MarkSightings marks;
  int64_t totals_rows = 0;
  Sighting totals;  // the first of them
  std::vector<Labels> labels;
  TextPool sequence_names;
  std::vector<Stretch> stretches;  // with the ids of that pool

  size_t rest = 0;                // the bytes at the end that hold only the start of a row
  int64_t rest_line = 0;          // the line on which they start, or else the one after the piece
  size_t rest_cells = 0;          // the whole cells in them, before a quote that stays open
  bool rest_is_unpaired = false;  // they are the inputs of a FANN pattern
};

class TextPiece {
 public:
  TextPiece(const TablePlan& plan, RowStore store)
      : rows(std::move(store)), plan_(plan), values_(plan.sources.size()) {}

  void parse(int64_t first_line);

  std::string lines;
  RowStore rows;
  Findings found;

 private:
  const std::string& file() const { return plan_.columns.file; }
  void check_sizes(const Record& record, size_t bytes) const;
  void skip(Findings::Skipped& kind, int64_t line);
  void take(const Record& record);
  void take_fann(const Record& record);
  double read_number(const Cell& cell, Place place);
  double read_label(const Cell& cell, size_t labelled, Place place);
  void note_totals(const Record& record);
  void note_sequence(const Record& record, int64_t column);
  void add_row(const Record& record);

  const TablePlan& plan_;
  std::vector<double> values_;  // by slot
  Record fann_row_;             // the inputs, while they wait for their outputs
};

}  // namespace netc::reading
