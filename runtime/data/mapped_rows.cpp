#include "runtime/data/mapped_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "runtime/data/matrix.hpp"

namespace netc::reading {

void MappedRows::follow(const Dataset& data) {
  if (data.left_out.empty() && data.file_order.empty()) return;
  require_memory(4.0 * static_cast<double>(data.rows), "the order of the rows");
  patterns_.resize(data.rows);
  for_each_file_row(data, [&](int64_t pattern, std::optional<int64_t> row) {
    if (row) patterns_[*row] = pattern;
  });
}

void MappedRows::set_scaling(Scaling scaling) {
  scaling_ = std::move(scaling);
  for (Run& run : runs) {
    for (int64_t slot = run.slot; slot < run.slot + run.count; ++slot)
      run.scaled = run.scaled || scaling_.mean[slot] != 0 || scaling_.deviation[slot] != 1;
  }
}

void MappedRows::read_run(const Run& run, int64_t pattern, int64_t first, std::span<double> cells) {
  run.array->source.read_cells(pattern, run.cell + first, cells);
  if (!run.labels) return;
  for (double& cell : cells) {
    if (std::isnan(cell)) continue;
    const auto found = run.labels->find(cell);
    if (found == run.labels->end()) fail("error: the data changed while they were in use");
    cell = found->second;
  }
}

void MappedRows::read_unscaled(int64_t row, double* cells) const {
  for (const Run& run : runs) read_run(run, pattern_of(row), 0, {cells + run.slot, static_cast<size_t>(run.count)});
}

double MappedRows::read_unscaled(int64_t row, int64_t slot) const {
  const Run& run =
      *std::ranges::find_if(runs, [&](const Run& one) { return slot >= one.slot && slot < one.slot + one.count; });
  double cell = 0;
  read_run(run, pattern_of(row), slot - run.slot, {&cell, 1});
  return cell;
}

template <class Real>
void MappedRows::fetch_run(const Run& run, std::span<const uint32_t> rows, Real* cells) const {
  const ViewSource& source = run.array->source;
  const ArrayView& view = run.array->view;
  const bool as_they_lie = source.is_packed() && !run.labels && !run.scaled && view.kind == ElementKind::Real &&
                           view.element_size == sizeof(Real);
  std::array<double, 256> piece;
  for (cells += run.slot; const uint32_t row : rows) {
    if (as_they_lie) std::memcpy(cells, source.address_of(pattern_of(row), run.cell), run.count * sizeof(Real));
    for (int64_t first = 0; !as_they_lie && first < run.count; first += std::ssize(piece)) {
      const int64_t count = std::min<int64_t>(piece.size(), run.count - first), slot = run.slot + first;
      read_run(run, pattern_of(row), first, std::span(piece).first(count));
      for (int64_t k = 0; run.scaled && k < count; ++k)
        piece[k] = (piece[k] - scaling_.mean[slot + k]) / scaling_.deviation[slot + k];
      std::copy_n(piece.begin(), count, cells + first);
    }
    cells += scaling_.mean.size();
  }
}

void MappedRows::fetch(std::span<const uint32_t> rows, Precision precision, void* cells) const {
  with_real(precision, [&]<class Real>(Real) {
    for (const Run& run : runs) fetch_run(run, rows, static_cast<Real*>(cells));
  });
}

void MappedRows::prefetch(std::span<const uint32_t> rows) const {
  for (const Run& run : runs) {
    const auto& [view, source, file] = *run.array;
    const auto bytes = static_cast<int64_t>(view.element_size) * (source.is_packed() ? run.count : 1);
    for (const uint32_t row : rows) prefetch_bytes(source.address_of(pattern_of(row), run.cell), bytes);
  }
}

void MappedRows::require_unchanged() const {
  if (!runs.empty() && runs[0].array->file) runs[0].array->file->require_unchanged();
}

}  // namespace netc::reading
