#include "runtime/data/row_store.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace netc::reading {

RowStore::RowStore(const DataRequest& request, const RowLayout& layout, std::string file)
    : request_(request), file_(std::move(file)), held_(request.precision), width_(layout.width) {
  require_memory(4.0 * width_, file_);
  field_of_slot_.reserve(width_);
  for (size_t f = 0; f < request.fields.size(); ++f) {
    if (!layout.offsets[f]) continue;
    if (request.fields[f].scaled) held_ = Precision::F64;
    field_of_slot_.insert(field_of_slot_.end(), size_of(request.fields[f].shape), f);
  }
}

void RowStore::reserve(double rows) {
  check_row_count(rows, file_);
  if (rows <= capacity_) return;
  if (rows * row_bytes() > 0x1p60) require_memory(rows * row_bytes(), file_);
  capacity_ = rows;
  cells_.resize(capacity_ * row_bytes(), file_);
}

void RowStore::grow(int64_t rows) {
  // Pages cost nothing until they are written, but the spare ones must pass the check of memory too.
  const int64_t spare = std::min(capacity_, (int64_t{64} << 20) / std::max<int64_t>(row_bytes(), 1));
  reserve(std::max(rows, std::min<int64_t>(capacity_ + spare, std::numeric_limits<uint32_t>::max())));
}

std::optional<int64_t> RowStore::put(Patch patch, const double* values, int64_t stride) {
  return with_real(held_, [&]<class Real>(Real) -> std::optional<int64_t> {
    Real* out = cells_.as<Real>() + patch.row * width_ + patch.slot;
    if (patch.slots == width_ && stride == width_ && copy_plain(values, patch.rows * width_, out)) return std::nullopt;
    for (int64_t row = 0; row < patch.rows; ++row) {
      if (copy_plain(values + row * stride, patch.slots, out + row * width_)) continue;
      for (int64_t i = 0; i < patch.slots; ++i) {
        if (!accept(patch.slot + i, values[row * stride + i])) return row * stride + i;
      }
    }
    return std::nullopt;
  });
}

bool RowStore::accept(int64_t slot, double value) {
  if (std::isfinite(static_cast<float>(value))) return true;
  const Field& field = field_at(slot);
  if (!std::isnan(value)) return std::isfinite(value) && (field.scaled || request_.precision == Precision::F64);
  if (may_be_empty(field)) return true;
  has_incomplete_ = true;
  return !request_.recurrent && !field.is_target;
}

std::string RowStore::why_refused(int64_t slot, double value) const {
  if (std::isinf(value)) return "is not a finite number";
  if (!std::isnan(value)) return "is too large for f32; use `scaled` or `precision = f64`";
  const Field& field = field_at(slot);
  if (field.is_target) {
    return fmt::format("is no value, but `target({})` passes through `prev`, so it needs one", field.name);
  }
  return fmt::format(
      "is no value, and a step of a sequence cannot be left out\n  hint: give `{}` a value for empty cells, as in "
      "`else 0`",
      field.name);
}

void RowStore::append(const RowStore& more) {
  if (more.rows_ == 0) return;
  const int64_t start = rows_ * row_bytes();
  resize(rows_ + more.rows_);
  std::memcpy(cells_.as<char>() + start, more.cells_.data(), more.rows_ * row_bytes());
  has_incomplete_ = has_incomplete_ || more.has_incomplete_;
}

bool RowStore::has_a_value(size_t field) const {
  const auto slots = std::ranges::equal_range(field_of_slot_, field);
  return with_real(held_, [&]<class Real>(Real) {
    for (int64_t row = 0; row < rows_ && !slots.empty(); ++row) {
      const Real* cells = cells_.as<Real>() + row * width_ + (slots.begin() - field_of_slot_.begin());
      if (std::any_of(cells, cells + slots.size(), [](Real cell) { return !std::isnan(cell); })) return true;
    }
    return false;
  });
}

std::vector<uint32_t> RowStore::drop_incomplete(std::vector<int64_t>& gaps) {
  std::vector<uint32_t> dropped;
  if (!std::exchange(has_incomplete_, false)) return dropped;
  with_real(held_, [&]<class Real>(Real) {
    for (int64_t row = 0; row < rows_; ++row) {
      Real* cells = cells_.as<Real>() + row * width_;
      bool complete = true;
      for (int64_t slot = 0; slot < width_; ++slot) {
        if (!std::isnan(cells[slot]) || may_be_empty(field_at(slot))) continue;
        ++gaps[field_of_slot_[slot]];
        complete = false;
      }
      if (!complete) dropped.push_back(row);
      if (complete && !dropped.empty()) std::copy_n(cells, width_, cells - std::ssize(dropped) * width_);
    }
  });
  rows_ -= std::ssize(dropped);
  return dropped;
}

Pages RowStore::release() {
  rows_ = capacity_ = 0;
  return std::move(cells_);
}

}  // namespace netc::reading
