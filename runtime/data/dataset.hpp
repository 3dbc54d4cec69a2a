// Loads data for a model: the one entry to runtime/data.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/signature.hpp"
#include "runtime/data/array_view.hpp"
#include "runtime/data/coding.hpp"
#include "runtime/data/memory.hpp"

namespace netc {

namespace reading {
class MappedRows;
}

// Beyond this size, arrays are not copied, and rows are shuffled a stretch at a time.
inline constexpr int64_t large_data_bytes = int64_t{64} << 20;

enum class Need {
  Unused,    // never read
  Optional,  // read if the file has its columns
  Needed,
};

struct DataRequest {
  std::string path;  // "-" is standard input
  std::span<const Field> fields;
  std::vector<Need> needs;  // by field
  // A column named like a drawn input is then an error, and one named like an unused target gets a warning.
  bool training = false;
  Precision precision = Precision::F32;
  std::vector<Coding> known;  // by field, or empty; what is missing is learnt from the training rows
  double validation = 0;      // the fraction of the rows to hold back, in [0, 1)
  uint64_t seed = 0;

  bool recurrent = false;       // the rows form sequences
  std::string sequence_column;  // rows that agree in it are one sequence; without it, the file is one
  int64_t extra_steps = 0;      // rows of empty cells to add to each sequence

  // Read instead of `path`, and bound as those of a .npz file; if all have one axis, also as the columns of a table.
  std::span<const ArrayView> arrays;
  int threads = 0;  // for parsing text; 0 chooses. No result depends on it.
  // Arrays that would make a larger matrix stay where they are, so a host's must outlive the data set.
  double most_copied_bytes = large_data_bytes;
};

// Consecutive rows of the matrix, in the order of time.
struct Sequence {
  uint32_t first = 0, steps = 0;
  uint32_t warm_up = 0;  // leading steps that only set the state: the training part of a split sequence
  // In a block of a stream: which of the file's sequences it is part of, and whether an earlier block began that.
  uint32_t id = 0;
  bool continued = false;
};

// What a user should be told about a load. The text is safe to print.
struct DataReport {
  std::vector<std::string> sources;   // by field, such as `columns "a", "b"`; empty for one that was not read
  std::vector<std::string> warnings;  // whole messages; one of them counts the rows that were left out
};

struct Dataset {
  RowLayout layout;
  Precision precision = Precision::F32;
  int64_t rows = 0;  // 0 only outside training, when every row was left out
  Pages matrix;      // rows × layout.width floats or doubles, row-major, in the model's units
  std::shared_ptr<const reading::MappedRows> mapped;  // instead of the matrix

  std::vector<Coding> codings;                 // by field; complete for those that were read
  std::vector<Sequence> sequences;             // of a recurrent model
  std::vector<uint32_t> training, validation;  // rows of the matrix, or sequences; ascending
  std::vector<uint32_t> file_order;            // the matrix's rows as the file has them; empty if that is their order
  std::vector<uint32_t> left_out;  // rows that lack an input, ascending, counted from 0 among all the file's
  DataReport report;
  // By field, the arrays that fill it. Empty unless each row is simply their pattern of that number.
  std::vector<std::vector<int64_t>> arrays_read;
};

Dataset load_dataset(const DataRequest& request);

// Copies these rows of the matrix, or of the arrays that stand for it, one after another.
void copy_rows(const Dataset& data, std::span<const uint32_t> rows, void* cells);
// Starts to bring them into the cache.
void prefetch_rows(const Dataset& data, std::span<const uint32_t> rows);
// Fails if the data set's file is mapped, and has been written to.
void require_unchanged(const Dataset& data);

// Calls visit(place in the file, row of the matrix) for each row of the file, with no row for one that was left out.
template <class Visit>
void for_each_file_row(const Dataset& data, Visit visit) {
  auto left_out = data.left_out.begin();
  for (int64_t place = 0, kept = 0; place < data.rows + std::ssize(data.left_out); ++place) {
    if (left_out != data.left_out.end() && *left_out == place) {
      visit(place, std::optional<int64_t>());
      ++left_out;
    } else {
      visit(place, std::optional<int64_t>(data.file_order.empty() ? kept : data.file_order[kept]));
      ++kept;
    }
  }
}

// Hands over the same rows in blocks of some thousands, on the caller's thread. A block may be moved from. Its
// `left_out` and `file_order` count from its own first row, and its report has only the warnings that are new.
// There is just one block if codings must be learnt, rows held back, or extra steps added to several sequences.
void stream_dataset(const DataRequest& request, const std::function<void(Dataset& block)>& take);

}  // namespace netc
