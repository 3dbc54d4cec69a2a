// Writes a table as CSV, in pieces of whole lines.
#pragma once

#include "runtime/model/model.hpp"

namespace netc {

class CsvWriter : public TableSink {
 public:
  // For a terminal, control characters are written as escapes.
  CsvWriter(std::function<void(std::string_view)> write, bool terminal)
      : write_(std::move(write)), terminal_(terminal) {}

  void start(std::vector<Column> columns) override;
  void row(std::span<const double> cells) override;
  void finish();

 private:
  void add_text(std::string text);
  void end_line();

  std::function<void(std::string_view)> write_;
  std::vector<Column> columns_;
  fmt::memory_buffer lines_;
  bool terminal_;
};

}  // namespace netc
