// Hands the patterns of some arrays to a Collector, a cache-sized block at a time.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/data/array_source.hpp"
#include "runtime/data/collector.hpp"

namespace netc::reading {

// An array, and where the cells of its patterns go.
struct Feed {
  // Neighbouring cells that go to neighbouring slots of one field.
  struct Run {
    int64_t cell, slot, count;
    Collector::LabelledSlots* labelled;  // null for numbers
  };

  std::unique_ptr<ArraySource> source;
  int64_t cells;         // in a pattern
  int64_t first_column;  // what a Place calls its first cell
  std::vector<Run> runs;
  std::optional<int64_t> sequence_cell;
};

// `axes` are [patterns] or [sequences, steps]. This finishes the collector.
void read_feeds(std::span<Feed> feeds, const Shape& axes, Collector& collector, const Locator& locate);

}  // namespace netc::reading
