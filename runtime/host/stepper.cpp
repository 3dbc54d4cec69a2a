#include "runtime/host/stepper.hpp"

#include <bit>

namespace netc {
namespace {

// In pieces of a fixed length, which the compiler turns into vectors. A block has room for one after its end.
template <class Real>
bool all_finite(const Real* elements, int64_t count) {
  std::array<Real, 16 / sizeof(Real)> zeros = {};
  for (int64_t first = 0; first < count; first += std::ssize(zeros)) {
    for (size_t k = 0; k < zeros.size(); ++k) zeros[k] += elements[first + k] * 0;
  }
  return zeros == decltype(zeros){};
}

bool has_finite_weights(const Setup& setup) {
  const void* weights = setup.parameters.at(setup.layout.weights_offset);
  return setup.data.precision == Precision::F32
             ? all_finite(static_cast<const float*>(weights), setup.layout.weights_size)
             : all_finite(static_cast<const double*>(weights), setup.layout.weights_size);
}

}  // namespace

Stepper::Stepper(std::unique_ptr<Setup> setup, Settings settings, bool carry)
    : setup_(std::move(setup)),
      settings_(std::move(settings)),
      carry_(carry),
      before_(setup_->data.precision, setup_->layout.size, "the weights") {
  if (!settings_.follows_rule())
    throw OverrideError(fmt::format("a single step takes gd, adam or rprop, and not {}", name_of(settings_.method)));
  if (carry && !setup_->context.network.recurrent)
    throw OverrideError("`carry` is for recurrent models, and this one has no `prev`");
  settings_.batch = Settings::all;
  settings_.cosine = false;
  // Windows hand on the state, and this one ends with the data.
  settings_.window = carry ? std::numeric_limits<uint32_t>::max() : Settings::all;
}

bool Stepper::takes(const Dataset& data) const {
  return data.layout == setup_->data.layout && (!carry_ || data.sequences.size() == setup_->data.sequences.size());
}

// The method's code reads the setup's data where they lie, so more room means a new method with the same memory.
void Stepper::make_room(const Dataset& data) {
  Dataset& room = setup_->data;
  const auto items = std::ssize(data.training);
  if (items <= items_ && data.rows <= room.rows) return;
  const auto ample = [](int64_t count) { return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(count))); };
  Archive memory;
  if (method_) method_->transfer(memory);
  const std::string remembered = memory.take();
  method_.reset();

  items_ = std::max(items_, carry_ ? items : ample(items));
  room.rows = std::max(room.rows, ample(data.rows));
  room.matrix.resize(room.rows * room.layout.width * bytes_of(room.precision), "the batch");
  if (!data.sequences.empty()) {
    room.sequences = data.sequences;
    room.sequences.resize(items_, data.sequences.back());
  }
  method_ = make_method(*setup_, settings_, items_);
  if (Archive reader(remembered); !remembered.empty()) method_->transfer(reader);
}

double Stepper::step(const Dataset& data, double rate) {
  make_room(data);
  Dataset& room = setup_->data;
  std::memcpy(room.matrix.data(), data.matrix.data(), data.rows * data.layout.width * bytes_of(data.precision));
  std::ranges::copy(data.sequences, room.sequences.begin());
  for (Sequence& sequence : room.sequences) sequence.continued = carry_ && steps_ > 0;

  before_.copy_from(setup_->parameters);
  method_->set_rate(rate);
  const Batch batch = {data.training, {settings_.seed, Random::Use::Noise, static_cast<uint64_t>(++steps_)}};
  const FlushDenormals flush;
  const double error = method_->epoch(batch);
  if (!std::isfinite(error) || !has_finite_weights(*setup_)) {
    setup_->parameters.copy_from(before_);
    fail("error: {} not finite on these data, so no step was taken",
         std::isfinite(error) ? "the new weights are" : "the error is");
  }
  return error / static_cast<double>(patterns_in(data, batch));
}

}  // namespace netc
