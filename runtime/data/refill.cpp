#include "runtime/data/refill.hpp"

#include <algorithm>

#include "runtime/data/array_source.hpp"
#include "runtime/data/matrix.hpp"

namespace netc {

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
    if (run.count == width) return reading::copy_plain(cells, size, out);
    bool plain = true;
    for (int64_t row = 0; row < data.rows; ++row)
      plain &= reading::copy_plain(cells + row * run.count, run.count, out + row * width);
    return plain;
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
