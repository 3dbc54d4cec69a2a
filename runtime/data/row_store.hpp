// A growing matrix of rows in the file's units, which refuses the values that a model cannot take.
#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/data/matrix.hpp"

namespace netc::reading {

inline bool may_be_empty(const Field& field) { return field.is_target ? !field.gapless : field.has_else; }

// A slot is a cell's position in a row.
class RowStore {
 public:
  // A rectangle of cells.
  struct Patch {
    int64_t row, rows, slot, slots;
  };

  RowStore(const DataRequest& request, const RowLayout& layout, std::string file);

  // Doubles if anything is scaled, so that nothing is rounded before it is shifted.
  Precision held() const { return held_; }
  int64_t rows() const { return rows_; }

  void reserve(double rows);
  void resize(int64_t rows) {
    if (rows > capacity_) grow(rows);
    rows_ = rows;
  }

  // Stores numbers, the serial numbers of labels, and NaN for no value, from rows that lie `stride` apart. Returns the
  // position in `values` of the first that cannot be taken.
  std::optional<int64_t> put(Patch patch, const double* values, int64_t stride);
  std::string why_refused(int64_t slot, double value) const;

  void append(const RowStore& more);

  // Visits the cells that are not empty.
  template <class Visit>
  void for_each_value(std::span<const int64_t> slots, Visit visit) {
    with_real(held_, [&]<class Real>(Real) {
      for (int64_t row = 0; row < rows_ && !slots.empty(); ++row) {
        for (const int64_t slot : slots) {
          if (Real& cell = cells_.as<Real>()[row * width_ + slot]; !std::isnan(cell)) visit(cell);
        }
      }
    });
  }

  bool has_a_value(size_t field) const;

  // Removes and returns the rows that lack an input, and adds their empty cells to `gaps`, by field.
  std::vector<uint32_t> drop_incomplete(std::vector<int64_t>& gaps);

  // Leaves the store empty.
  Pages release();

 private:
  const Field& field_at(int64_t slot) const { return request_.fields[field_of_slot_[slot]]; }
  int64_t row_bytes() const { return width_ * bytes_of(held_); }
  void grow(int64_t rows);
  bool accept(int64_t slot, double value);

  const DataRequest& request_;
  std::string file_;
  Precision held_;
  int64_t width_, rows_ = 0, capacity_ = 0;
  std::vector<uint32_t> field_of_slot_;
  Pages cells_;
  bool has_incomplete_ = false;
};

}  // namespace netc::reading
