// The graph IR: immutable arrays, for one pattern.
//
// Three kinds of node do nearly everything. A Map applies a scalar operation to arrays of one shape. A View reads an
// array through an affine index, and a Sum adds arrays into place through one, so each is the other's transpose.
// A matrix product is a Sum of a Map of two Views; so are a convolution and a user's multivariate node. A large
// shape in between costs nothing, because the scheduler turns it into loops.
//
// Nodes are appended after their operands and equal nodes are merged, so ids are in topological order and equal
// ids mean equal values. The functions that add nodes also fold constants and drop work that changes nothing.
//
// Every cycle passes through a Link, which has no operands and is fed afterwards. The scheduler makes it a loop.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "compiler/graph/index.hpp"
#include "compiler/graph/op.hpp"

namespace netc {

using NodeId = uint32_t;

enum class Kind : uint8_t {
  Constant,    // `number`, in every element
  Table,       // `elements`, row-major
  Iota,        // 0, 1, … n − 1
  Site,        // supplied from outside
  Map,         // op(operands…), all of the node's shape
  View,        // node[i] = operands[0][maps[0](i)]
  Sum,         // from zeros, node[maps[k](i)] += operands[k][i]
  Max,         // the greatest operands[0][i] for each maps[0](i); maps[0] only drops axes. The first of a tie wins.
  Lookup,      // a View whose index on `axis` also has operands[1][i] added
  Scatter,     // a Sum of one piece whose index on `axis` also has operands[1][i] added
  Total,       // operands[0], summed over the patterns of a batch
  Mark,        // operands[0] under a name: never merged, so a derivative can follow the paths through it
  Derivative,  // ∂operands[0] / ∂operands[1], separately for each index of the first `axis` axes, which they share
  Link,        // what feeds[0] is at another time step or round, as `site.role` says; never merged
};

// How often a value changes, and so in which loop it is computed.
enum class Rate : uint8_t {
  Constant,
  Update,   // with the weights
  Pattern,  // with the data
  Batch,    // known once all patterns are through
};

enum class Role : uint8_t {
  Cells,  // a field's cells in the row of data; NaN where empty
  Weight,
  Mean,  // a scaled field's figures
  Deviation,
  Noise,     // uniform in (0, 1), fresh for each element and pattern; each index is its own stream
  Training,  // 1 in a training update, else 0
  Live,      // 1 for a real pattern, 0 for one that only fills a tile
  First,     // 1 at the first step of a sequence
  Key,       // random bits of a pattern, from which Noise is made
  Tangent,   // a weight's direction in forward mode
  Gradient,  // for update rules: the threads' gradients,
  Moment,    // what the method remembers,
  Knob,      // and scalars such as the rate
  // Of a Link.
  Previous,  // one step ago; anything at the first step
  Later,     // one step on; 0 at the last step
  Guess,     // in the round before, and at first 0
  Slope,     // the same, for a derivative through a fixed point
};

struct Site {
  Role role = Role::Cells;
  uint32_t index = 0;  // of the field, weight, stream, moment or knob
  auto operator<=>(const Site&) const = default;
};

// What is known of a value, given finite data and weights and no overflow in sums or products.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool finite = true;  // if not, it may also be ±∞ or NaN
};

struct Node {
  Kind kind = Kind::Constant;
  Op op = Op::Neg;
  Shape shape;
  Few<NodeId> operands;
  Few<NodeId> feeds;  // of a Link. One that settles may have a second, which is not 0 while it still moves.
  std::vector<IndexMap> maps;
  double number = 0;
  std::shared_ptr<const std::vector<double>> elements;
  Site site;
  uint32_t axis = 0;
  // These follow from the rest.
  Rate rate = Rate::Constant;
  Range range;
  bool named = false;

  bool is(Kind other) const { return kind == other; }
  bool is(Op other) const { return kind == Kind::Map && op == other; }
  bool is(double other) const { return kind == Kind::Constant && number == other; }
  bool settles() const { return kind == Kind::Link && site.role >= Role::Guess; }
};

class Graph;

// A node together with its graph, so that arithmetic on it adds nodes (see arrays.hpp). It must not outlive the
// graph, or be kept while the graph moves: store a NodeId.
struct Value {
  Graph* graph = nullptr;
  NodeId id = 0;

  const Node* operator->() const;
  const Shape& shape() const { return (*this)->shape; }
  size_t rank() const { return shape().size(); }
  Value operand(size_t i) const { return {graph, (*this)->operands[i]}; }
  explicit operator bool() const { return graph != nullptr; }
  bool operator==(const Value&) const = default;
};

// An array to add into a Sum, and where each of its elements goes.
struct Piece {
  Value source;
  IndexMap target;
};

class Graph {
 public:
  // Against the limit on operations, each node counts as this many.
  size_t growth = 1;
  void require_room(size_t nodes) const;

  size_t size() const { return size_; }
  // The reference stays valid as nodes are added.
  const Node& node(NodeId id) const { return pages_[id / page][id % page]; }
  Value operator[](NodeId id) { return {this, id}; }

  Value constant(double number, Shape shape = {});
  Value table(std::vector<double> elements, Shape shape);
  Value iota(int64_t size);
  Value site(Site site, Shape shape);
  Value map(Op op, std::span<const Value> operands);
  Value map(Op op, std::initializer_list<Value> operands) { return map(op, std::span(operands)); }
  Value view(Value source, Shape shape, IndexMap index);
  Value sum(Shape shape, std::vector<Piece> pieces);
  Value max(Shape shape, Piece piece);
  Value lookup(Value source, IndexMap index, Value pick, uint32_t axis);  // it has the shape of `pick`
  Value scatter(Shape shape, Piece piece, Value pick, uint32_t axis);     // `pick` has the shape of the source
  Value total(Value source);
  Value mark(Value source, const std::string& name);
  // With `u` of shape L + U and `x` of shape L + X, where L has `leading` axes, it has the shape L + U + X.
  Value derivative(Value u, Value x, uint32_t leading);

  Value link(Role role, Shape shape, Range range = {.finite = false});
  void feed(Value link, Few<NodeId> feeds) { own(link.id).feeds = std::move(feeds); }

  // A node like `model`, which may be of another graph, on these operands. It has no name, and a Link is not fed.
  Value copy(const Node& model, std::span<const Value> operands);

  template <class Test>
  bool has_any(Test test) const {
    return std::ranges::any_of(std::views::iota(NodeId{0}, size_), [&](NodeId id) { return test(node(id)); });
  }

  // The user's name for a node, or "". The first name given stays.
  const std::string& name(NodeId id) const;
  void set_name(NodeId id, const std::string& name);

 private:
  static constexpr NodeId page = 64;

  Node& own(NodeId id) { return pages_[id / page][id % page]; }
  Value add(Node node);
  void grow();
  Value reduce(Kind kind, Shape shape, Piece piece);

  // Nodes never move. A std::deque would scatter them over the heap in twos.
  std::vector<std::vector<Node>> pages_;
  NodeId size_ = 0;
  // An open table of the nodes that may be merged: the upper half of each one's hash, then its id plus 1.
  std::vector<uint64_t> slots_ = std::vector<uint64_t>(64);
  std::unordered_map<NodeId, std::string> names_;
};

inline const Node* Value::operator->() const { return &graph->node(id); }

// The nodes that the roots are computed from, themselves included, in order.
std::vector<NodeId> ancestors(const Graph& graph, std::span<const NodeId> roots);
// The same without going on through links, and without the nodes below `floor`.
std::vector<NodeId> ancestors_in_step(const Graph& graph, std::span<const NodeId> roots, NodeId floor = 0);

// Those of `nodes` that are computed from the origins, themselves included, by paths that stay among `nodes`.
std::unordered_set<NodeId> descendants(const Graph& graph, std::span<const NodeId> nodes, std::vector<NodeId> origins,
                                       bool through_links = true);

}  // namespace netc
