#include "runtime/data/collector.hpp"

#include <algorithm>

#include "runtime/data/scaling.hpp"
#include "runtime/data/spelling.hpp"
#include "runtime/data/split.hpp"

namespace netc::reading {
namespace {

constexpr int64_t block_rows = 4096, block_cells = 1 << 20;  // a block is full at either

RowLayout layout_of(std::span<const Field> fields, const Binding& binding) {
  std::vector<bool> present(fields.size());
  for (size_t f = 0; f < fields.size(); ++f) present[f] = !binding.columns[f].empty();
  return {fields, present};
}

// The labels that are fixed before the data are read.
Coding known_labels(const Field& field, const Coding& saved) {
  Coding known = {.numbered = saved.numbered && field.labels.empty(),
                  .labels = field.labels.empty() ? saved.labels : field.labels};
  if (std::ssize(known.labels) > field.classes) {
    fail("error: the saved model has {} labels for `{}`, which is declared with {}", known.labels.size(), field.name,
         field.classes);
  }
  return known;
}

}  // namespace

Collector::Collector(const DataRequest& request, const Columns& columns, Binding& binding, const Locator& locate,
                     Delivery delivery)
    : request_(request),
      file_(columns.file),
      delivery_(delivery),
      common_{.layout = layout_of(request.fields, binding),
              .precision = request.precision,
              .codings = std::move(binding.codings),
              .report = std::move(binding.report)},
      store_(request, common_.layout, file_),
      has_a_value_(request.fields.size()),
      gaps_(request.fields.size()) {
  // Where a sequence ends is known only at the end of the file.
  const bool extends_several =
      request.recurrent && request.extra_steps > 0 && (binding.sequence_column || columns.has_sequence_axis);
  streaming_ = delivery.in_blocks && !request.training && request.validation <= 0 && !extends_several;
  for (size_t f = 0; f < request.fields.size(); ++f) {
    prepare_field(f, locate);
    streaming_ = streaming_ && (!layout().offsets[f] || knows_coding(f));
  }
}

void Collector::prepare_field(size_t f, const Locator& locate) {
  const Field& field = request_.fields[f];
  const std::optional<int64_t> offset = layout().offsets[f];
  if (offset && request_.recurrent && request_.extra_steps > 0 && !may_be_empty(field)) {
    fail("error: extra steps have only empty cells, but `{}` needs a value at every step\n  hint: {}", field.name,
         field.is_target ? "its target passes through `prev`"
                         : "give it one with `else`, such as the model's own forecast");
  }
  if (field.classes == 0) return;
  if (field.classes > 1 << 24 && request_.precision == Precision::F32) {
    fail("error: `{}` has more classes than f32 can number; use `precision = f64`", field.name);
  }
  if (const Coding& saved = common_.codings[f]; !field.labels_of) {
    if (!field.labels.empty() && !saved.labels.empty() && saved.labels != field.labels) {
      warn(fmt::format("`{}` declares other labels than the weights were trained with", field.name));
    }
    classes_.try_emplace(f, field, known_labels(field, saved), locate);
  }
  for (int64_t i = 0, cells = offset ? size_of(field.shape) : 0; i < cells; ++i)
    class_of(f)->slots.push_back(*offset + i);
}

bool Collector::knows_coding(size_t f) {
  if (const LabelledSlots* labelled = class_of(f)) return labelled->labels.is_fixed();
  return !request_.fields[f].scaled || !common_.codings[f].mean.empty();
}

Collector::LabelledSlots* Collector::class_of(size_t f) {
  const Field& field = request_.fields[f];
  return field.classes > 0 ? &classes_.at(field.labels_of.value_or(f)) : nullptr;
}

double Collector::matrix_bytes(int64_t rows) const {
  return static_cast<double>(rows) * static_cast<double>(layout().width * bytes_of(store_.held()));
}

bool Collector::would_map(int64_t rows) const {
  return !streaming_ && request_.extra_steps == 0 && matrix_bytes(rows) > request_.most_copied_bytes;
}

// Notes what must be known of the store's rows after they have gone.
void Collector::take_stock() {
  const int64_t first = mapped_ ? rows_read_ : 0;
  rows_read_ += store_.rows();
  for (const uint32_t row : store_.drop_incomplete(gaps_)) left_out_.push_back(first + row), ++rows_left_out_;
  for (size_t f = 0; f < has_a_value_.size(); ++f)
    has_a_value_[f] = has_a_value_[f] || (request_.fields[f].is_target && store_.has_a_value(f));
  for (auto& entry : classes_)
    store_.for_each_value(entry.second.slots, [&](auto serial) { entry.second.labels.use(serial); });
  if (mapped_) store_.resize(0);
}

void Collector::resolve_labels() {
  for (auto& [owner, each] : classes_) {
    const std::vector<double>& indices = each.labels.resolve();
    store_.for_each_value(each.slots, [&](auto& cell) { cell = indices[static_cast<size_t>(cell)]; });
    if (!mapped_) continue;
    for (MappedRows::Run& run : mapped_->runs) {
      if (std::ranges::binary_search(each.slots, run.slot)) run.labels = each.labels.indices_of_numbers();
    }
  }
}

void Collector::report_left_out() {
  std::vector<std::string> causes;
  for (size_t f = 0; f < gaps_.size(); ++f) {
    if (gaps_[f] > 0) causes.push_back(fmt::format("{} in `{}`", gaps_[f], request_.fields[f].name));
  }
  const std::string message = fmt::format("{}: left out {} of {} for lack of an input (empty cells: {})", file_,
                                          rows_left_out_, counted(rows_read_, "row"), fmt::join(causes, ", "));
  if (rows_left_out_ == rows_read_ && request_.training)
    fail("{}\n  hint: `else` gives an empty cell a value", message);
  warn(message);
}

void Collector::report_empty_targets() {
  for (size_t f = 0; f < request_.fields.size(); ++f) {
    if (!request_.fields[f].is_target || request_.needs[f] != Need::Needed || has_a_value_[f]) continue;
    warn(fmt::format("{}: the target of `{}` has no value in any row ({}), so it adds no error", file_,
                     request_.fields[f].name, common_.report.sources[f]));
  }
}

void Collector::deliver(bool last) {
  take_stock();
  if (rows_read_ == 0) fail("{}: there are no rows of data", file_);
  if (last && rows_left_out_ > 0) report_left_out();
  if (rows_read_ > rows_left_out_ && !streaming_) report_empty_targets();
  resolve_labels();

  Dataset data = last ? std::move(common_)
                      : Dataset{.layout = layout(),
                                .precision = request_.precision,
                                .codings = common_.codings,
                                .report = {common_.report.sources, std::exchange(common_.report.warnings, {})}};
  for (size_t f = 0; f < request_.fields.size(); ++f) {
    if (const LabelledSlots* labelled = class_of(f)) labelled->labels.copy_labels_to(data.codings[f]);
  }
  data.left_out = std::exchange(left_out_, {});
  data.rows = mapped_ ? rows_read_ - rows_left_out_ : store_.rows();
  data.mapped = mapped_;
  data.matrix = store_.release();
  if (request_.recurrent) {
    if (stretches_.empty()) extend_sequence(0, data.rows);
    arrange_sequences(std::exchange(stretches_, {}), last ? request_.extra_steps : 0, store_.held(), file_, data);
    for (Sequence& sequence : data.sequences) {
      sequence.continued = sequence.id < sequences_begun_;
      sequences_begun_ += !sequence.continued;
    }
  }
  split_and_scale(data);
  delivery_.take(data);
}

void Collector::split_and_scale(Dataset& data) {
  const int64_t width = data.layout.width;
  if (mapped_) {
    mapped_->follow(data);
    std::vector<double> cells(width);
    const auto row_at = [&](int64_t row) { return mapped_->read_unscaled(row, cells.data()), cells.data(); };
    split_rows(request_, file_, data, [&](int64_t row, int64_t slot) { return mapped_->read_unscaled(row, slot); });
    mapped_->set_scaling(find_scaling(request_.fields, file_, data, row_at));
    data.matrix = {};
    return;
  }
  split_rows(request_, file_, data, [&](int64_t row, int64_t slot) {
    return with_real(store_.held(),
                     [&]<class Real>(Real) -> double { return data.matrix.as<Real>()[row * width + slot]; });
  });
  if (std::ranges::any_of(request_.fields, &Field::scaled) && store_.held() == Precision::F64) {
    const auto row_at = [&](int64_t row) { return data.matrix.as<double>() + row * width; };
    scale_and_round(request_.fields, file_, find_scaling(request_.fields, file_, data, row_at), data);
  }
  data.matrix.resize(data.rows * width * bytes_of(data.precision), file_);
}

void Collector::make_room() {
  if (keeps_rows() || (store_.rows() < block_rows && store_.rows() * layout().width < block_cells)) return;
  mapped_ ? take_stock() : deliver(false);
}

void Collector::finish() { deliver(true); }

}  // namespace netc::reading
