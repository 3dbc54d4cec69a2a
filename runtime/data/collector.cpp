#include "runtime/data/collector.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/data/matrix.hpp"
#include "runtime/data/scaling.hpp"
#include "runtime/data/spelling.hpp"
#include "runtime/data/split.hpp"

namespace netc {
namespace {

// Says whether every value is finite as a float. It has no branch, so it is vectorised.
template <class Real>
bool copy_plain(std::span<const double> values, Real* out) {
  int unusual = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    out[i] = static_cast<Real>(values[i]);
    unusual |= !(std::abs(static_cast<float>(values[i])) <= std::numeric_limits<float>::max());
  }
  return unusual == 0;
}

bool may_be_empty(const Field& field) { return field.is_target ? !field.gapless : field.has_else; }

}  // namespace

Collector::Collector(const DataRequest& request, std::string file, Binding binding, const Locator& locate)
    : request_(request), file_(std::move(file)), held_(request.precision), gaps_(request.fields.size()) {
  data_.precision = request.precision;
  data_.codings = std::move(binding.codings);
  data_.report = std::move(binding.report);
  std::vector<bool> present;
  for (size_t f = 0; f < request.fields.size(); ++f) {
    const Field& field = request.fields[f];
    present.push_back(!binding.columns[f].empty());
    if (field.classes > 0) prepare_labels(f, locate);
    if (!present[f]) continue;
    if (field.scaled) held_ = Precision::F64;
    if (request.recurrent && request.extra_steps > 0 && !may_be_empty(field)) {
      fail("extra steps have only empty cells, but `{}` needs a value at every step\n  hint: {}", field.name,
           field.is_target ? "its target passes through `prev`"
                           : "give it one with `else`, such as the model's own forecast");
    }
    require_memory(4.0 * size_of(field.shape), file_);
    field_of_slot_.insert(field_of_slot_.end(), size_of(field.shape), f);
  }
  data_.layout = RowLayout(request.fields, present);
}

void Collector::prepare_labels(size_t f, const Locator& locate) {
  const Field& field = request_.fields[f];
  if (field.labels_of) return;
  if (field.classes > 1 << 24 && request_.precision == Precision::F32) {
    fail("`{}` has more classes than f32 can number; use `precision = f64`", field.name);
  }
  Coding known = data_.codings[f];
  if (!field.labels.empty()) {
    if (!known.labels.empty() && known.labels != field.labels) {
      warn(fmt::format("`{}` declares other labels than the weights were trained with", field.name));
    }
    known = {.labels = field.labels};
  }
  if (std::ssize(known.labels) > field.classes) {
    fail("the saved model has {} labels for `{}`, which is declared with {}", known.labels.size(), field.name,
         field.classes);
  }
  labels_.try_emplace(f, field, known, locate);
}

LabelSet* Collector::labels_of(size_t field) {
  return request_.fields[field].classes > 0 ? &labels_.at(owner_of_labels(field)) : nullptr;
}

void Collector::grow_to(int64_t rows) {
  check_row_count(rows, file_);
  data_.rows = rows;
  const double bytes = 1.0 * bytes_of(held_) * layout().width * rows;
  const size_t held = data_.matrix.size();
  if (bytes <= held && held > 0) return;
  require_memory(bytes - held, file_);
  // Pages cost nothing until they are written, but the spare ones must pass the check of memory too.
  data_.matrix.resize(std::max<size_t>(bytes, held + std::min<size_t>(held, 64 << 20)), file_);
}

std::optional<size_t> Collector::put(int64_t row, int64_t slot, std::span<const double> values) {
  const int64_t start = row * layout().width + slot;
  if (with_real(held_, [&]<class Real>(Real) { return copy_plain(values, data_.matrix.as<Real>() + start); })) {
    return std::nullopt;
  }
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t f = field_of_slot_[slot + i];
    const Field& field = request_.fields[f];
    const bool rounded = request_.precision == Precision::F32 && !field.scaled;
    if (std::isinf(rounded ? static_cast<float>(values[i]) : values[i])) return i;
    if (!std::isnan(values[i]) || may_be_empty(field)) continue;
    if (request_.recurrent || field.is_target) return i;
    incomplete_.resize(data_.rows);
    incomplete_[row] = true;
    ++gaps_[f];
  }
  return std::nullopt;
}

std::string Collector::why_refused(int64_t slot, double value) const {
  if (std::isinf(value)) return "is not a finite number";
  if (!std::isnan(value)) return "is too large for f32; use `scaled` or `precision = f64`";
  const Field& field = request_.fields[field_of_slot_[slot]];
  if (field.is_target)
    return fmt::format("is no value, but `target({})` passes through `prev`, so it needs one", field.name);
  return fmt::format(
      "is no value, and a step of a sequence cannot be left out\n  hint: give `{}` a value for empty cells, as in "
      "`else 0`",
      field.name);
}

void Collector::extend_sequence(uint32_t id, uint32_t rows) {
  if (stretches_.empty() || stretches_.back().id != id) stretches_.push_back({id, 0});
  stretches_.back().rows += rows;
}

template <class Real>
void Collector::drop_incomplete_rows() {
  if (incomplete_.empty()) return;
  incomplete_.resize(data_.rows);
  Real* cells = data_.matrix.as<Real>();
  const int64_t width = layout().width;
  data_.rows = 0;
  for (int64_t row = 0; row < std::ssize(incomplete_); ++row) {
    if (incomplete_[row]) {
      data_.left_out.push_back(row);
    } else if (const int64_t kept = data_.rows++; kept < row) {
      std::copy_n(cells + row * width, width, cells + kept * width);
    }
  }
  std::vector<std::string> causes;
  for (size_t f = 0; f < gaps_.size(); ++f) {
    if (gaps_[f] > 0) causes.push_back(fmt::format("{} in `{}`", gaps_[f], request_.fields[f].name));
  }
  const std::string message =
      fmt::format("{}: left out {} of {} for lack of an input (empty cells: {})", file_, data_.left_out.size(),
                  counted(incomplete_.size(), "row"), fmt::join(causes, ", "));
  if (data_.rows == 0 && request_.training) fail("{}\n  hint: `else` gives an empty cell a value", message);
  warn(message);
}

template <class Real>
void Collector::resolve_labels() {
  for (auto& [owner, labels] : labels_) {
    std::vector<int64_t> slots;
    for (int64_t slot = 0; slot < layout().width; ++slot) {
      if (owner_of_labels(field_of_slot_[slot]) == owner) slots.push_back(slot);
    }
    const auto for_each_label = [&](auto visit) {
      for (int64_t row = 0; row < data_.rows; ++row) {
        for (const int64_t slot : slots) {
          if (Real& cell = data_.matrix.as<Real>()[row * layout().width + slot]; !std::isnan(cell)) visit(cell);
        }
      }
    };
    for_each_label([&set = labels](Real serial) { set.use(serial); });
    const std::vector<double> indices = labels.resolve();
    for_each_label([&](Real& cell) { cell = indices[static_cast<size_t>(cell)]; });
  }
  for (size_t f = 0; f < request_.fields.size(); ++f) {
    if (const LabelSet* labels = labels_of(f)) labels->copy_labels_to(data_.codings[f]);
  }
}

Dataset Collector::finish() {
  if (data_.rows == 0) fail("{}: there are no rows of data", file_);
  with_real(held_, [&]<class Real>(Real) {
    drop_incomplete_rows<Real>();
    resolve_labels<Real>();
  });
  if (request_.recurrent) {
    if (stretches_.empty()) extend_sequence(0, data_.rows);
    arrange_sequences(stretches_, request_.extra_steps, held_, file_, data_);
  }
  split_rows(request_, file_, data_, [&](int64_t row, int64_t slot) {
    const int64_t cell = row * layout().width + slot;
    return held_ == Precision::F64 ? data_.matrix.as<double>()[cell] : data_.matrix.as<float>()[cell];
  });
  if (held_ == Precision::F64) scale_and_round(request_.fields, file_, data_);
  data_.matrix.resize(data_.rows * layout().width * bytes_of(data_.precision), file_);
  return std::move(data_);
}

}  // namespace netc
