// Turns a graph for one pattern into vector loops for a tile of patterns.
#pragma once

#include <map>

#include "compiler/graph/rewrite.hpp"
#include "compiler/schedule/layout.hpp"
#include "compiler/signature.hpp"

namespace netc {

// What the lanes of a vector hold, for values that differ between patterns.
enum class LanesAre {
  Patterns,  // any scalar formula vectorises, and no width wastes lanes; needs a vector's worth of patterns
  Units,     // for few patterns at a time
};

// How much one thread has to do for a batch, at most.
struct Load {
  Load(int64_t width = 1, std::optional<int64_t> steps = {}) : width(width), steps(steps) {}
  int64_t width;                 // patterns, or sequences side by side
  std::optional<int64_t> steps;  // in a sequence, if the data are sequences
  bool operator==(const Load&) const = default;
};

struct Tile {
  LanesAre lanes = LanesAre::Units;
  int64_t patterns = 1;
  bool whole_batch = false;  // a Total is then written once, rather than cleared and added to
  int64_t steps = 1;         // its patterns are this many time steps, one after the other, of some sequences
  // What Phase::Prepare leaves goes to Region::Tape, so the scratch memory keeps nothing from one tile to the next.
  bool prepared_on_tape = false;

  bool operator==(const Tile&) const = default;
  int64_t width() const { return patterns / steps; }
  int64_t needed_for(Load load) const {
    return divide_up(load.width, width()) * divide_up(load.steps.value_or(1), steps);
  }
};

// Threads that work on one tile together, each on a piece of its large kernels.
struct Crew {
  int threads = 1;
  double meeting = 2500, crossing = 16;  // cycles: to start and end a kernel, and to fetch a vector from another core
};

// Where a crew's threads each keep a part of a weight.
inline constexpr int64_t large_weight_bytes = 64 << 10;

// The entries of a scheduled module, in the order that a batch calls them.
enum class Phase : uint8_t {
  Prepare,
  Tile,  // for each tile
  Back,  // for each tile of some sequences, from their last steps to their first
  Finish,
};

struct Job {
  Computation computation;  // free of marks and derivatives
  Target target;
  Precision precision = Precision::F32;
  RowLayout row;
  std::map<Site, Layout> sites;      // those not listed get a place in the scratch memory
  std::map<size_t, Layout> results;  // by root, likewise. One may overwrite a site, after its last use.
  int64_t settle_limit = 1;
  bool takes_crew = false;      // its caller can provide one
  std::optional<Address> turn;  // an element that lasts from call to call, where the code may note which way it went
};

// A link through time.
struct State {
  bool forwards;
  Layout carry;  // what the next tile starts from; that of a backward link must be cleared before the first
  Layout steps;  // what each step of a tile hands on
};

// A fixed point.
struct Settling {
  std::string name;
  bool is_slope;
  Phase phase;
  Layout moving;  // not 0 for a pattern that has not settled
};

struct Schedule {
  Module module;
  Tile tile;
  std::map<Site, Layout> sites;  // all that the code reads, but for cells
  std::vector<Layout> results;
  bool results_come_back = false;  // they can be read after Phase::Back, and not after Phase::Tile
  std::vector<State> states;
  std::vector<Settling> settlings;
  int64_t scratch_size = 0, tape_size = 0;  // the second for each tile
  std::optional<int64_t> forker;            // with a crew: the place in the scratch memory for the caller's Forker
};

struct Plan;

Schedule schedule(const Job& job, Tile tile, Crew crew = {});

// Finds the best tile for a load. It plans for each tile once, however many loads it is asked about.
class Scheduler {
 public:
  explicit Scheduler(const Job& job);
  ~Scheduler();

  Tile tile(Load load);
  double cycles(Load load);                   // an estimate, for all the tiles of the load
  double latency(Load load, Crew crew = {});  // likewise, from Phase::Prepare to Phase::Finish
  Schedule schedule(Load load, Crew crew = {}) &&;

 private:
  Plan& plan(Tile tile);
  double overflow(Tile tile);  // its memory, as a multiple of what it should have
  Tile across_patterns(Load load);
  Tile improved(Tile tile, Load load);
  double cycles(Tile tile, Load load) { return cycles(plan(tile), load); }
  double cycles(const Plan& planned, Load load);

  const Job& job_;
  int64_t weight_bytes_ = 0;
  std::vector<std::unique_ptr<Plan>> plans_;
};

inline Schedule schedule(const Job& job, Load load) { return Scheduler(job).schedule(load); }

}  // namespace netc
