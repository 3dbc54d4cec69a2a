// Lays the sequences of a batch along the lanes of a tile. Short ones follow one another in a lane, so that little
// time goes on padding. A round is as long as its longest sequence, and is run forwards and then backwards.
#pragma once

#include "runtime/data/dataset.hpp"
#include "runtime/run/batch.hpp"

namespace netc {

class Packing {
 public:
  // The steps of one sequence that lie in the batch's window.
  struct Run {
    uint32_t item = 0;  // its place in the batch
    uint32_t row = 0;   // of its first step
    int64_t steps = 0, warm_up = 0;
    bool begins = false;  // it starts from no earlier state
    int64_t start = 0;    // the time of its first step, within the round

    int64_t end() const { return start + steps; }
  };

  void start(Batch batch, std::span<const Sequence> sequences);
  // Returns the new round's length, a multiple of `unit`; or 0 if all are done.
  int64_t next_round(int64_t lanes, int64_t unit);
  // The run that the lane holds at that time, if any; else the one before, which may be empty.
  const Run& at(int64_t lane, int64_t time);

 private:
  struct Lane {
    size_t first, last, current;  // among those placed
  };

  std::vector<Run> waiting_, placed_;  // the first from the longest down
  size_t longest_ = 0;
  std::vector<Lane> lanes_;
};

}  // namespace netc
