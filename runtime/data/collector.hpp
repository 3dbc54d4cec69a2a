// Gathers the rows that a reader finds, and delivers them as one data set or as a stream of blocks.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "runtime/data/binding.hpp"
#include "runtime/data/labels.hpp"
#include "runtime/data/mapped_rows.hpp"
#include "runtime/data/row_store.hpp"
#include "runtime/data/sequences.hpp"

namespace netc::reading {

struct Delivery {
  const std::function<void(Dataset&)>& take;
  bool in_blocks;  // where the request allows
};

class Collector {
 public:
  // The cells of all the fields that share some labels.
  struct LabelledSlots {
    LabelSet labels;
    std::vector<int64_t> slots;

    LabelledSlots(const Field& field, const Coding& known, const Locator& locate) : labels(field, known, locate) {}
  };

  // Takes the codings and the report out of `binding`.
  Collector(const DataRequest& request, const Columns& columns, Binding& binding, const Locator& locate,
            Delivery delivery);

  const std::string& file() const { return file_; }
  const RowLayout& layout() const { return common_.layout; }
  LabelledSlots* class_of(size_t field);  // null for a number
  void warn(std::string_view message) { common_.report.warnings.push_back(abridged(message)); }

  void note_arrays(std::vector<std::vector<int64_t>> by_field) { common_.arrays_read = std::move(by_field); }

  RowStore& store() { return store_; }  // the rows that are not delivered yet
  bool is_streaming() const { return streaming_; }
  bool keeps_rows() const { return !streaming_ && !mapped_; }

  double matrix_bytes(int64_t rows) const;
  bool would_map(int64_t rows) const;
  // Unless they are null, the rows that follow are only checked, and the data set reads them from these.
  void leave_in(std::shared_ptr<MappedRows> rows) { mapped_ = std::move(rows); }

  // Says that the next rows belong to a sequence. Ids count up from 0. Without any such call, all rows form one.
  void extend_sequence(uint32_t id, uint32_t rows) { extend(stretches_, {id, rows}); }

  // Delivers the rows so far if they fill a block. It is called only when more will follow.
  void make_room();
  void finish();

 private:
  void prepare_field(size_t field, const Locator& locate);
  bool knows_coding(size_t field);
  void take_stock();
  void resolve_labels();
  void split_and_scale(Dataset& data);
  void report_left_out();
  void report_empty_targets();
  void deliver(bool last);

  const DataRequest& request_;
  std::string file_;
  Delivery delivery_;
  Dataset common_;  // what all blocks share, and the warnings that are still to be delivered
  RowStore store_;
  bool streaming_;
  std::shared_ptr<MappedRows> mapped_;
  std::map<size_t, LabelledSlots> classes_;  // by the field that owns the labels
  std::vector<Stretch> stretches_;
  uint32_t sequences_begun_ = 0;
  int64_t rows_read_ = 0, rows_left_out_ = 0;
  std::vector<uint32_t> left_out_;  // since the last delivery
  std::vector<bool> has_a_value_;   // by field, for targets
  std::vector<int64_t> gaps_;       // by field: the empty cells that left rows out
};

}  // namespace netc::reading
