// The columns of a file, and the names by which a model and its messages know them.
#pragma once

#include <optional>
#include <span>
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
  std::string describe(std::span<const int64_t> columns) const;
  std::string describe_all() const;
  std::string_view noun() const { return are_arrays() ? "array" : "column"; }
};

// Tells whether binding would look for a column of some name, which helps to tell a header from a row.
class WantedNames {
 public:
  explicit WantedNames(const DataRequest& request);
  bool operator()(std::string_view name) const;

 private:
  std::unordered_set<std::string> names_, arrays_;  // folded
};

// The number in a name such as "x0", "x_0" or "x 0", if its stem is `stem`.
std::optional<uint64_t> number_after(std::string_view stem, std::string_view name);

// The stems that such a name may have: "x_12" has "x", "x_" and "x_1".
std::vector<std::string> stems_of(std::string_view name);

// The items with commas between them, and without the middle of a long list.
template <class Describe>
std::string list_of(size_t count, size_t longest, Describe describe) {
  std::vector<std::string> items(std::min(count, longest));
  for (size_t i = 0; i < items.size(); ++i) items[i] = describe(i);
  if (count > longest) items.back() = fmt::format("… {} ({} in all)", describe(count - 1), count);
  return fmt::format("{}", fmt::join(items, ", "));
}

}  // namespace netc::reading
