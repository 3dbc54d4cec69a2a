// Chooses the loop that each kernel's lanes run along, and transposes the operands that lie across it.
#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/schedule/plan.hpp"

namespace netc {
namespace {

class LaneChoice {
 public:
  explicit LaneChoice(Plan& plan) : plan_(plan) {}

  void run() {
    for (Kernel& kernel : std::exchange(plan_.kernels, {})) {
      if (!kernel.source_axis) {
        Option best = cheapest(std::move(kernel));
        for (auto& [buffer, transposition] : best.transpositions) {
          made_.insert(buffer);
          plan_.kernels.insert(place_for(transposition), std::move(transposition));
        }
        kernel = std::move(best.kernel);
      }
      plan_.kernels.push_back(std::move(kernel));
    }
    std::ranges::stable_partition(plan_.kernels, [](const Kernel& kernel) { return kernel.phase == Phase::Prepare; });
  }

 private:
  struct Option {
    Kernel kernel;
    std::map<BufferId, Kernel> transpositions;  // by the copy that each fills
    double cycles = 0;
  };

  // In a step of one pattern, weights are transposed while the forward pass waits for its results, and not when the
  // backward pass needs them.
  std::vector<Kernel>::iterator place_for(const Kernel& transposition) {
    const Access& source = transposition.terms[0].access;
    if (!plan_.one_phase() || plan_.terse || plan_.layout(source).region != Region::Parameters)
      return plan_.kernels.end();
    const auto first = std::ranges::find_if(
        plan_.kernels, [&](const Kernel& kernel) { return !kernel.loads_of(source.buffer).empty(); });
    return first != plan_.kernels.end() && first->renewed ? first + 1 : first;
  }

  bool possible(const Kernel& kernel, size_t axis) const {
    bool possible = kernel.extents[axis] > 1 && (!kernel.renewed || plan_.stride(kernel.renewal().access, axis) == 1);
    kernel.for_each_load([&](const Access& load) {
      possible &= axis != kernel.pattern_axis() || plan_.layout(load).region != Region::Data;  // rows lie anywhere
    });
    for (const auto& [access, value, combine, fresh] : kernel.stores) {
      const bool scattered = access.pick && contains(kernel.terms[*access.pick].axes, axis);
      possible &= contains(kernel.reduced, axis) || (plan_.stride(access, axis) == 1 && !scattered);
    }
    return possible;
  }

  Option cheapest(Kernel kernel) {
    const size_t patterns = kernel.pattern_axis();
    if (plan_.tile.lanes == LanesAre::Patterns && !contains(kernel.reduced, patterns) && possible(kernel, patterns)) {
      return with_lanes(std::move(kernel), patterns);
    }
    if (patterns == 0 && possible(kernel, 0)) return with_lanes(std::move(kernel), 0);
    Option best = {kernel};
    best.kernel.tiling = tiling_for(kernel, std::nullopt);
    best.cycles = best.kernel.tiling.cycles;
    for (size_t axis = 0; axis <= patterns; ++axis) {
      if (!possible(kernel, axis)) continue;
      if (Option option = with_lanes(kernel, axis); option.cycles <= best.cycles) best = std::move(option);
    }
    return best;
  }

  const Tiling& tiling_for(const Kernel& kernel, std::optional<size_t> axis) {
    const auto [entry, fresh] = tilings_.try_emplace({fingerprint(plan_, kernel), axis});
    if (fresh) entry->second = choose_tiling(plan_, kernel, axis);
    return entry->second;
  }

  Option with_lanes(Kernel kernel, size_t axis) {
    Option option = {std::move(kernel)};
    for (Term& term : option.kernel.terms) {
      if (term.kind == Term::Kind::Load) transpose_if_better(option, term, axis);
    }
    option.kernel.tiling = tiling_for(option.kernel, axis);
    option.cycles += option.kernel.tiling.cycles;
    return option;
  }

  void transpose_if_better(Option& option, Term& load, size_t axis) {
    Access& access = load.access;
    const int64_t stride = plan_.stride(access, axis);
    const auto moves = [&](const Affine& index) { return index.strides[axis] != 0; };
    if (stride == 0 || stride == 1 || std::ranges::count_if(access.index, moves) != 1) return;
    const size_t wanted = std::ranges::find_if(access.index, moves) - access.index.begin();
    if (access.index[wanted].strides[axis] != 1) return;

    const Buffer source = plan_.buffers[access.buffer];
    const Layout& layout = source.layout;
    const std::optional<size_t> contiguous = layout.contiguous_axis();
    if (!contiguous || (source.per_pattern && option.kernel.loop != 0)) return;
    const bool beforehand = !source.per_pattern && !plan_.one_phase() && option.kernel.phase != Phase::Finish;

    const auto [copy, first] = copies_.try_emplace({access.buffer, wanted});
    if (first)
      copy->second = plan_.add({.name = source.name + "'",
                                .layout = Layout::of(layout.shape, plan_.lanes(), wanted),
                                .per_pattern = source.per_pattern});
    if (!made_.contains(copy->second) && !option.transpositions.contains(copy->second)) {
      Kernel transposition = plan_.transposition(beforehand ? Phase::Prepare : option.kernel.phase, access.buffer,
                                                 *contiguous, copy->second, wanted);
      double gathering = 1;  // about a cycle for each element
      for (size_t loop = 0; loop < option.kernel.extents.size(); ++loop) {
        if (contains(load.axes, loop)) gathering *= static_cast<double>(option.kernel.extents[loop]);
      }
      const double cycles = transposition.tiling.cycles / plan_.rounds(option.kernel);
      if (cycles > 2 * gathering) return;
      option.cycles += cycles;
      option.transpositions.emplace(copy->second, std::move(transposition));
    }
    access.buffer = copy->second;
  }

  Plan& plan_;
  std::map<std::pair<BufferId, size_t>, BufferId> copies_;  // by source and contiguous axis
  std::set<BufferId> made_;
  std::map<std::pair<Fingerprint, std::optional<size_t>>, Tiling> tilings_;
};

}  // namespace

void choose_lanes(Plan& plan) {
  constexpr int ample_code = 2000;
  int code = 0;
  std::set<Fingerprint> seen;
  for (const Kernel& kernel : plan.kernels) {
    code += !plan.repetitive || seen.insert(fingerprint(plan, kernel)).second ? kernel.cost() : 0;
    const double vectors = std::ceil(static_cast<double>(size_of(kernel.extents)) / plan.lanes());
    plan.work += plan.rounds(kernel) * (10 + vectors * kernel.cost() / (kernel.reduced != 0 ? 6 : 2));
  }
  plan.terse = code > ample_code;
  LaneChoice(plan).run();
}

}  // namespace netc
