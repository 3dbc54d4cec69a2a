// Gathers the cells that a reader finds, in any order, and turns them into a data set.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/data/binding.hpp"
#include "runtime/data/dataset.hpp"
#include "runtime/data/labels.hpp"
#include "runtime/data/sequences.hpp"

namespace netc {

// A slot is a cell's position in a row of the data set.
class Collector {
 public:
  Collector(const DataRequest& request, std::string file, Binding binding, const Locator& locate);

  const RowLayout& layout() const { return data_.layout; }
  LabelSet* labels_of(size_t field);  // null for a number
  void warn(std::string message) { data_.report.warnings.push_back(std::move(message)); }

  void grow_to(int64_t rows);

  // Stores neighbouring slots of a row: numbers in the file's units, the serial numbers of labels, and NaN for no
  // value. Returns the position of the first that cannot be taken.
  std::optional<size_t> put(int64_t row, int64_t slot, std::span<const double> values);

  std::string why_refused(int64_t slot, double value) const;

  // Says that the next rows of the file belong to a sequence. Without any such call, they all form one.
  void extend_sequence(uint32_t id, uint32_t rows);

  Dataset finish();

 private:
  size_t owner_of_labels(size_t field) const { return request_.fields[field].labels_of.value_or(field); }
  void prepare_labels(size_t field, const Locator& locate);
  template <class Real>
  void drop_incomplete_rows();
  template <class Real>
  void resolve_labels();

  const DataRequest& request_;
  std::string file_;
  Dataset data_;
  // Until the end, a matrix with anything to scale holds doubles, so that nothing is rounded before it is shifted.
  Precision held_;
  std::vector<uint32_t> field_of_slot_;
  std::map<size_t, LabelSet> labels_;  // by the field that owns them
  std::vector<Stretch> stretches_;
  std::vector<bool> incomplete_;  // by row
  std::vector<int64_t> gaps_;     // by field: the empty cells that left rows out
};

}  // namespace netc
