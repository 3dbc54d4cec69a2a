// Gives each stored value a buffer, and a kernel for each of its pieces.
#include <algorithm>
#include <deque>

#include "compiler/schedule/formula.hpp"
#include "compiler/schedule/parts.hpp"

namespace netc {
namespace {

// When a kernel runs, and for how many patterns at a time.
struct When {
  Phase phase;
  Position position;
  int64_t patterns;
};

class Lowering {
 public:
  Lowering(const Job& job, Tile tile)
      : job_(job),
        graph_(job.computation.graph),
        order_(job.computation),
        plan_{.target = job.target,
              .precision = job.precision,
              .tile = tile,
              .loops = order_.loops,
              .settle_limit = job.settle_limit,
              .turn = job.turn},
        storage_(choose_storage(job.computation, order_, !plan_.one_phase())),
        buffers_(graph_.size()),
        formulas_(job, plan_, storage_, [this](NodeId id) { return buffer_of(id); }) {}

  Plan run() {
    for (const auto& [site, layout] : job_.sites) {
      if (site.role == Role::Weight && layout.shape.size() > 2)
        weight_axes_.emplace(Shape(layout.shape.begin(), layout.shape.end() - 1), layout.contiguous_axis());
    }
    for (const NodeId id : order_.nodes) {
      if (graph_.node(id).kind == Kind::Site) place_site(id);
      if (graph_.node(id).kind == Kind::Table) place_table(id);
      if (graph_.node(id).kind == Kind::Link && !graph_.node(id).settles()) place_state(id);
    }
    for (size_t k = 0; k < job_.computation.roots.size(); ++k) place_result(k);
    for (const NodeId id : order_.nodes) {
      if (storage_[id] == Storage::Stored) compute(id);
    }
    for (const NodeId id : order_.nodes) {
      if (graph_.node(id).kind == Kind::Link) feed_link(id);
    }
    copy_results();
    // Work is done as soon as its operands are there, while they are in the cache.
    std::vector<std::tuple<Phase, Position, size_t>> turns;
    turns.reserve(kernels_.size());
    for (const auto& [position, kernel] : kernels_) turns.emplace_back(kernel.phase, position, turns.size());
    std::ranges::sort(turns);
    plan_.kernels.reserve(turns.size());
    for (const auto& [phase, position, k] : turns) plan_.kernels.push_back(std::move(kernels_[k].second));
    return std::move(plan_);
  }

 private:
  Position last() const { return order_.owners.size() - 1; }

  Phase phase_of(Rate rate) const {
    return plan_.one_phase() || rate == Rate::Pattern ? Phase::Tile
           : rate == Rate::Batch                      ? Phase::Finish
                                                      : Phase::Prepare;
  }
  Phase phase_of(NodeId id, Rate rate) const {
    return rate == Rate::Pattern && order_.backward.contains(id) ? Phase::Back : phase_of(rate);
  }
  int64_t patterns(Rate rate, LoopId loop = 0) const {
    return rate != Rate::Pattern ? 1 : order_.loops[loop].in_time != 0 ? plan_.tile.width() : plan_.tile.patterns;
  }
  // For work on a node that can start at that position.
  When when(NodeId id, Position earliest) const {
    const Rate rate = graph_.node(id).rate;
    return {phase_of(id, rate), order_.within(order_.loop_of(id), earliest), patterns(rate, order_.loop_of(id))};
  }

  Layout layout_for(const Shape& shape, int64_t patterns) const {
    const bool across = plan_.tile.lanes == LanesAre::Patterns && patterns > 1;
    const auto like = patterns == 1 ? weight_axes_.find(shape) : weight_axes_.end();
    const std::optional<size_t> innermost = like != weight_axes_.end() ? like->second : std::nullopt;
    return Layout::of(join(shape, {patterns}), plan_.lanes(), across ? shape.size() : innermost);
  }
  BufferId add_scratch(std::string name, const Shape& shape, Rate rate) {
    return plan_.add(
        {.name = std::move(name), .layout = layout_for(shape, patterns(rate)), .per_pattern = rate == Rate::Pattern});
  }

  std::string name_of(NodeId id) const { return graph_.name(id).empty() ? fmt::format("v{}", id) : graph_.name(id); }

  BufferId buffer_of(NodeId id) {
    if (!buffers_[id]) buffers_[id] = add_scratch(name_of(id), graph_.node(id).shape, graph_.node(id).rate);
    return *buffers_[id];
  }

  // The tile's rows of data as one array, [cell, pattern].
  BufferId rows() {
    const int64_t width = job_.row.width;
    const Layout layout = {.region = Region::Data, .shape = {width, plan_.tile.patterns}, .strides = {1, width}};
    if (!rows_)
      rows_ = plan_.add({.name = "rows", .layout = layout, .placed = true, .kept = true, .per_pattern = true});
    return *rows_;
  }

  // The same, with the patterns side by side.
  BufferId columns() {
    if (columns_) return *columns_;
    const Layout layout = Layout::of({job_.row.width, plan_.tile.patterns}, plan_.lanes(), 1);
    columns_ = plan_.add({.name = "cells", .layout = layout, .per_pattern = true});
    kernels_.emplace_back(0, plan_.transposition(Phase::Tile, rows(), 0, *columns_, 1));
    return *columns_;
  }

  // A scalar has no units to fill a vector with, but the steps of a sequence can.
  bool reads_columns(const Node& site) const {
    const bool among_steps =
        size_of(site.shape) == 1 && plan_.tile.patterns >= plan_.lanes() && job_.row.width <= plan_.lanes();
    return plan_.tile.lanes == LanesAre::Patterns || among_steps;
  }

  void place_site(NodeId id) {
    const Site site = graph_.node(id).site;
    if (site.role == Role::Cells) {
      buffers_[id] = reads_columns(graph_.node(id)) ? columns() : rows();
      return;
    }
    if (job_.sites.contains(site)) buffers_[id] = plan_.add({name_of(id), job_.sites.at(site), true});
    plan_.sites[site] = buffer_of(id);
    plan_.buffers[buffer_of(id)].kept = true;
    if (job_.sites.contains(site)) site_at_[{job_.sites.at(site).region, job_.sites.at(site).offset}] = buffer_of(id);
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

  // A link through time is read and written one step apart, in a buffer with room for one more step. A carry takes
  // that step from each tile to the next.
  void place_state(NodeId id) {
    const Node& node = graph_.node(id);
    const int64_t all = plan_.tile.patterns, width = plan_.tile.width();
    const BufferId track = plan_.add(
        {.name = name_of(id), .layout = layout_for(node.shape, all + width), .kept = true, .per_pattern = true});
    const auto stretch = [&](int64_t first, int64_t count) {
      Layout layout = plan_.buffers[track].layout;
      layout.offset = first * layout.pattern_stride();
      layout.shape.back() = count;
      if (layout.padded_axis == node.shape.size()) layout.padded_axis.reset();
      return plan_.add({.name = name_of(id), .layout = layout, .placed = true, .per_pattern = true, .part_of = track});
    };
    const bool forwards = node.site.role == Role::Previous;
    const BufferId carry =
        plan_.add({.name = name_of(id), .layout = layout_for(node.shape, width), .kept = true, .per_pattern = true});
    const BufferId written = stretch(forwards ? width : 0, all);
    buffers_[id] = stretch(forwards ? 0 : width, all);
    plan_.states.push_back({forwards, carry, *buffers_[id], written});

    const Phase phase = phase_of(id, Rate::Pattern);
    add_copy({phase, 0, width}, node.shape, carry, stretch(forwards ? 0 : all, width));
    add_copy({phase, last(), width}, node.shape, stretch(forwards ? all : 0, width), carry);
    written_[id] = written;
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
    plan_.results_come_back |= phase_of(id, node.rate) == Phase::Back;
    if (site == site_at_.end() && !buffers_[id]) {
      buffers_[id] = result;
    } else if (buffers_[id] != result) {
      copies_.emplace_back(id, result, phase_of(id, site != site_at_.end() ? Rate::Batch : node.rate));
    }
  }

  // In one phase, a copy comes as soon as nothing reads the old value, and can then join the kernel that it copies
  // from.
  void copy_results() {
    std::vector<Position> last_read(plan_.buffers.size());
    for (const auto& [position, kernel] : kernels_) {
      kernel.for_each_load(
          [&](const Access& load) { last_read[load.buffer] = std::max(last_read[load.buffer], position); });
    }
    for (const auto& [id, to, phase] : copies_) {
      const Position at = plan_.one_phase() ? std::max(order_.positions[id], last_read[to]) : last();
      add_kernel({phase, at, patterns(graph_.node(id).rate)}, whole(graph_, id), to);
    }
  }

  void compute(NodeId id) {
    const Node& node = graph_.node(id);
    const When now = when(id, order_.positions[id]);
    switch (node.kind) {
      case Kind::Site:
      case Kind::Link:
      case Kind::Table: return;
      case Kind::Sum:
      case Kind::Scatter:
      case Kind::Total: return compute_sum(id);
      case Kind::Max:
        add_kernel(now, {node.operands[0], node.maps[0], true}, buffer_of(id)).stores[0].combine = Op::Max;
        return;
      default: add_kernel(now, whole(graph_, id), buffer_of(id));
    }
  }

  void feed_link(NodeId id) {
    const Node& node = graph_.node(id);
    const Part feed = whole(graph_, node.feeds[0]);
    if (!node.settles()) {
      add_kernel(when(id, order_.positions[feed.source]), feed, written_[id]);
      return;
    }
    const Loop& loop = order_.loops[order_.loop_of(id)];
    const When round = when(id, loop.end);
    add_clear({round.phase, loop.before, round.patterns}, id);
    add_kernel(round, feed, buffer_of(id));
    plan_.buffers[buffer_of(node.feeds[1])].kept = true;
    plan_.settlings[order_.loop_of(id)] = {name_of(id), node.site.role == Role::Slope, round.phase,
                                           buffer_of(node.feeds[1])};
  }

  void compute_sum(NodeId id) {
    const Node& node = graph_.node(id);
    const auto ready = [&](const Part& part) {
      return std::max(order_.positions[part.source], order_.positions[part.pick.value_or(part.source)]);
    };
    const auto when_for = [&](const Part& part) -> When {
      if (node.kind != Kind::Total) return when(id, ready(part));
      return {phase_of(part.source, Rate::Pattern), order_.within(0, ready(part)), plan_.tile.patterns};
    };
    std::vector<Part> parts = parts_of(graph_, storage_, id);
    std::ranges::stable_sort(parts, {}, ready);
    if (node.kind == Kind::Total && !buffers_[id]) lay_across_picks(id, parts);
    if (node.kind == Kind::Total && !plan_.tile.whole_batch) {
      add_clear({Phase::Prepare, 0, 1}, id);
    } else if (!find_fresh_parts(graph_, node.shape, parts)) {
      When first = when_for(parts[0]);
      if (node.kind == Kind::Total) first.patterns = 1;
      add_clear(first, id);
    }
    for (const Part& part : parts) add_kernel(when_for(part), part, buffer_of(id));
  }

  // Each pattern then adds whole vectors to the total, and not single elements.
  void lay_across_picks(NodeId id, std::span<const Part> parts) {
    const Shape& shape = graph_.node(id).shape;
    const bool picks_last =
        std::ranges::all_of(parts, [](const Part& part) { return part.pick && part.pick_steps.back() != 0; });
    if (picks_last && shape.size() > 1 && shape[shape.size() - 2] > 1)
      buffers_[id] = plan_.add({name_of(id), Layout::of(join(shape, {1}), plan_.lanes(), shape.size() - 2)});
  }

  // A kernel with no work yet, and the map from its loops into the domain.
  std::pair<Kernel&, IndexMap> start_kernel(When when, const Shape& domain) {
    const Shape box = join(domain, {when.patterns});
    Subspace loops(box, [&](size_t axis) { return box[axis] > 1 || axis == domain.size(); });
    loops.embedding.pop_back();
    Kernel kernel = {.phase = when.phase, .loop = order_.owners[when.position], .extents = loops.shape};
    return {kernels_.emplace_back(when.position, std::move(kernel)).second, loops.embedding};
  }

  void add_clear(When when, NodeId id) {
    auto [kernel, point] = start_kernel(when, graph_.node(id).shape);
    kernel.stores = {{formulas_.access(kernel, buffer_of(id), point), kernel.add({.number = 0})}};
  }

  void add_copy(When when, const Shape& shape, BufferId from, BufferId to) {
    auto [kernel, point] = start_kernel(when, shape);
    kernel.stores = {{formulas_.access(kernel, to, point),
                      kernel.add({.kind = Term::Kind::Load, .access = formulas_.access(kernel, from, point)})}};
  }

  Kernel& add_kernel(When when, const Part& part, BufferId to) {
    auto [kernel, point] = start_kernel(when, graph_.node(part.source).shape);
    Store store = {formulas_.access(kernel, to, compose(part.target, point, kernel.extents.size()))};
    store.fresh = part.fresh;
    store.value = buffers_[part.source] == to ? formulas_.formula(kernel, part.source, point)
                                              : formulas_.term(kernel, part.source, point);
    if (part.pick) store.access.pick = formulas_.term(kernel, *part.pick, point);
    store.access.pick_steps = part.pick_steps;
    for (size_t axis = 0; axis < kernel.extents.size(); ++axis)
      kernel.reduced |= AxisSet{kernel.extents[axis] > 1} << axis;
    kernel.reduced &= ~kernel.axes_of(store.access);
    kernel.stores.push_back(std::move(store));
    kernel.terms.shrink_to_fit();
    return kernel;
  }

  const Job& job_;
  const Graph& graph_;
  Order order_;
  Plan plan_;
  std::vector<Storage> storage_;
  std::vector<std::optional<BufferId>> buffers_;  // by node
  Formulas formulas_;
  std::optional<BufferId> rows_, columns_;
  std::map<Shape, std::optional<size_t>> weight_axes_;  // what has a weight's shape will meet it, and so lies like it
  std::map<NodeId, BufferId> written_;                  // by link through time
  std::map<std::pair<Region, int64_t>, BufferId> site_at_;
  std::vector<std::tuple<NodeId, BufferId, Phase>> copies_;  // of results that cannot be computed in place
  std::deque<std::pair<Position, Kernel>> kernels_;
};

}  // namespace

Plan lower(const Job& job, Tile tile) { return Lowering(job, tile).run(); }

}  // namespace netc
