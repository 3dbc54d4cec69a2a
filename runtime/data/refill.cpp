#include "runtime/data/refill.hpp"

#include <algorithm>
#include <array>

#include "runtime/data/array_source.hpp"
#include "runtime/data/matrix.hpp"

namespace netc {
namespace {

// Like copy_plain(), but into rows that are `width` apart.
template <class Given, class Real>
bool copy_into_rows(const Given* cells, int64_t rows, int64_t count, Real* out, int64_t width) {
  constexpr int64_t piece = 4, long_row = 32;
  int unusual = 0;
  if (count >= long_row) {
    for (int64_t row = 0; row < rows; ++row)
      unusual |= !reading::copy_plain(cells + row * count, count, out + row * width);
    return unusual == 0;
  }
  // A loop for each short row would spend most of its time on starting.
  int64_t first = 0;
  for (; first + piece <= count; first += piece) {
    for (int64_t row = 0; row < rows; ++row) {
      std::array<Real, piece> values;
      std::copy_n(cells + row * count + first, piece, values.begin());
      std::ranges::copy(values, out + row * width + first);
    }
  }
  for (; first < count; ++first) {
    for (int64_t row = 0; row < rows; ++row) out[row * width + first] = static_cast<Real>(cells[row * count + first]);
  }
  for (int64_t k = 0; k < rows * count; ++k) unusual |= !reading::is_plain(cells[k]);
  return unusual == 0;
}

}  // namespace

std::optional<Refill> Refill::of(const Dataset& data, std::span<const Field> fields, std::vector<ArrayView> arrays) {
  if (data.arrays_read.empty() || data.mapped || !data.left_out.empty() || !data.report.warnings.empty()) return {};
  Refill refill;
  const Field plain;  // like those of vectors, which come last
  for (int64_t f = 0, slot = 0; f < std::ssize(data.arrays_read); ++f) {
    const Field& field = f < std::ssize(fields) ? fields[f] : plain;
    const Coding& coding = data.codings[f];
    for (int64_t cell = 0; const int64_t k : data.arrays_read[f]) {
      if (arrays[k].kind == ElementKind::Label || (field.classes > 0 && !coding.numbered)) return {};
      const int64_t count = size_of(arrays[k].shape) / data.rows;
      Run& run = refill.runs_.emplace_back(Run{k, std::exchange(slot, slot + count), count, field.classes});
      if (!field.scaled) continue;
      run.mean.assign(coding.mean.begin() + cell, coding.mean.begin() + cell + count);
      run.deviation.assign(coding.deviation.begin() + cell, coding.deviation.begin() + cell + count);
      cell += count;
    }
  }
  refill.forms_ = std::move(arrays);
  return refill;
}

bool Refill::fits(std::span<const ArrayView> arrays) const {
  const auto form = [](const ArrayView& view) { return std::tie(view.shape, view.name, view.kind, view.element_size); };
  return std::ranges::equal(arrays, forms_, {}, form, form);
}

template <class Real>
bool Refill::fill(const Run& run, const ArrayView& array, Dataset& data) {
  const int64_t width = data.layout.width, size = data.rows * run.count;
  const auto copy = [&](const auto* cells) {
    Real* out = data.matrix.as<Real>() + run.slot;
    return run.count == width ? reading::copy_plain(cells, size, out)
                              : copy_into_rows(cells, data.rows, run.count, out, width);
  };
  if (run.classes == 0 && run.mean.empty()) {
    if (const auto* cells = reading::packed_as<float>(array)) return copy(cells);
    if (const auto* cells = reading::packed_as<double>(array)) return copy(cells);
  }

  decoded_.resize(size);
  reading::ViewSource(array, 1).read(decoded_);
  for (int64_t first = 0; first < size && !run.mean.empty(); first += run.count) {
    for (int64_t k = 0; k < run.count; ++k)
      decoded_[first + k] = (decoded_[first + k] - run.mean[k]) / run.deviation[k];
  }
  const auto is_index = [&](double cell) {
    return !std::signbit(cell) && cell < static_cast<double>(run.classes) && cell == std::floor(cell);
  };
  return (run.classes == 0 || std::ranges::all_of(decoded_, is_index)) && copy(decoded_.data());
}

bool Refill::run(std::span<const ArrayView> arrays, Dataset& data) {
  return std::ranges::all_of(runs_, [&](const Run& run) {
    return reading::with_real(data.precision,
                              [&]<class Real>(Real) { return fill<Real>(run, arrays[run.array], data); });
  });
}

}  // namespace netc
