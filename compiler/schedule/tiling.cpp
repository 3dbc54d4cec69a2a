// Chooses a kernel's register tile: how many points of each loop one round of the innermost body covers.
//
// A product keeps a block of accumulators in registers, so that each load serves many multiply-adds. The same search
// tiles every reduction, by counting what one round loads and computes.
#include <algorithm>
#include <ranges>

#include "compiler/loops/operations.hpp"
#include "compiler/schedule/plan.hpp"

namespace netc {
namespace {

// A core of the last ten years, per cycle.
constexpr double arithmetic_rate = 2, load_rate = 2, issue_rate = 4, add_latency = 4;
constexpr double load_friction = 0.05;  // what a load costs even where it should hide behind arithmetic
constexpr double second_cache_rate = 24;
constexpr int64_t widest_unroll = 16;

class TileSearch {
 public:
  TileSearch(const Plan& plan, const Kernel& kernel, std::optional<size_t> lane_axis)
      : plan_(plan), kernel_(kernel), lane_axis_(lane_axis), rounds_(kernel.extents) {
    if (lane_axis) rounds_[*lane_axis] = divide_up(rounds_[*lane_axis], plan.lanes());
    for (size_t axis = 0; axis < rounds_.size(); ++axis)
      (contains(kernel.reduced, axis) ? reduced_ : parallel_).push_back(axis);
    count_work();
  }

  Tiling run() {
    Tiling tiling = {.lane_axis = lane_axis_, .unroll = Shape(rounds_.size(), 1)};
    const auto distance = [&](size_t axis) { return std::abs(plan_.stride(kernel_.stores[0].access, axis)); };
    std::ranges::stable_sort(parallel_, std::greater(), distance);
    if (lane_axis_) {
      std::ranges::stable_partition(reduced_, [&](size_t axis) { return axis != *lane_axis_; });
      // In a product the vectors stay in the cache, and the single elements stream past them.
      std::ranges::stable_partition(parallel_, [&](size_t axis) { return (axis == *lane_axis_) != reduced_.empty(); });
    }
    tiling.order = parallel_;
    tiling.order.insert(tiling.order.end(), reduced_.begin(), reduced_.end());

    if (reduced_.empty()) {
      unroll_for_overlap(tiling);
    } else {
      unroll_for_reuse(tiling);
    }
    tiling.cycles = cycles(tiling);
    if (wants_passes()) {
      tiling.pass_axis = reduced_[0];
      std::ranges::stable_partition(tiling.order, [&](size_t axis) { return axis == reduced_[0]; });
    }
    constexpr double most_straight = 160;
    tiling.straight = plan_.is_waited_for(kernel_) && instructions(rounds_) <= most_straight;
    return tiling;
  }

 private:
  struct Work {
    AxisSet axes;
    double arithmetic = 0, loads = 0;
    const Access* load = nullptr;
    double most_bytes = 0;  // of its whole array
  };

  void count_work() {
    std::vector<bool> accumulated(kernel_.terms.size());
    for (const Store& store : kernel_.stores) {
      const std::vector<TermId> products = kernel_.products(store);
      for (const TermId id : products) accumulated[id] = true;
      const double steps = std::max(1.0, static_cast<double>(products.size()));
      work_.push_back({~AxisSet{0}, steps});
      chain_length_ = std::max(chain_length_, steps);
    }
    for (TermId id = 0; id < kernel_.terms.size(); ++id) {
      const Term& term = kernel_.terms[id];
      if (term.kind == Term::Kind::Number || accumulated[id]) continue;
      if (term.kind != Term::Kind::Load) {
        work_.push_back({term.axes, term.kind == Term::Kind::Apply ? static_cast<double>(cost_of(term.op)) : 1});
      } else {
        const bool gathers = lane_axis_ && plan_.gathers(kernel_, term.access, *lane_axis_);
        work_.push_back({term.axes, 0, gathers ? 4.0 * plan_.lanes() : 1, &term.access,
                         static_cast<double>(size_of(plan_.layout(term.access).shape) * bytes_of(plan_.precision))});
      }
    }
  }

  static double points(const Shape& block, AxisSet axes) {
    double count = 1;
    for (size_t axis = 0; axis < block.size(); ++axis)
      count *= contains(axes, axis) ? static_cast<double>(block[axis]) : 1;
    return count;
  }

  Work work_in(const Shape& block) const {
    Work total = {};
    for (const Work& work : work_) {
      total.arithmetic += work.arithmetic * points(block, work.axes);
      total.loads += work.loads * points(block, work.axes);
    }
    return total;
  }

  double instructions(const Shape& block) const {
    const Work work = work_in(block);
    return work.arithmetic + work.loads;
  }

  double results(const Shape& block) const {
    return points(block, ~kernel_.reduced) * static_cast<double>(kernel_.stores.size());
  }

  // What a load reads in all the rounds of one block. Windows that slide read the same elements again.
  double panel_bytes(const Work& work, const Shape& block) const {
    const auto reach = [&](size_t axis) {
      const int64_t extent = kernel_.extents[axis];
      return contains(kernel_.reduced, axis) ? extent
                                             : std::min(block[axis] * (axis == lane_axis_ ? plan_.lanes() : 1), extent);
    };
    double elements = 1;
    for (size_t axis = 0; axis < block.size(); ++axis)
      elements *= contains(work.axes, axis) ? static_cast<double>(reach(axis)) : 1;
    const Layout& layout = plan_.layout(*work.load);
    for (size_t k = 0; k < work.load->index.size(); ++k) {
      int64_t reads = 1, span = 1;
      for (size_t axis = 0; axis < block.size(); ++axis) {
        const int64_t stride = std::abs(work.load->index[k].strides[axis]);
        reads *= stride != 0 ? reach(axis) : 1;
        span += stride * (reach(axis) - 1);
      }
      int64_t distinct = std::min(reads, span);
      if (k == layout.padded_axis && lane_axis_ && work.load->index[k].strides[*lane_axis_] != 0)
        distinct = round_up(distinct, plan_.lanes());
      elements *= static_cast<double>(distinct) / static_cast<double>(reads);
    }
    return elements * bytes_of(plan_.precision);
  }

  // From beyond the second-level cache, short stretches of many rows come more slowly than a few long ones.
  double scatter(const Work& work, const Shape& block) const {
    const bool along_rows = lane_axis_ && contains(work.axes & ~kernel_.reduced, *lane_axis_);
    if (work.most_bytes <= cache_bytes || !along_rows || block[*lane_axis_] >= rounds_[*lane_axis_]) return 1;
    constexpr double vectors_to_start = 2;
    return 1 + vectors_to_start / static_cast<double>(block[*lane_axis_]);
  }

  // What a block waits for the second-level cache. In the first, a large kernel finds only what the block before has
  // read too, and that only if all that a block reads fits there.
  double streaming_cycles(const Shape& block) const {
    if (all_bytes() <= first_cache_bytes) return 0;
    AxisSet moving = 0;
    for (const size_t axis : parallel_) moving = block[axis] < rounds_[axis] ? AxisSet{1} << axis : moving;
    double bytes = 0, new_bytes = 0;
    for (const Work& work : work_) {
      const double own = work.load ? panel_bytes(work, block) * scatter(work, block) : 0;
      bytes += own;
      new_bytes += (work.axes & moving) != 0 ? own : 0;
    }
    return (bytes <= first_cache_bytes ? new_bytes : bytes) / second_cache_rate;
  }

  double all_bytes() const {
    double bytes = 0;
    for (const Work& work : work_) bytes += work.most_bytes;
    return bytes;
  }

  // Each block of results would otherwise read the operands afresh from beyond the second-level cache.
  bool wants_passes() const {
    constexpr double ample_rounds = 128;
    return reduced_.size() > 1 && all_bytes() > cache_bytes &&
           points(rounds_, kernel_.reduced) >= ample_rounds * static_cast<double>(rounds_[reduced_[0]]);
  }

  // For one block of results, from start to store.
  double block_cycles(const Shape& block, int64_t chains) const {
    const Work work = work_in(block);
    const double rounds = points(rounds_, kernel_.reduced) / static_cast<double>(chains);
    const double round = std::max({work.arithmetic / arithmetic_rate, work.loads / load_rate,
                                   (work.arithmetic + work.loads + 2) / issue_rate, streaming_cycles(block) / rounds}) +
                         work.loads * load_friction;
    if (reduced_.empty()) return round;
    const bool folds = lane_axis_ && contains(kernel_.reduced, *lane_axis_);
    const Store& store = kernel_.stores[0];
    const double waiting =
        !folds && !store.fresh && plan_.has_short_rows(kernel_, store.access, lane_axis_) ? 16 + results(block) : 0;
    return rounds * std::max(round, add_latency * chain_length_) + waiting + results(block) * (folds ? 2 : 1) +
           (folds ? 12 : 6);
  }

  // The whole block and the smaller ones left at the ends of loops, each with how often it runs.
  std::vector<std::pair<Shape, double>> blocks(const Tiling& tiling) const {
    std::vector<std::pair<Shape, double>> found = {{tiling.unroll, 1}};
    for (const size_t axis : parallel_) {
      const auto [whole, left] = std::div(rounds_[axis], tiling.unroll[axis]);
      for (size_t k = found.size(); k-- > 0;) {
        if (left > 0) found.emplace_back(found[k]).first[axis] = left;
        found[k].second *= static_cast<double>(whole);
      }
    }
    return found;
  }

  double cycles(const Tiling& tiling) const {
    double total = 0;
    for (const auto& [block, times] : blocks(tiling)) total += times * block_cycles(block, tiling.chains);
    return total;
  }

  double code_size(const Tiling& tiling) const {
    double total = 0;
    for (const auto& [block, times] : blocks(tiling)) total += instructions(block) + 3 * results(block);
    return total;
  }

  // The body walks along `inner` first, and holds in registers whatever it will need again further along `outer`.
  bool fits(const Shape& block, size_t inner, size_t outer) const {
    double held = 0, passing = 0;
    for (const Work& work : work_) {
      if (work.loads == 0) continue;
      const bool reused = !contains(work.axes, outer) && inner != outer;
      (reused ? held : passing) += reused ? points(block, work.axes) : 1;
    }
    const double spare = instructions(Shape(block.size(), 1)) > 4 * chain_length_ ? 6 : 0;
    return results(block) + (held + passing) / chain_length_ + spare <= plan_.target.vector_registers;
  }

  void unroll_for_reuse(Tiling& best) const {
    // A hundredth off the time of a whole tile is worth the time to compile this many instructions.
    const double patience = plan_.terse ? 20 : 200;
    const double price = plan_.work / plan_.rounds(kernel_) / (100 * patience);
    const auto score = [&](const Tiling& tiling) { return cycles(tiling) + price * code_size(tiling); };
    double best_score = score(best);
    const Tiling plain = best;
    const auto consider = [&](Tiling tiling) {
      for (const int64_t chains : {1, 2, 4}) {
        if (chains > 1 &&
            (chains > rounds_[reduced_.back()] || results(tiling.unroll) * static_cast<double>(chains) > 8))
          break;
        tiling.chains = tiling.unroll[reduced_.back()] = chains;
        if (const double found = score(tiling); found < best_score) {
          best = tiling;
          best_score = found;
        }
      }
    };
    consider(plain);
    // Of equal blocks, that with its results closest together comes first.
    for (const size_t outer : std::views::reverse(parallel_)) {
      for (const size_t inner : std::views::reverse(parallel_)) {
        Tiling tiling = plain;
        for (int64_t rows = 2; rows <= std::min(rounds_[outer], widest_unroll); ++rows) {
          for (int64_t columns = 1; columns <= (inner == outer ? 1 : std::min(rounds_[inner], rows)); ++columns) {
            tiling.unroll[inner] = columns;
            tiling.unroll[outer] = rows;
            if (fits(tiling.unroll, inner, outer)) consider(tiling);
          }
        }
      }
    }
  }

  // A long formula is one chain of dependent instructions, and several side by side keep the processor busy.
  void unroll_for_overlap(Tiling& tiling) const {
    const int cost = kernel_.cost();
    int64_t wanted = plan_.terse ? 1 : cost <= 40 ? 4 : cost <= 100 ? 2 : 1;
    // Each round then waits once for the stores of the last.
    if (wanted == 4 && cost <= 8 && plan_.has_short_rows(kernel_, kernel_.stores[0].access, lane_axis_)) wanted = 16;
    for (const size_t axis : std::views::reverse(parallel_)) {
      int64_t& unroll = tiling.unroll[axis];
      for (unroll = std::min(wanted, rounds_[axis]); rounds_[axis] % unroll != 0 && rounds_[axis] < 8 * wanted;)
        --unroll;
      wanted /= unroll;
    }
  }

  const Plan& plan_;
  const Kernel& kernel_;
  std::optional<size_t> lane_axis_;
  Shape rounds_;  // of each loop, before unrolling
  std::vector<size_t> parallel_, reduced_;
  std::vector<Work> work_;
  double chain_length_ = 1;  // additions into one accumulator, for one point
};

}  // namespace

Tiling choose_tiling(const Plan& plan, const Kernel& kernel, std::optional<size_t> lane_axis) {
  return TileSearch(plan, kernel, lane_axis).run();
}

}  // namespace netc
