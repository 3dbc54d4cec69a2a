// Decides which of a file's columns feed which field.
#pragma once

#include <optional>
#include <vector>

#include "runtime/data/columns.hpp"

namespace netc::reading {

struct Binding {
  std::vector<std::vector<int64_t>> columns;  // by field; empty for one that is not read
  std::vector<Coding> codings;                // the known ones, with the columns filled in
  std::optional<int64_t> sequence_column;
  DataReport report;
};

Binding bind_columns(const DataRequest& request, const Columns& columns);

}  // namespace netc::reading
