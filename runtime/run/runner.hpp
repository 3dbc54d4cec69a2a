// One thread's use of a program: its scratch memory, and the walk over the tiles of a batch.
#pragma once

#include "compiler/pipeline.hpp"
#include "grammar/error.hpp"
#include "runtime/run/packing.hpp"
#include "runtime/run/reals.hpp"

namespace netc {

class Team;

// The memory that a runner does not own.
struct Shared {
  void* parameters = nullptr;
  void* gradient = nullptr;
  void* state = nullptr;
  const Dataset* data = nullptr;
  Team* crew = nullptr;  // for a program that was made for one
};

class NotSettled : public Error {
 public:
  using Error::Error;
};

class alignas(128) Runner {
 public:
  Runner(const Program& program, Shared shared);

  // Any data set that is laid out as the program expects.
  void use(const Dataset& data);
  int64_t tile() const { return tile_; }
  int64_t state_size() const;

  // Calls after_tile() whenever the results of some patterns can be read. Steps of sequences come in no set order.
  template <class AfterTile>
  void run(const Batch& batch, AfterTile after_tile) {
    prepare_(regions_);
    tiles_since_drain_ = 0;
    if (!sequences_.empty()) {
      run_sequences(batch, std::ref(after_tile));
    } else {
      for (int64_t first = 0; first < batch.size(); first += tile_) {
        seat_rows(batch.part(first, tile_));
        run_tile(Phase::Tile);
        after_tile();
      }
    }
    finish_(regions_);
  }

  // Runs a program that reads no data.
  void run() { each_tile_(regions_); }

  // Before totals grow too long for f32, finishes the batch so far, calls `drain` to take them, and starts them afresh.
  void drain_into(std::function<void()> drain);

  void set(Knob knob, double number) {
    if (const Layout* place = knobs_[static_cast<size_t>(knob)]) scratch_.set(place->offset, number);
  }

  // Calls visit(place, row) for each real pattern of the tile.
  template <class Visit>
  void for_each_pattern(Visit visit) const {
    for (int64_t place = 0; place < tile_; ++place) {
      if (live_[place]) visit(place, seated_[place]);
    }
  }
  // A scalar result, summed over them.
  double sum(size_t result) const {
    const Layout& layout = schedule_.results[result];
    return tile_ == 1 && live_[0] ? get(layout, layout.offset) : sum(layout);
  }
  // Appends the elements of a result for one of them.
  void read(size_t result, int64_t place, Elements& into);
  // Gives those of all of them, one after the other.
  void read_all(size_t result, Elements& into);
  // Writes them for each one, at its row of a table.
  void read_by_row(size_t result, double* table);
  // From the row of data at that place.
  double cell(int64_t place, int64_t slot) const {
    const int64_t row = static_cast<const uint32_t*>(region(Region::Rows))[place];
    return read_real(region(Region::Data), schedule_.module.precision, row * data_->layout.width + slot);
  }

 private:
  void*& region(Region which) { return regions_[static_cast<size_t>(which)]; }
  void* region(Region which) const { return regions_[static_cast<size_t>(which)]; }
  double get(const Layout& layout, int64_t position) const {
    return read_real(region(layout.region), schedule_.module.precision, position);
  }
  void set(const Layout* site, int64_t place, double number) {
    if (site) scratch_.set(site->offset + place * site->pattern_stride(), number);
  }
  const Layout* find(Site site) const;
  double sum(const Layout& layout) const;
  std::span<const int64_t> positions_of(size_t result);
  template <class RowOf>
  void read_each(size_t result, RowOf row_of);

  void seat_rows(const Batch& patterns) {
    seated_ = patterns.items.data();
    if (!patterns.ahead.empty()) prefetch_rows(*data_, patterns.ahead);
    if (patterns.size() < tile_ || live_count_ < tile_ || keys_[0]) seat_each_row(patterns);
  }
  void seat_each_row(const Batch& patterns);
  void set_live(int64_t place, bool live);
  void set_key(int64_t place, uint64_t bits);

  void run_tile(Phase phase) {
    if (tiles_since_drain_++ == most_tiles_) drain();
    region(Region::Rows) = const_cast<uint32_t*>(places_.empty() ? seated_ : fetch_rows());
    (phase == Phase::Tile ? each_tile_ : back_)(regions_);
    if (!schedule_.settlings.empty()) require_settled(phase);
  }
  const uint32_t* fetch_rows();
  void drain();
  void require_settled(Phase phase) const;

  // sequences.cpp
  void run_sequences(const Batch& batch, const std::function<void()>& after_tile);
  void seat_steps(const Batch& batch, int64_t time);
  void load_states(const Batch& batch);
  void save_states(const Batch& batch, int64_t time);

  const Schedule& schedule_;
  Function prepare_, each_tile_, back_, finish_;
  int64_t tile_;
  Reals scratch_, tape_;
  Regions regions_;
  const Layout *live_site_, *first_site_;
  std::array<const Layout*, 2> keys_;
  std::array<const Layout*, knob_count> knobs_;
  std::vector<std::vector<int64_t>> positions_;  // by result, once it has been read

  // By place in the tile. A spare place repeats a real pattern, so it computes nothing that that one does not.
  std::vector<uint32_t> rows_, live_;
  const uint32_t* seated_ = nullptr;  // those rows, or the batch's own
  int64_t live_count_ = 0;

  const Dataset* data_ = nullptr;
  Reals fetched_;                 // the tile's rows, if the data are mapped
  std::vector<uint32_t> places_;  // their numbers there

  int64_t tiles_since_drain_ = 0, most_tiles_ = std::numeric_limits<int64_t>::max();
  std::function<void()> drain_;

  std::span<const Sequence> sequences_;
  Packing packing_;
  int64_t taped_tiles_ = 0;
  // The time that the tile starts at, and the stretch around it in which no sequence begins or ends.
  int64_t seated_time_ = 0, calm_from_ = 0, calm_until_ = 0;
};

}  // namespace netc
