// Works out from its first lines how a text table is laid out.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace netc::reading {

// A FANN file states its sizes, and then gives each pattern's inputs and outputs on a line each.
struct FannSizes {
  int64_t patterns, inputs, outputs;
};

struct Dialect {
  char separator = ',';
  size_t width = 0;                 // 0 if there is no table
  size_t padded_width = 0;          // with the empty cells that trailing separators add
  std::vector<std::string> names;   // empty without a header
  int64_t first_line = 1;           // rows start here or later
  std::vector<int64_t> titles;      // the lines before that which hold neither a comment nor the header
  bool doubtful_first_row = false;  // it may be a header whose names the model does not use
  std::optional<FannSizes> fann;
};

// Whether the model would look for a column of this name.
using NameTest = std::function<bool(std::string_view)>;

// `lines` are whole lines from the start of the file, and perhaps `all` of them.
Dialect detect_dialect(std::string_view lines, bool all, const NameTest& is_wanted);

}  // namespace netc::reading
