// Cuts large kernels into pieces that threads run side by side. Where the weights outweigh the batch, that beats
// splitting the batch: each thread keeps its own rows of a matrix, and only the values of the units cross.
#include <algorithm>
#include <ranges>

#include "compiler/schedule/plan.hpp"

namespace netc {
namespace {

// The array's axis that only this loop moves along, and so the one that its pieces divide.
std::optional<size_t> divided_axis(const Access& access, size_t loop) {
  for (size_t k = 0; k < access.index.size(); ++k) {
    const Few<int64_t>& strides = access.index[k].strides;
    if (strides[loop] != 0 && std::ranges::count(strides, 0) + 1 == std::ssize(strides) &&
        (!access.pick || access.pick_steps[k] == 0))
      return k;
  }
  return std::nullopt;
}

// Where an array was last written.
struct Home {
  std::optional<size_t> axis;  // along which the threads have a part each; or else the caller has it all
  LoopId loop = 0;
};

class Splitting {
 public:
  Splitting(Plan& plan, Crew crew) : plan_(plan), crew_(crew) {}

  // A rehearsal finds where each array is wanted, so that it can be written there.
  void run() {
    for (const Kernel& kernel : plan_.kernels) {
      const Cut cut = choose(kernel);
      note_homes(kernel, cut);
      if (!cut) continue;
      kernel.for_each_load([&](const Access& load) {
        if (const auto axis = divided_axis(load, *cut))
          wanted_.try_emplace(plan_.base(load.buffer), Home{axis, kernel.loop});
      });
    }
    homes_.clear();
    for (Kernel& kernel : std::exchange(plan_.kernels, {})) add(std::move(kernel));
  }

 private:
  using Cut = std::optional<size_t>;  // a loop

  Cut choose(const Kernel& kernel) const {
    const auto cost = [&](Cut cut) {
      double total = cycles(kernel, cut);
      for (const Store& store : kernel.stores) {
        const auto wanted = wanted_.find(plan_.base(store.access.buffer));
        if (wanted != wanted_.end()) total += crew_.crossing * crossing(kernel, store.access, cut, wanted->second);
      }
      return total;
    };
    Cut best;
    for (size_t loop = 0; loop < kernel.extents.size(); ++loop) {
      if (can_cut(kernel, loop) && cost(loop) < cost(best)) best = loop;
    }
    return best;
  }

  void note_homes(const Kernel& kernel, Cut cut) {
    for (const Store& store : kernel.stores)
      homes_[plan_.base(store.access.buffer)] = {cut ? divided_axis(store.access, *cut) : cut, kernel.loop};
  }

  void add(Kernel kernel) {
    const Cut best = choose(kernel);
    kernel.waiting = cycles(kernel, best) - share_of(kernel, best);
    note_homes(kernel, best);
    if (!best) return plan_.kernels.push_back(std::move(kernel));

    std::vector<Kernel> pieces = pieces_of(kernel, *best);
    const std::optional<Kernel> merging =
        contains(kernel.reduced, *best) ? std::optional(merge(kernel, pieces)) : std::nullopt;
    for (Kernel& piece : pieces) {
      piece.tiling.cycles = share_of(kernel, best);
      if (!piece.source_axis) retile(piece);
      piece.pieces = std::ssize(pieces);
      plan_.kernels.push_back(std::move(piece));
    }
    if (merging) add(*merging);
  }

  // Pieces never write into the same line of the cache, but where a row ends.
  int64_t piece_length(const Kernel& kernel, size_t loop) const {
    const bool in_vectors = loop == kernel.tiling.lane_axis || loop == kernel.source_axis;
    return round_up(divide_up(kernel.extents[loop], crew_.threads), in_vectors ? line_bytes / element_bytes() : 1);
  }
  int64_t element_bytes() const { return bytes_of(plan_.precision); }

  bool can_cut(const Kernel& kernel, size_t loop) const {
    if (piece_length(kernel, loop) >= kernel.extents[loop]) return false;
    const bool reduced = contains(kernel.reduced, loop);
    return std::ranges::all_of(kernel.stores, [&](const Store& store) {
      bool alone = true;
      const auto meet = [&](const Access& other) {
        alone &= plan_.base(other.buffer) != plan_.base(store.access.buffer) || (other == store.access && !reduced);
      };
      kernel.for_each_load(meet);
      for (const Store& other : kernel.stores) {
        if (&other != &store) meet(other.access);
      }
      return alone && (reduced ? !store.access.pick : divided_axis(store.access, loop).has_value());
    });
  }

  double share_of(const Kernel& kernel, Cut loop) const {
    if (!loop) return kernel.tiling.cycles;
    const int64_t extent = kernel.extents[*loop], block = kernel.tiling.unroll[*loop];
    return kernel.tiling.cycles * static_cast<double>(std::max(piece_length(kernel, *loop), block)) /
           static_cast<double>(extent);
  }

  // For one round, on the slowest thread.
  double cycles(const Kernel& kernel, Cut loop) const {
    double vectors = 0;
    kernel.for_each_load([&](const Access& load) { vectors += crossing(kernel, load, loop, home_of(load)); });
    for (const Store& store : kernel.stores) {
      if (loop && contains(kernel.reduced, *loop)) {
        vectors += vectors_in(kernel, store.access) * (crew_.threads - 1);
      } else if (!store.fresh || plan_.layout(store.access).region <= Region::State) {
        vectors += crossing(kernel, store.access, loop, home_of(store.access));
      }
    }
    return share_of(kernel, loop) + (loop ? crew_.meeting : 0) + crew_.crossing * vectors;
  }

  double vectors_in(const Kernel& kernel, const Access& access) const {
    int64_t points = 1;
    for (size_t loop = 0; loop < kernel.extents.size(); ++loop)
      points *= contains(kernel.axes_of(access), loop) ? kernel.extents[loop] : 1;
    return static_cast<double>(std::min(points, size_of(plan_.layout(access).shape))) / plan_.lanes();
  }

  // The vectors that a thread must fetch from the others.
  double crossing(const Kernel& kernel, const Access& access, Cut loop, Home home) const {
    if (plan_.layout(access).region >= Region::Data) return 0;
    if (loop ? home.axis && home.axis == divided_axis(access, *loop) : !home.axis) return 0;
    const double threads = crew_.threads, own = loop && contains(kernel.axes_of(access), *loop) ? 1 / threads : 1;
    const bool stays = home.loop != kernel.loop && !plan_.buffers[access.buffer].per_pattern;
    return vectors_in(kernel, access) * own * (home.axis ? 1 - 1 / threads : 1) / (stays ? plan_.rounds(kernel) : 1);
  }

  // An update gives each thread a run of each large weight.
  Home home_of(const Access& access) const {
    const Layout& layout = plan_.layout(access);
    if (layout.region > Region::State) {
      const auto found = homes_.find(plan_.base(access.buffer));
      return found == homes_.end() ? Home() : found->second;
    }
    if (layout.size * element_bytes() < large_weight_bytes) return {};
    const auto reach = [&](size_t axis) { return layout.shape[axis] > 1 ? layout.strides[axis] : 0; };
    return {std::ranges::max(std::views::iota(size_t{0}, layout.shape.size()), {}, reach)};
  }

  std::vector<Kernel> pieces_of(const Kernel& kernel, size_t loop) const {
    std::vector<Kernel> pieces;
    const int64_t extent = kernel.extents[loop], length = piece_length(kernel, loop);
    for (int64_t first = 0; first < extent; first += length) {
      Kernel& piece = pieces.emplace_back(kernel);
      piece.extents[loop] = std::min(length, extent - first);
      const auto move = [&](Access& access) {
        for (Affine& index : access.index) index.offset += first * index.strides[loop];
      };
      for (Term& term : piece.terms) move(term.access);
      for (Store& store : piece.stores) move(store.access);
    }
    return pieces;
  }

  // Sends the results of all pieces but the first aside, and gives the kernel that brings them in.
  Kernel merge(const Kernel& kernel, std::span<Kernel> pieces) {
    Kernel merging = {.phase = kernel.phase, .loop = kernel.loop, .extents = kernel.extents};
    const std::optional<size_t> lane_axis = merging.tiling.lane_axis = contiguous_loop(kernel);
    IndexMap index = identity_map(kernel.extents.size());
    for (size_t loop = 0; loop < index.size(); ++loop) {
      if (contains(kernel.reduced, loop)) merging.extents[loop] = 1, index[loop] = Affine::fixed(0, index.size());
    }
    for (size_t k = 0; k < kernel.stores.size(); ++k) {
      Store& total = merging.stores.emplace_back(kernel.stores[k]);
      for (Kernel& piece : pieces.subspan(1)) {
        const Access aside = {add_aside(total.access, Layout::of(merging.extents, plan_.lanes(), lane_axis)), index};
        piece.stores[k].access = aside;
        piece.stores[k].fresh = true;
        const TermId part = merging.add({.kind = Term::Kind::Load, .access = aside});
        total.value =
            &piece == &pieces[1]
                ? part
                : merging.add({.kind = Term::Kind::Apply, .op = total.combine, .operands = {total.value, part}});
      }
      total.fresh = false;
    }
    retile(merging);
    return merging;
  }

  // One along which all the results lie side by side.
  std::optional<size_t> contiguous_loop(const Kernel& kernel) const {
    const std::optional<size_t> lanes = kernel.tiling.lane_axis;
    if (lanes && !contains(kernel.reduced, *lanes)) return lanes;
    for (size_t loop = 0; loop < kernel.extents.size(); ++loop) {
      const auto is_row = [&](const Store& store) { return plan_.stride(store.access, loop) == 1; };
      if (kernel.extents[loop] > 1 && std::ranges::all_of(kernel.stores, is_row)) return loop;
    }
    return std::nullopt;
  }

  BufferId add_aside(const Access& total, Layout layout) {
    layout.offset = round_up(plan_.scratch_size, line_bytes / element_bytes());
    plan_.scratch_size = layout.offset + layout.size;
    return plan_.add({.name = "part of " + plan_.buffers[total.buffer].name, .layout = layout, .placed = true});
  }

  void retile(Kernel& kernel) const {
    const Tiling old = std::exchange(kernel.tiling, choose_tiling(plan_, kernel, kernel.tiling.lane_axis));
    kernel.tiling.backwards = old.backwards;
    kernel.tiling.alternating = kernel.tiling.pass_axis ? 0 : old.alternating;
  }

  Plan& plan_;
  Crew crew_;
  std::map<BufferId, Home> homes_, wanted_;
};

}  // namespace

void split_kernels(Plan& plan, Crew crew) {
  Splitting(plan, crew).run();
  const int64_t line = line_bytes / bytes_of(plan.precision);
  plan.forker = round_up(plan.scratch_size, line);
  plan.scratch_size = *plan.forker + line;
}

}  // namespace netc
