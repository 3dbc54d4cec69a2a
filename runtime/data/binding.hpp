// Decides which of a file's columns feed which field.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "runtime/data/dataset.hpp"

namespace netc::reading {

// The columns that a file offers. Those of an archive are arrays, which may hold several cells per pattern.
struct Columns {
  std::string file;  // safe to print
  int64_t count = 0;
  std::vector<std::string> names;    // empty without a header
  std::vector<int64_t> array_cells;  // empty for a table
  bool is_data_frame = false;        // the arrays are also the columns of a table
  bool has_sequence_axis = false;    // the arrays are [sequences, steps, …]

  bool are_arrays() const { return !array_cells.empty(); }
  bool have_positions() const { return !are_arrays() || is_data_frame; }
  std::string describe(int64_t column) const;  // such as `column "mass"` or `column 5`
};

struct Binding {
  std::vector<std::vector<int64_t>> columns;  // by field; empty for one that is not read
  std::vector<Coding> codings;                // the known ones, with the columns filled in
  std::optional<int64_t> sequence_column;
  DataReport report;
};

Binding bind_columns(const DataRequest& request, const Columns& columns);

// Tells whether binding would look for a column of some name, which helps to tell a header from a row.
class WantedNames {
 public:
  explicit WantedNames(const DataRequest& request);
  bool operator()(std::string_view name) const;

 private:
  std::unordered_set<std::string> names_, arrays_;  // folded
};

}  // namespace netc::reading
