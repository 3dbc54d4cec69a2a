// Puts off one pattern's update of a large matrix until the next pattern's product reads that matrix, which then comes
// from the second-level cache once and not twice. The arithmetic stays the same, and Phase::Finish makes the last one.
#include <algorithm>

#include "compiler/schedule/plan.hpp"

namespace netc {
namespace {

// Copies a formula into a kernel, whose loops `point` maps to those that it had.
TermId copy_term(const Kernel& from, TermId id, const IndexMap& point, Kernel& to) {
  Term term = from.terms[id];
  for (TermId& operand : term.operands) operand = copy_term(from, operand, point, to);
  if (term.access.pick) term.access.pick = copy_term(from, *term.access.pick, point, to);
  term.access.index = compose(term.access.index, point, to.extents.size());
  return to.add(std::move(term));
}

bool covers_once(const Plan& plan, const Kernel& kernel, const Access& access) {
  const Shape& shape = plan.layout(access).shape;
  AxisSet seen = 0;
  for (size_t axis = 0; axis < kernel.pattern_axis(); ++axis) {
    const auto found = std::ranges::find(access.index, Affine::along(axis, kernel.extents.size()));
    if (found == access.index.end()) return false;
    const size_t own = found - access.index.begin();
    if (shape[own] != kernel.extents[axis]) return false;
    seen |= AxisSet{1} << own;
  }
  return !access.pick && std::popcount(seen) == kernel.pattern_axis() && size_of(kernel.extents) == size_of(shape);
}

// Whether it is matrix += column · row.
bool adds_outer_product(const Plan& plan, const Kernel& kernel) {
  const auto& [access, value, combine, fresh] = kernel.stores[0];
  const Term& sum = kernel.terms[value];
  if (kernel.stores.size() > 1 || kernel.reduced != 0 || sum.kind != Term::Kind::Fma) return false;
  const Layout& layout = plan.layout(access);
  const auto term = [&](size_t k) -> const Term& { return kernel.terms[sum.operands[k]]; };
  return layout.region == Region::Parameters && layout.padded_axis && covers_once(plan, kernel, access) &&
         term(2).access == access && term(0).axes != 0 && term(1).axes != 0 && (term(0).axes & term(1).axes) == 0 &&
         kernel.loads_of(access.buffer).size() == 1;
}

class Deferral {
 public:
  // Gives the kernels that take the update's place, and run before and after the batch.
  static std::vector<Kernel> of(Plan& plan, const Kernel& update, Kernel& reader) {
    Deferral deferral(plan, update);
    const TermId old = reader.loads_of(update.stores[0].access.buffer)[0];
    deferral.renew_in(reader, old);
    Kernel& last = deferral.kernels_.emplace_back(Kernel{.phase = Phase::Finish, .extents = update.extents});
    last.stores = {{update.stores[0].access, deferral.updated(last, update.stores[0].access)}};
    return std::move(deferral.kernels_);
  }

 private:
  Deferral(Plan& plan, const Kernel& update) : plan_(plan) {
    const Term& sum = update.terms[update.stores[0].value];
    // Adding −0 · 0 changes no number, not even −0.
    factors_ = {keep(update, sum.operands[0], -0.0), keep(update, sum.operands[1], 0)};
  }

  // The buffer has the matrix's axes, and one element along those that the factor lacks.
  BufferId keep(const Kernel& update, TermId factor, double at_first) {
    const Access& matrix = update.stores[0].access;
    const Subspace loops(update.extents, [&](size_t axis) {
      return contains(update.terms[factor].axes, axis) || axis == update.pattern_axis();
    });
    const IndexMap index = compose(matrix.index, loops.embedding, loops.shape.size());
    Shape shape = plan_.layout(matrix).shape;
    for (size_t k = 0; k < shape.size(); ++k)
      shape[k] = index[k] == Affine::fixed(0, loops.shape.size()) ? 1 : shape[k];
    const BufferId buffer =
        plan_.add({.name = "owed to " + plan_.buffers[matrix.buffer].name, .layout = Layout::of(shape, plan_.lanes())});

    Kernel clear = {.phase = Phase::Prepare, .extents = loops.shape}, copy = {.extents = loops.shape};
    clear.stores = {{{buffer, index}, clear.add({.number = at_first})}};
    copy.stores = {{{buffer, index}, copy_term(update, factor, loops.embedding, copy)}};
    kernels_.insert(kernels_.end(), {clear, copy});
    return buffer;
  }

  TermId updated(Kernel& kernel, const Access& matrix) const {
    Few<TermId> operands;
    for (const BufferId factor : factors_) {
      Access access = {factor, matrix.index};
      for (size_t k = 0; k < access.index.size(); ++k) {
        if (plan_.layout(access).shape[k] == 1) access.index[k] = Affine::fixed(0, kernel.extents.size());
      }
      operands.push_back(kernel.add({.kind = Term::Kind::Load, .access = std::move(access)}));
    }
    operands.push_back(kernel.add({.kind = Term::Kind::Load, .access = matrix}));
    return kernel.add({.kind = Term::Kind::Fma, .operands = std::move(operands)});
  }

  void renew_in(Kernel& reader, TermId old) const {
    const std::vector<Term> terms = std::exchange(reader.terms, {});
    std::vector<TermId> image;
    for (Term term : terms) {
      for (TermId& operand : term.operands) operand = image[operand];
      if (term.access.pick) term.access.pick = image[*term.access.pick];
      image.push_back(image.size() == old ? updated(reader, term.access) : reader.add(std::move(term)));
    }
    for (Store& store : reader.stores) store.value = image[store.value];
    reader.renewed = image[old];
  }

  Plan& plan_;
  std::array<BufferId, 2> factors_;
  std::vector<Kernel> kernels_;
};

bool can_renew(const Plan& plan, const Kernel& reader, BufferId matrix) {
  const std::vector<TermId> loads = reader.loads_of(matrix);
  return reader.reduced != 0 && !reader.renewed && !reader.stores[0].access.pick && loads.size() == 1 &&
         covers_once(plan, reader, reader.terms[loads[0]].access);
}

}  // namespace

void defer_updates(Plan& plan) {
  if (!plan.one_phase() || plan.repetitive) return;
  for (Kernel& kernel : std::exchange(plan.kernels, {})) {
    const BufferId matrix = kernel.stores[0].access.buffer;
    const auto reader =
        std::ranges::find_if(plan.kernels, [&](const Kernel& k) { return !k.loads_of(matrix).empty(); });
    if (adds_outer_product(plan, kernel) && reader != plan.kernels.end() && can_renew(plan, *reader, matrix)) {
      std::ranges::move(Deferral::of(plan, kernel, *reader), std::back_inserter(plan.kernels));
    } else {
      plan.kernels.push_back(std::move(kernel));
    }
  }
  std::ranges::stable_sort(plan.kernels, {}, &Kernel::phase);
}

}  // namespace netc
