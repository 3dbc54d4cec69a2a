#include "runtime/train/epochs.hpp"

namespace netc {

namespace {

constexpr int64_t stretch_bytes = 128 << 10, stretches_mixed = 256;

// It depends only on the size of the data, so that the order is the same wherever they are held.
int64_t stretch_of(const Dataset& data) {
  const int64_t bytes = data.rows * data.layout.width * bytes_of(data.precision);
  return bytes <= large_data_bytes ? 1 : divide_up(stretch_bytes * std::ssize(data.training), bytes);
}

// Shuffled rows beyond the cache are asked for this many items ahead: by whole batches, if the threads' shares are
// short. Too many bytes at once would only be waited for sooner.
int64_t lead_of(const Dataset& data, int64_t batch) {
  constexpr int64_t cached_bytes = 1 << 20, most_bytes = 16 << 10, least_lead = 8, most_lead = 256, tile = 64;
  const int64_t row = data.layout.width * bytes_of(data.precision);
  if (!data.sequences.empty() || data.rows * row <= cached_bytes || std::min(batch, tile) * row > most_bytes) return 0;
  return batch > most_lead ? tile : round_up(least_lead, batch);
}

}  // namespace

std::vector<uint32_t> repeated_items(const Dataset& data, const Settings& settings) {
  if (!settings.patterns) return {};
  require_memory(2.0 * sizeof(uint32_t) * static_cast<double>(*settings.patterns), "the order of the patterns");
  std::vector<uint32_t> items(*settings.patterns);
  for (size_t k = 0; k < items.size(); ++k) items[k] = data.training[k % data.training.size()];
  return items;
}

Epochs::Epochs(Setup& setup, const Settings& settings, std::span<const uint32_t> items, int64_t earlier,
               const CancelFlag* cancel)
    : settings_(settings),
      items_(items),
      earlier_(earlier),
      stretch_(stretch_of(setup.data)),
      lead_(std::min(lead_of(setup.data, settings.batch), std::ssize(items))),
      method_(make_method(setup, settings, std::ssize(items), cancel)) {}

Batch Epochs::patterns() {
  const int64_t epoch = earlier_ + place_.epoch;
  // The methods that compare one epoch's gradient or error with the next must see the same function in both.
  const bool draws_afresh = settings_.method <= MethodKind::Adam;
  const Random keys(settings_.seed, Random::Use::Noise, 1 + (draws_afresh ? epoch : earlier_));
  if (!settings_.shuffle || settings_.batch >= std::ssize(items_)) return {items_, keys};
  // Each order depends only on its epoch, so a checkpoint need not hold it.
  if (std::exchange(shuffled_for_, epoch) != epoch)
    shuffle({settings_.seed, Random::Use::Order, static_cast<uint64_t>(epoch)});
  return {shuffled_, keys, {}, lead_ > 0 ? std::span(shuffled_).subspan(lead_) : std::span<uint32_t>()};
}

// Large data are read a few stretches at a time, which a disk can keep up with, and the rows of those are mixed.
void Epochs::shuffle(Random random) {
  if (shuffled_.empty())
    require_memory(sizeof(uint32_t) * static_cast<double>(items_.size()), "the order of the patterns");
  shuffled_.assign(items_.begin(), items_.end());
  if (stretch_ == 1) return random.shuffle(shuffled_);
  std::vector<uint32_t> stretches(divide_up(std::ssize(items_), stretch_));
  std::iota(stretches.begin(), stretches.end(), 0);
  random.shuffle(stretches);
  const Batch all = {items_, random};
  for (auto next = shuffled_.begin(); const uint32_t k : stretches)
    next = std::ranges::copy(all.part(k * stretch_, stretch_).items, next).out;
  // Pools of one size, so that no epoch ends on a small one.
  const size_t pool = divide_up(std::ssize(items_), divide_up(std::ssize(stretches), stretches_mixed));
  for (size_t first = 0; first < items_.size(); first += pool)
    random.shuffle(std::span(shuffled_).subspan(first, std::min(pool, items_.size() - first)));
}

std::optional<double> Epochs::advance(int64_t updates) {
  const FlushDenormals flush;
  method_->advance(patterns(), place_, updates);
  if (place_.item < std::ssize(items_)) return std::nullopt;
  const Place end = std::exchange(place_, {place_.epoch + 1});
  return end.error / static_cast<double>(end.patterns);
}

void Epochs::transfer(Archive& archive) {
  archive(place_);
  Archive::require(place_.item >= 0 && place_.item < std::ssize(items_) && place_.step >= 0 &&
                   place_.step <= std::numeric_limits<uint32_t>::max());
  method_->transfer(archive);
}

}  // namespace netc
