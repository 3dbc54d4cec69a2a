// A method's walk through the epochs of one train block: which patterns come when, and how far it has got.
#pragma once

#include "runtime/train/method.hpp"

namespace netc {

// The training rows or sequences, repeated to fill an epoch; none if `patterns` is not set.
std::vector<uint32_t> repeated_items(const Dataset& data, const Settings& settings);

class Epochs {
 public:
  // `earlier` counts the epochs of the blocks before, so that no two epochs of a run are alike.
  Epochs(Setup& setup, const Settings& settings, std::span<const uint32_t> items, int64_t earlier,
         const CancelFlag* cancel);

  // Makes at most so many updates. If that ends the epoch, it gives the error per pattern, as the epoch went.
  std::optional<double> advance(int64_t updates);

  // Makes the block count as done, for a checkpoint that is written after it stopped early.
  void skip_rest() { place_ = {settings_.epochs}; }

  const Place& place() const { return place_; }
  Method& method() { return *method_; }
  Batch patterns();  // of the epoch that is under way, or comes next
  void transfer(Archive& archive);

 private:
  void shuffle(Random random);

  const Settings& settings_;
  std::span<const uint32_t> items_;
  int64_t earlier_;
  int64_t stretch_;  // the items that stay near each other in a shuffle
  int64_t lead_;
  std::unique_ptr<Method> method_;
  Place place_;
  std::vector<uint32_t> shuffled_;
  int64_t shuffled_for_ = -1;
};

}  // namespace netc
