// The scheduler's own form: buffers, and the kernels that fill them. Each step of scheduling refines one Plan.
#pragma once

#include "compiler/schedule/order.hpp"
#include "compiler/schedule/schedule.hpp"

namespace netc {

using BufferId = uint32_t;
using TermId = uint32_t;
using AxisSet = uint64_t;  // one bit for each loop of a kernel

// What code can count on in the caches of the first and second level.
inline constexpr int64_t first_cache_bytes = 28 << 10, cache_bytes = 640 << 10;
inline constexpr int64_t line_bytes = 64;
inline constexpr int64_t overflowing_bytes = first_cache_bytes * 3 / 2;  // too many for the first, for certain

constexpr bool contains(AxisSet axes, size_t axis) { return (axes >> axis & 1) != 0; }

struct Buffer {
  std::string name;
  Layout layout;
  bool placed = false;              // it has its offset
  bool kept = false;                // the caller reads or writes it
  bool per_pattern = false;         // it has a place for each pattern of a tile
  std::optional<BufferId> part_of;  // its offset counts from there, until that is placed
};

struct Access {
  BufferId buffer = 0;
  IndexMap index;
  std::optional<TermId> pick;  // a whole number, known only at run time,
  Few<int64_t, 0> pick_steps;  // and how many times it is added to each index
  std::optional<int> shift;    // in shared code: the argument that is added to its place
  bool operator==(const Access&) const = default;
};

// A scalar at one point of a kernel's loops.
struct Term {
  enum class Kind : uint8_t { Number, Index, Load, Apply, Fma };
  Kind kind = Kind::Number;
  Op op = Op::Neg;
  Few<TermId> operands;
  double number = 0;
  Access access;     // of a Load. An Index is the value of its one index.
  AxisSet axes = 0;  // the loops along which it changes
  bool operator==(const Term&) const = default;
};

// Combines `value` over the kernel's reduced loops, and then with what the buffer holds, unless that is `fresh`.
struct Store {
  Access access;
  TermId value = 0;
  Op combine = Op::Add;
  bool fresh = true;
};

// How a kernel's loops are laid over the registers.
struct Tiling {
  std::optional<size_t> lane_axis;
  Shape unroll;                     // by loop: points, or vectors, per round
  std::vector<size_t> order;        // outermost first; reduced loops come last,
  std::optional<size_t> pass_axis;  // but for this one, each of whose rounds adds to all the results in memory
  int64_t chains = 1;               // accumulators for each result, so that additions overlap
  bool straight = false;            // written out with no loops
  AxisSet backwards = 0;            // the loops that run from their end
  AxisSet alternating = 0;          // the loops that run backwards every other time
  double cycles = 0;
};

// A nest of loops. The last runs over patterns, and only that one may have a single round.
struct Kernel {
  Phase phase = Phase::Tile;
  LoopId loop = 0;  // the innermost that it is in
  Shape extents;
  AxisSet reduced = 0;
  std::vector<Term> terms;  // operands first
  std::vector<Store> stores;
  std::optional<TermId> renewed;  // of a reduction: an Fma that goes back to where its last operand came from
  Tiling tiling;
  // Of a kernel that only copies a buffer into another layout: the loop along which the source is contiguous.
  std::optional<size_t> source_axis;

  double waiting = 0;         // cycles, for other threads and for what they wrote
  int64_t pieces = 1;         // it is one of so many, which follow each other in the list and run side by side
  std::vector<int64_t> call;  // if its code is shared: which of the plan's, and then the arguments

  AxisSet reduced_in_registers() const { return reduced & ~(tiling.pass_axis ? AxisSet{1} << *tiling.pass_axis : 0); }
  size_t pattern_axis() const { return extents.size() - 1; }
  TermId add(Term term);  // or finds its equal
  AxisSet axes_of(const Access& access) const;
  std::vector<TermId> loads_of(BufferId buffer) const;
  Store renewal() const { return {terms[terms[*renewed].operands[2]].access, *renewed}; }
  int cost() const;  // about how many instructions one point takes
  // If the store sums nothing but products, the terms whose first two operands are the factors.
  std::vector<TermId> products(const Store& store) const;

  template <class Visit>
  void for_each_load(Visit visit) const {
    for (const Term& term : terms) {
      if (term.kind == Term::Kind::Load) visit(term.access);
    }
  }
};

struct Plan {
  struct State {
    bool forwards;
    BufferId carry, before, steps;
  };
  struct Settling {
    std::string name;
    bool is_slope;
    Phase phase;
    BufferId moving;
  };

  Target target;
  Precision precision = Precision::F32;
  Tile tile;
  std::vector<Loop> loops;
  int64_t settle_limit = 1;
  std::optional<Address> turn;
  std::vector<Buffer> buffers;
  std::vector<Kernel> kernels;  // in the order that they run
  std::vector<Kernel> shared;
  std::map<Site, BufferId> sites;
  std::vector<BufferId> results;
  bool results_come_back = false;
  std::vector<State> states;
  std::map<LoopId, Settling> settlings;
  std::vector<double> tables;
  int64_t scratch_size = 0, tape_size = 0;
  std::optional<int64_t> forker;
  bool repetitive = false;  // there are so many kernels that they are best kept alike
  double work = 0;          // a rough count of the cycles of a tile
  bool terse = false;       // there is so much code that compile time counts for more than unrolling

  int lanes() const { return target.lanes(precision); }
  // One pattern is the whole batch, so nothing is gained by doing work before or after it.
  bool one_phase() const { return tile.patterns == 1 && tile.whole_batch && loops.size() == 1; }
  // With one pattern or one step at a time, each kernel waits for the last.
  bool is_waited_for(const Kernel& kernel) const { return (tile.patterns == 1 || kernel.loop != 0) && !terse; }
  int64_t parameter_bytes() const;
  BufferId add(Buffer buffer);
  BufferId base(BufferId id) const { return buffers[id].part_of.value_or(id); }
  double rounds(const Kernel& kernel) const;  // about how often it runs for one tile
  const Layout& layout(const Access& access) const { return buffers[access.buffer].layout; }
  // How far the access moves in memory from one round of a loop to the next, picks aside.
  int64_t stride(const Access& access, size_t axis) const;
  int64_t pick_stride(const Access& access) const;
  int64_t offset(const Access& access) const;  // of its first element
  // Whether the last vector along the kernel's lanes may be stored whole.
  bool ends_in_padding(const Kernel& kernel, const Access& store) const;
  // Whether a vector along that loop may reach into the next row.
  bool has_short_rows(const Kernel& kernel, const Access& access, std::optional<size_t> axis) const;
  // Whether the elements that a load takes along that loop lie apart.
  bool gathers(const Kernel& kernel, const Access& load, size_t axis) const;
  // A kernel that copies between two layouts of one array, each contiguous along the given axis.
  Kernel transposition(Phase phase, BufferId from, size_t from_axis, BufferId to, size_t to_axis) const;
};

// The steps, in order.
Plan lower(const Job& job, Tile tile);
void fuse(Plan& plan);
void defer_updates(Plan& plan);
void choose_lanes(Plan& plan);
void alternate_directions(Plan& plan);
void allocate(Plan& plan);
void split_kernels(Plan& plan, Crew crew);
void share_kernels(Plan& plan);
Module generate(const Plan& plan);

// All that a kernel's code depends on, but for its tiling, its constants and where its arrays start.
using Fingerprint = std::vector<int64_t>;
Fingerprint fingerprint(const Plan& plan, const Kernel& kernel);

// The fastest way found to run a kernel with its lanes along that loop.
Tiling choose_tiling(const Plan& plan, const Kernel& kernel, std::optional<size_t> lane_axis);

}  // namespace netc
