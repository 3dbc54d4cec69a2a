// One thread's use of a program: its scratch memory, and the walk over the tiles of a batch.
#pragma once

#include <algorithm>

#include "compiler/pipeline.hpp"
#include "runtime/data/dataset.hpp"
#include "runtime/run/random.hpp"
#include "runtime/run/reals.hpp"

namespace netc {

// Some patterns: their rows of the data, and the stream that gives each its random key.
struct Batch {
  std::span<const uint32_t> rows;
  Random keys;

  int64_t size() const { return static_cast<int64_t>(rows.size()); }
  Batch part(int64_t first, int64_t most) const {
    first = std::min(first, size());
    return {rows.subspan(first, std::min(most, size() - first)), keys.from(first)};
  }
  Batch share(int index, int shares) const {
    return part(index * divide_up(size(), shares), divide_up(size(), shares));
  }
};

// The memory that a runner does not own.
struct Shared {
  void* parameters = nullptr;
  void* gradient = nullptr;
  void* state = nullptr;
  void* data = nullptr;
};

class alignas(128) Runner {
 public:
  Runner(const Program& program, Shared shared);

  int64_t tile() const { return tile_; }
  void use(const Dataset& data) { regions_[static_cast<size_t>(Region::Data)] = data.matrix.data(); }

  // Calls after_tile(first, count) while the results for those patterns of the batch can be read.
  template <class AfterTile>
  void run(Batch batch, AfterTile after_tile) {
    prepare_(regions_);
    for (int64_t first = 0; first < batch.size(); first += tile_) {
      const int64_t count = std::min(tile_, batch.size() - first);
      regions_[static_cast<size_t>(Region::Rows)] = const_cast<uint32_t*>(&batch.rows[first]);
      if (count < tile_ || live_ < tile_) fill_tile(batch.part(first, count));
      if (keys_[0]) draw_keys(batch.keys.from(first));
      each_tile_(regions_);
      after_tile(first, count);
    }
    finish_(regions_);
  }

  // Runs a program that reads no data.
  void run() { each_tile_(regions_); }

  void set(Knob knob, double number) {
    if (const Layout* place = knobs_[static_cast<size_t>(knob)]) scratch_.set(place->offset, number);
  }

  // A scalar result, summed over the first `count` patterns of the tile.
  double sum(size_t result, int64_t count) const {
    const Layout& layout = schedule_.results[result];
    return count == 1 ? scratch_.get(layout.offset) : sum(layout, count);
  }
  // Appends the elements of a result for one pattern of the tile.
  void read(size_t result, int64_t pattern, Elements& into);

 private:
  const Layout* find(Site site) const;
  double sum(const Layout& layout, int64_t count) const;
  void fill_tile(Batch patterns);
  void draw_keys(Random keys);

  const Schedule& schedule_;
  Function prepare_, each_tile_, finish_;
  int64_t tile_;
  Reals scratch_;
  Regions regions_;
  int64_t live_ = 0;                   // how many patterns the tile is marked to hold
  std::vector<uint32_t> filled_rows_;  // of a tile that is short of patterns
  std::array<const Layout*, 2> keys_;
  std::array<const Layout*, knob_count> knobs_;
  std::vector<std::vector<int64_t>> positions_;  // by result, once it has been read
};

}  // namespace netc
