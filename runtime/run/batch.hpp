// Some of a data set, to be run through a program.
#pragma once

#include <algorithm>
#include <limits>

#include "compiler/schedule/layout.hpp"
#include "runtime/run/random.hpp"

namespace netc {

// The steps of each sequence from `first` up to `last`.
struct Window {
  int64_t first = 0, last = std::numeric_limits<int64_t>::max();
  // If there are any, a sequence that has begun takes its state from here, and each leaves its last state here. They
  // are by the sequence's number, and have the runner's state_size().
  double* states = nullptr;
};

struct Batch {
  std::span<const uint32_t> items;  // rows of the data, or for a recurrent model its sequences
  Random keys;                      // gives each item its random key
  Window window;
  std::span<const uint32_t> ahead;  // if there are any: for each item, a row that its thread will soon need

  int64_t size() const { return static_cast<int64_t>(items.size()); }
  Batch part(int64_t first, int64_t most) const {
    first = std::min(first, size());
    const auto cut = [&](std::span<const uint32_t> all) {
      const int64_t left = std::ssize(all) - first;
      return left > 0 ? all.subspan(first, std::min(most, left)) : std::span<const uint32_t>();
    };
    return {cut(items), keys.from(first), window, cut(ahead)};
  }
  Batch share(int index, int shares) const {
    return part(index * divide_up(size(), shares), divide_up(size(), shares));
  }
};

}  // namespace netc
