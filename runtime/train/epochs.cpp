#include "runtime/train/epochs.hpp"

namespace netc {

std::vector<uint32_t> epoch_items(const Dataset& data, const Settings& settings) {
  if (!settings.patterns) return data.training;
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
      method_(make_method(setup, settings, std::ssize(items), cancel)) {}

Batch Epochs::patterns() {
  const int64_t epoch = earlier_ + place_.epoch;
  // The methods that compare one epoch's gradient or error with the next must see the same function in both.
  const bool draws_afresh = settings_.method <= MethodKind::Adam;
  const Random keys(settings_.seed, Random::Use::Noise, 1 + (draws_afresh ? epoch : earlier_));
  if (!settings_.shuffle || settings_.batch >= std::ssize(items_)) return {items_, keys};
  // Each order depends only on its epoch, so a checkpoint need not hold it.
  if (std::exchange(shuffled_for_, epoch) != epoch) {
    shuffled_.assign(items_.begin(), items_.end());
    Random(settings_.seed, Random::Use::Order, epoch).shuffle(shuffled_);
  }
  return {shuffled_, keys};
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
