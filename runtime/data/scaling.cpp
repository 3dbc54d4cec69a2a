#include "runtime/data/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/data/matrix.hpp"

namespace netc::reading {
namespace {

// Two passes over differences from the first value. A column of equal cells then has exactly that mean.
void learn_figures(const Dataset& data, const RowReader& row_at, int64_t offset, size_t size, Coding& coding) {
  const auto for_each_value = [&](auto visit) {
    for (const uint32_t item : data.training) {
      for (auto [row, end] = rows_of(data, item); row < end; ++row) {
        const double* values = row_at(row) + offset;
        for (size_t i = 0; i < size; ++i) {
          if (!std::isnan(values[i])) visit(i, values[i]);
        }
      }
    }
  };
  std::vector<double> counts(size), firsts(size), sums(size), squares(size);
  for_each_value([&](size_t i, double value) {
    if (counts[i]++ == 0) firsts[i] = value;
    sums[i] += value - firsts[i];
  });
  coding.mean.resize(size);
  for (size_t i = 0; i < size; ++i) coding.mean[i] = firsts[i] + sums[i] / std::max(counts[i], 1.0);
  for_each_value([&](size_t i, double value) { squares[i] += (value - coding.mean[i]) * (value - coding.mean[i]); });
  coding.deviation.resize(size);
  for (size_t i = 0; i < size; ++i) coding.deviation[i] = squares[i] == 0 ? 1 : std::sqrt(squares[i] / counts[i]);
}

// Returns the slot of the first value that overflows. A row is written no later in the matrix than it was read.
template <class Real>
std::optional<int64_t> convert(Dataset& data, const std::vector<double>& mean, const std::vector<double>& deviation) {
  const int64_t width = data.layout.width;
  std::vector<Real> converted(width);
  for (int64_t row = 0; row < data.rows && width > 0; ++row) {
    const double* values = data.matrix.as<double>() + row * width;
    int overflowed = 0;
    for (int64_t i = 0; i < width; ++i) {
      converted[i] = static_cast<Real>((values[i] - mean[i]) / deviation[i]);
      overflowed |= std::isinf(converted[i]);
    }
    if (overflowed) return std::ranges::find_if(converted, [](Real x) { return std::isinf(x); }) - converted.begin();
    std::memcpy(data.matrix.as<Real>() + row * width, converted.data(), width * sizeof(Real));
  }
  return std::nullopt;
}

}  // namespace

Scaling find_scaling(std::span<const Field> fields, const std::string& file, Dataset& data, const RowReader& row_at) {
  std::vector<double> mean(data.layout.width, 0), deviation(data.layout.width, 1);
  for (size_t f = 0; f < fields.size(); ++f) {
    const std::optional<int64_t> offset = data.layout.offsets[f];
    if (!offset || !fields[f].scaled) continue;
    Coding& coding = data.codings[f];
    const size_t size = size_of(fields[f].shape);
    if (coding.mean.empty()) learn_figures(data, row_at, *offset, size, coding);
    if (coding.mean.size() != size || coding.deviation.size() != size) {
      fail("error: the saved model scales `{}` with {} figures, but its shape is {}", fields[f].name,
           coding.mean.size(), to_string(fields[f].shape));
    }
    if (!std::ranges::all_of(coding.deviation, [](double x) { return std::isfinite(x); })) {
      fail("{}: the values of `{}` are too large to scale", file, fields[f].name);
    }
    std::ranges::copy(coding.mean, mean.begin() + *offset);
    std::ranges::copy(coding.deviation, deviation.begin() + *offset);
  }
  return {std::move(mean), std::move(deviation)};
}

void scale_and_round(std::span<const Field> fields, const std::string& file, const Scaling& scaling, Dataset& data) {
  const auto& [mean, deviation] = scaling;
  const std::optional<int64_t> overflow =
      data.precision == Precision::F32 ? convert<float>(data, mean, deviation) : convert<double>(data, mean, deviation);
  if (!overflow) return;
  size_t f = fields.size() - 1;
  while (data.layout.offsets[f].value_or(data.layout.width) > *overflow) --f;
  fail("{}: a value of `{}` lies so far from the training set's mean, {}, that it overflows when it is scaled", file,
       fields[f].name, mean[*overflow]);
}

}  // namespace netc::reading
