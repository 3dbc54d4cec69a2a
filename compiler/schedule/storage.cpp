#include "compiler/schedule/storage.hpp"

#include <algorithm>
#include <ranges>

#include "compiler/loops/operations.hpp"

namespace netc {
namespace {

struct Usage {
  int users = 0;
  NodeId user = 0;  // the last, if it reads the node with no view between
  bool viewed = false;
  double reads = 0;  // of single elements
  bool must_store = false;
  bool enters_loop = false;
};

bool per_pattern(const Node& node) { return node.rate == Rate::Pattern || node.kind == Kind::Total; }

std::vector<Usage> find_usage(const Computation& computation, const Order& order, bool hoist) {
  const Graph& graph = computation.graph;
  std::vector<Usage> usage(graph.size());
  for (const NodeId root : computation.roots) usage[root].must_store = true;
  for (const NodeId id : order.nodes) {
    const Node& node = graph.node(id);
    if (node.kind == Kind::Lookup) usage[node.operands[0]].must_store = true;
    // A round is complete before its guess is replaced.
    for (const NodeId feed : node.feeds) usage[feed].must_store |= node.settles();
  }
  for (const NodeId id : order.nodes) {
    const Node& node = graph.node(id);
    if (node.kind == Kind::View && !usage[id].must_store) continue;
    for (const NodeId operand : node.kind == Kind::Link ? node.feeds : node.operands) {
      const Node& read = graph.node(operand);
      const NodeId source = read.kind == Kind::View ? read.operands[0] : operand;
      Usage& use = usage[source];
      ++use.users;
      use.user = id;
      use.viewed |= source != operand;
      use.enters_loop |= order.loop_of(id) != 0 && order.positions[source] < order.loops[order.loop_of(id)].start;
      use.reads += static_cast<double>(size_of(read.shape));
      use.must_store |= hoist && per_pattern(node) && read.rate < Rate::Pattern && graph.node(source).kind == Kind::Map;
    }
  }
  return usage;
}

// Merges each sum that only feeds another sum, directly or through additions.
void merge_sums(const Graph& graph, const Order& order, std::span<const Usage> usage, std::span<Storage> storage) {
  std::vector<bool> feeds_sum(graph.size());
  for (const NodeId id : std::views::reverse(order.nodes)) {
    const Node &node = graph.node(id), &user = graph.node(usage[id].user);
    if (usage[id].users != 1 || usage[id].viewed || usage[id].must_store) continue;
    const bool into_sum =
        user.kind == Kind::Sum || user.kind == Kind::Total || (user.is(Op::Add) && feeds_sum[usage[id].user]);
    const bool in_step = user.kind == Kind::Total ? node.rate == Rate::Pattern : node.rate == user.rate;
    feeds_sum[id] = into_sum && in_step && order.loop_of(id) == order.loop_of(usage[id].user);
  }
  for (const NodeId id : order.nodes) {
    const Node& node = graph.node(id);
    const auto merged = [&](NodeId operand) { return storage[operand] == Storage::Merged; };
    if (feeds_sum[id] && (node.kind == Kind::Sum || node.kind == Kind::Scatter ||
                          (node.is(Op::Add) && std::ranges::any_of(node.operands, merged)))) {
      storage[id] = Storage::Merged;
    }
  }
}

}  // namespace

std::vector<Storage> choose_storage(const Computation& computation, const Order& order, bool hoist) {
  constexpr double largest_formula = 100;  // bounds a kernel's code, and the depth of inlining
  constexpr double largest_in_loop = 8;    // a longer one is better done beforehand, for all the rounds at once
  constexpr double in_register = 0.25;     // the cost of what is read for many elements or patterns at once
  const Graph& graph = computation.graph;
  const std::vector<Usage> usage = find_usage(computation, order, hoist);
  std::vector<Storage> storage(graph.size(), Storage::Inline);
  merge_sums(graph, order, usage, storage);

  std::vector<double> cost(graph.size(), 1);  // of one element, for its user
  std::vector<int64_t> largest_read(graph.size(), 1);
  for (const NodeId id : order.nodes) {
    const Node& node = graph.node(id);
    if (storage[id] == Storage::Merged) continue;
    const int64_t size = size_of(node.shape);
    const bool formula =
        node.kind == Kind::Map || node.kind == Kind::View || node.kind == Kind::Constant || node.kind == Kind::Iota;
    double own = node.kind == Kind::Map ? cost_of(node.op) : node.kind == Kind::Iota ? 2 : 0;
    for (const NodeId operand : node.operands) {
      const bool same_for_all = node.rate == Rate::Pattern && graph.node(operand).rate < Rate::Pattern;
      own += same_for_all ? std::min(cost[operand], in_register) : cost[operand];
      if (!same_for_all) largest_read[id] = std::max(largest_read[id], largest_read[operand]);
    }
    if (node.kind == Kind::View && storage[node.operands[0]] == Storage::Stored && size > 3 * largest_read[id])
      own = in_register;
    // Storing an array that is far larger than those it is made from also pushes them out of the cache.
    const double repeats = usage[id].reads / static_cast<double>(size);
    const double storing = repeats + (size > 3 * largest_read[id] ? 12 : 2);
    const bool worth_storing =
        node.kind == Kind::Map &&
        ((repeats - 1) * own > storing || own > (usage[id].enters_loop ? largest_in_loop : largest_formula));
    if (!formula || usage[id].must_store || worth_storing) {
      storage[id] = Storage::Stored;
      largest_read[id] = size;
    } else {
      storage[id] = usage[id].users == 1 ? Storage::InlineOnce : Storage::Inline;
      cost[id] = own;
    }
  }
  return storage;
}

}  // namespace netc
