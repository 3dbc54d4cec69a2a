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
  // value. Returns the position of the first that is infinite or too large for the precision.
  std::optional<size_t> put(int64_t row, int64_t slot, std::span<const double> values);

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
  bool holds_doubles_;
  std::vector<uint32_t> field_of_slot_;
  std::map<size_t, LabelSet> labels_;  // by the field that owns them
  std::vector<bool> incomplete_;       // by row
  std::vector<int64_t> gaps_;          // by field: the empty cells that left rows out
};

// Why Collector::put refused a value.
std::string_view why_refused(double value);

}  // namespace netc
