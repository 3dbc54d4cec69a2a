// Writes a table to standard output as CSV.
#pragma once

#include "runtime/model/model.hpp"

namespace netc::cli {

class CsvWriter : public TableSink {
 public:
  void start(std::vector<Column> columns) override;
  void row(std::span<const double> cells) override;

 private:
  void add_text(std::string text);
  void end_line();

  std::vector<Column> columns_;
  fmt::memory_buffer line_;
  bool terminal_ = false;
};

}  // namespace netc::cli
