// Loads a data file for a model: the one entry to runtime/data.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compiler/signature.hpp"
#include "runtime/data/coding.hpp"
#include "runtime/data/memory.hpp"

namespace netc {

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

  std::vector<Coding> codings;                 // by field; complete for those that were read
  std::vector<uint32_t> training, validation;  // rows of the matrix, ascending
  std::vector<uint32_t> left_out;  // rows that lack an input, ascending, counted from 0 among all the file's
  DataReport report;
};

Dataset load_dataset(const DataRequest& request);

}  // namespace netc
