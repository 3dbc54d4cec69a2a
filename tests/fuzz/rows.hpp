// Hands bytes to the data readers, and reads every cell of what they load.
#pragma once

#include <numeric>

#include <sys/mman.h>
#include <unistd.h>

#include "runtime/data/dataset.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace netc::fuzz {

// The path of a file in memory, which holds the bytes until the next call.
inline std::string as_file(std::string_view bytes) {
  static const int file = memfd_create("fuzz", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == bytes.size(), "a file is written");
  return fmt::format("/proc/self/fd/{}", file);
}

inline void read_rows(const Dataset& data) {
  for (const std::string& warning : data.report.warnings) require_readable(warning);
  for (const Sequence& sequence : data.sequences)
    require(sequence.first + sequence.steps <= data.rows, "a sequence lies within the rows");
  std::vector<uint32_t> rows(data.rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<char> cells(data.rows * data.layout.width * bytes_of(data.precision));
  copy_rows(data, rows, cells.data());
  for_each_file_row(data, [&](int64_t, std::optional<int64_t> row) {
    require(!row || *row < data.rows, "the file's order names rows of the matrix");
  });
}

}  // namespace netc::fuzz
