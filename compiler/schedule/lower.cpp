// Gives each stored value a buffer, and a kernel for each of its pieces with everything else inlined.
#include <algorithm>
#include <cassert>

#include "compiler/schedule/plan.hpp"
#include "compiler/schedule/storage.hpp"

namespace netc {
namespace {

// One array that goes into a stored value.
struct Part {
  NodeId source;
  IndexMap target;
  bool fresh = false;  // nothing has gone into its elements before
  std::optional<NodeId> pick;
  std::vector<int64_t> pick_steps;
};

// How far each index of the map moves for one step along an axis of its domain.
std::vector<int64_t> steps_along(const IndexMap& map, size_t axis) {
  std::vector<int64_t> steps;
  for (const Affine& index : map) steps.push_back(index.strides[axis]);
  return steps;
}

// How many different elements a part goes into, if each of its results has an element to itself.
std::optional<int64_t> distinct_targets(const Affine& position, const Shape& domain) {
  std::vector<std::pair<int64_t, int64_t>> steps;
  for (size_t axis = 0; axis < domain.size(); ++axis) {
    if (position.strides[axis] != 0) steps.emplace_back(std::abs(position.strides[axis]), domain[axis]);
  }
  std::ranges::sort(steps);
  int64_t reach = 0, count = 1;
  for (const auto& [stride, extent] : steps) {
    if (stride <= reach) return std::nullopt;
    reach += stride * (extent - 1);
    count *= extent;
  }
  return count;
}

// Marks the parts that come first at all their elements, if these fill the array, so that it need not be cleared.
bool find_fresh_parts(const Graph& graph, const Shape& shape, std::vector<Part>& parts) {
  constexpr int64_t most_to_trace = 1 << 16;
  const int64_t size = size_of(shape);
  std::vector<bool> written(size <= most_to_trace ? size : 0), fresh(parts.size());
  int64_t filled = 0, traced = 0;
  for (size_t k = 0; k < parts.size() && filled < size; ++k) {
    const Shape& domain = graph.node(parts[k].source).shape;
    Affine position = flat_index(normalised(parts[k].target, domain), row_major_strides(shape), domain.size());
    const std::optional<int64_t> count = distinct_targets(position, domain);
    if (!count || parts[k].pick) return false;
    int64_t first_here = *count;
    if (k > 0 || *count < size) {
      if (written.empty() || (traced += *count) > 2 * most_to_trace) return false;
      const Subspace moving(domain, [&](size_t axis) { return position.strides[axis] != 0; });
      position = compose({position}, moving.embedding, moving.shape.size())[0];
      for_each_point(moving.shape, [&](const auto& point) {
        first_here -= written[position.at(point)];
        written[position.at(point)] = true;
      });
    }
    if (first_here != 0 && first_here != *count) return false;
    fresh[k] = first_here > 0;
    filled += first_here;
  }
  for (size_t k = 0; k < parts.size(); ++k) parts[k].fresh = filled == size && fresh[k];
  return filled == size;
}

class Lowering {
 public:
  Lowering(const Job& job, Tile tile)
      : job_(job),
        graph_(job.computation.graph),
        one_phase_(tile.patterns == 1 && tile.whole_batch),
        storage_(choose_storage(job.computation, !one_phase_)),
        buffers_(graph_.size()),
        plan_{.target = job.target, .precision = job.precision, .tile = tile} {}

  Plan run() {
    const std::vector<NodeId>& roots = job_.computation.roots;
    const std::vector<NodeId> order = ancestors(graph_, roots);
    for (const NodeId id : order) {
      if (graph_.node(id).kind == Kind::Site) place_site(id);
      if (graph_.node(id).kind == Kind::Table) place_table(id);
    }
    for (size_t k = 0; k < roots.size(); ++k) place_result(k);
    for (const NodeId id : order) {
      if (storage_[id] == Storage::Stored) compute(id);
    }
    for (const auto& [id, to, phase] : copies_) add_kernel(graph_.size(), phase, graph_.node(id).rate, whole(id), to);
    // Work is done as soon as its operands are there, while they are in the cache.
    std::ranges::stable_sort(kernels_, {},
                             [](const auto& kernel) { return std::pair(kernel.second.phase, kernel.first); });
    for (auto& [position, kernel] : kernels_) plan_.kernels.push_back(std::move(kernel));
    return std::move(plan_);
  }

 private:
  Phase phase_of(Rate rate) const {
    return one_phase_ || rate == Rate::Pattern ? Phase::Tile : rate == Rate::Batch ? Phase::Finish : Phase::Prepare;
  }

  BufferId add_scratch(std::string name, const Shape& shape, Rate rate) {
    const bool per_pattern = rate == Rate::Pattern, across = per_pattern && plan_.tile.lanes == LanesAre::Patterns;
    return plan_.add({std::move(name), Layout::of(join(shape, {per_pattern ? plan_.tile.patterns : 1}), plan_.lanes(),
                                                  across ? std::optional(shape.size()) : std::nullopt)});
  }

  std::string name_of(NodeId id) const { return graph_.name(id).empty() ? fmt::format("v{}", id) : graph_.name(id); }

  BufferId buffer_of(NodeId id) {
    if (!buffers_[id]) buffers_[id] = add_scratch(name_of(id), graph_.node(id).shape, graph_.node(id).rate);
    return *buffers_[id];
  }

  // The tile's rows of data as one array, [cell, pattern].
  BufferId cells() {
    if (cells_) return *cells_;
    const int64_t width = job_.row.width;
    const Layout layout = {.region = Region::Data, .shape = {width, plan_.tile.patterns}, .strides = {1, width}};
    cells_ = plan_.add({"rows", layout, true, true});
    if (plan_.tile.lanes == LanesAre::Patterns) {
      const BufferId rows = std::exchange(*cells_, add_scratch("cells", {width}, Rate::Pattern));
      kernels_.emplace_back(0, plan_.transposition(Phase::Tile, rows, 0, *cells_, 1));
    }
    return *cells_;
  }

  void place_site(NodeId id) {
    const Site site = graph_.node(id).site;
    if (site.role == Role::Cells) {
      buffers_[id] = cells();
      return;
    }
    if (job_.sites.contains(site)) buffers_[id] = plan_.add({name_of(id), job_.sites.at(site), true});
    plan_.sites[site] = buffer_of(id);
    plan_.buffers[buffer_of(id)].kept = true;
    if (job_.sites.contains(site)) site_at_[{job_.sites.at(site).region, job_.sites.at(site).offset}] = buffer_of(id);
  }

  void place_result(size_t k) {
    const NodeId id = job_.computation.roots[k];
    const Node& node = graph_.node(id);
    const auto given = job_.results.find(k);
    const bool given_place = given != job_.results.end();
    const auto site = given_place ? site_at_.find({given->second.region, given->second.offset}) : site_at_.end();

    BufferId result = 0;
    if (site != site_at_.end()) {
      result = site->second;
    } else {
      result =
          given_place ? plan_.add({name_of(id), given->second, true}) : add_scratch(name_of(id), node.shape, node.rate);
    }
    plan_.results.push_back(result);
    plan_.buffers[result].kept = true;
    if (site == site_at_.end() && !buffers_[id]) {
      buffers_[id] = result;
    } else if (buffers_[id] != result) {
      copies_.push_back({id, result, phase_of(site != site_at_.end() ? Rate::Batch : node.rate)});
    }
  }

  void place_table(NodeId id) {
    Layout layout = Layout::of(join(graph_.node(id).shape, {1}), plan_.lanes());
    layout.region = Region::Tables;
    layout.offset = plan_.tables.size();
    plan_.tables.resize(layout.offset + layout.size);
    auto element = graph_.node(id).elements->begin();
    layout.for_each_position([&](int64_t position) { plan_.tables[position] = *element++; });
    buffers_[id] = plan_.add({name_of(id), layout, true, true});
  }

  void compute(NodeId id) {
    const Node& node = graph_.node(id);
    if (node.kind == Kind::Site || node.kind == Kind::Table) return;
    if (node.kind == Kind::Max) {
      add_kernel(id, phase_of(node.rate), node.rate, {node.operands[0], node.maps[0], true}, buffer_of(id))
          .stores[0]
          .combine = Op::Max;
    } else if (node.kind == Kind::Sum || node.kind == Kind::Scatter || node.kind == Kind::Total) {
      compute_sum(id);
    } else {
      add_kernel(id, phase_of(node.rate), node.rate, whole(id), buffer_of(id));
    }
  }

  Part whole(NodeId id) const { return {id, identity_map(graph_.node(id).shape.size()), true}; }

  std::vector<Part> parts_of(NodeId id) const {
    std::vector<Part> parts, open = {whole(id)};
    while (!open.empty()) {
      const Part outer = std::move(open.back());
      open.pop_back();
      const Node& node = graph_.node(outer.source);
      for (size_t k = 0; k < (node.kind == Kind::Scatter ? 1 : node.operands.size()); ++k) {
        const NodeId operand = node.operands[k];
        Part part = {operand, outer.target};
        if (node.kind == Kind::Scatter) {
          part.pick = node.operands[1];
          part.pick_steps = steps_along(outer.target, node.axis);
        }
        if (!node.maps.empty()) part.target = compose(outer.target, node.maps[k], graph_.node(operand).shape.size());
        (storage_[operand] == Storage::Merged ? open : parts).push_back(std::move(part));
      }
    }
    std::ranges::stable_sort(parts, {}, &Part::source);
    return parts;
  }

  void compute_sum(NodeId id) {
    const Node& node = graph_.node(id);
    const Rate rate = node.kind == Kind::Total ? Rate::Pattern : node.rate;
    const bool across_tiles = node.kind == Kind::Total && !plan_.tile.whole_batch;
    std::vector<Part> parts = parts_of(id);
    if (across_tiles || !find_fresh_parts(graph_, node.shape, parts)) {
      auto [clear, point] = start_kernel(across_tiles ? Phase::Prepare : phase_of(rate), node.shape, node.rate);
      clear.stores = {{access(clear, buffer_of(id), point), clear.add({.number = 0})}};
      kernels_.emplace_back(parts[0].source, std::move(clear));
    }
    for (const Part& part : parts) {
      add_kernel(std::max(part.source, part.pick.value_or(0)), phase_of(rate), rate, part, buffer_of(id));
    }
  }

  // A kernel with no work yet, and the map from its loops into the domain.
  std::pair<Kernel, IndexMap> start_kernel(Phase phase, const Shape& domain, Rate rate) const {
    const Shape box = join(domain, {rate == Rate::Pattern ? plan_.tile.patterns : 1});
    Subspace loops(box, [&](size_t axis) { return box[axis] > 1 || axis == domain.size(); });
    loops.embedding.pop_back();
    return {{.phase = phase, .extents = loops.shape}, loops.embedding};
  }

  Kernel& add_kernel(size_t position, Phase phase, Rate rate, const Part& part, BufferId to) {
    auto [kernel, point] = start_kernel(phase, graph_.node(part.source).shape, rate);
    Store store = {access(kernel, to, compose(part.target, point, kernel.extents.size()))};
    store.fresh = part.fresh;
    store.value = buffers_[part.source] == to ? formula(kernel, part.source, point) : term(kernel, part.source, point);
    if (part.pick) store.access.pick = term(kernel, *part.pick, point);
    store.access.pick_steps = part.pick_steps;
    for (size_t axis = 0; axis < kernel.extents.size(); ++axis)
      kernel.reduced |= AxisSet{kernel.extents[axis] > 1} << axis;
    kernel.reduced &= ~kernel.axes_of(store.access);
    kernel.stores = {std::move(store)};
    return kernels_.emplace_back(position, std::move(kernel)).second;
  }

  Access access(const Kernel& kernel, BufferId buffer, IndexMap index) const {
    index.push_back(Affine::fixed(0, kernel.extents.size()));
    index.back().strides.back() = plan_.buffers[buffer].layout.shape.back() > 1;
    return {buffer, std::move(index)};
  }

  // From a node's elements to those of its buffer.
  IndexMap addressing(NodeId id) const {
    const Node& node = graph_.node(id);
    if (node.kind != Kind::Site || node.site.role != Role::Cells) return identity_map(node.shape.size());
    return {{*job_.row.offsets[node.site.index], row_major_strides(node.shape)}};
  }

  Access element(const Kernel& kernel, NodeId id, const IndexMap& index) {
    return access(kernel, buffer_of(id), compose(addressing(id), index, kernel.extents.size()));
  }

  TermId term(Kernel& kernel, NodeId id, const IndexMap& index) {
    const Kind kind = graph_.node(id).kind;
    if (storage_[id] != Storage::Stored || kind == Kind::Constant || kind == Kind::View)
      return formula(kernel, id, index);
    return kernel.add({.kind = Term::Kind::Load, .access = element(kernel, id, index)});
  }

  TermId formula(Kernel& kernel, NodeId id, const IndexMap& index) {
    const Node& node = graph_.node(id);
    const auto viewed = [&] { return compose(node.maps[0], index, kernel.extents.size()); };
    switch (node.kind) {
      case Kind::Constant: return kernel.add({.number = node.number});
      case Kind::Iota: return kernel.add({.kind = Term::Kind::Index, .index = index[0]});
      case Kind::View: return term(kernel, node.operands[0], viewed());
      case Kind::Lookup: {
        Access from = element(kernel, node.operands[0], viewed());
        from.pick = term(kernel, node.operands[1], index);
        from.pick_steps = steps_along(addressing(node.operands[0]), node.axis);
        return kernel.add({.kind = Term::Kind::Load, .access = std::move(from)});
      }
      default: assert(node.kind == Kind::Map); return arithmetic(kernel, node, index);
    }
  }

  // Whether a product fuses with a sum depends on the graph alone, so every kernel that recomputes it agrees.
  TermId arithmetic(Kernel& kernel, const Node& node, const IndexMap& index) {
    const auto apply = [&](Op op, std::vector<TermId> operands) {
      return kernel.add({.kind = Term::Kind::Apply, .op = op, .operands = std::move(operands)});
    };
    const auto operand = [&](const Node& of, size_t k) { return term(kernel, of.operands[k], index); };
    for (const size_t k : {1, 0}) {
      if (!(node.is(Op::Add) || node.is(Op::Sub)) || storage_[node.operands[k]] != Storage::InlineOnce) continue;
      const Node& product = graph_.node(node.operands[k]);
      if (!product.is(Op::Mul) && !product.is(Op::Square)) continue;
      std::vector<TermId> operands = {operand(product, 0), operand(product, product.operands.size() - 1),
                                      operand(node, 1 - k)};
      if (TermId& subtracted = operands[k == 1 ? 0 : 2]; node.is(Op::Sub)) subtracted = apply(Op::Neg, {subtracted});
      return kernel.add({.kind = Term::Kind::Fma, .operands = std::move(operands)});
    }
    std::vector<TermId> operands;
    for (size_t k = 0; k < node.operands.size(); ++k) operands.push_back(operand(node, k));
    return node.is(Op::Square) ? apply(Op::Mul, {operands[0], operands[0]}) : apply(node.op, std::move(operands));
  }

  const Job& job_;
  const Graph& graph_;
  bool one_phase_;
  std::vector<Storage> storage_;
  std::vector<std::optional<BufferId>> buffers_;  // by node
  std::optional<BufferId> cells_;
  std::map<std::pair<Region, int64_t>, BufferId> site_at_;
  std::vector<std::tuple<NodeId, BufferId, Phase>> copies_;  // of results that cannot be computed in place
  std::vector<std::pair<size_t, Kernel>> kernels_;           // each with the node that it must follow
  Plan plan_;
};

}  // namespace

Plan lower(const Job& job, Tile tile) { return Lowering(job, tile).run(); }

}  // namespace netc
