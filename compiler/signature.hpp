// What a model asks of the world: data, weights and settings. The runtime reads this, and never the graph.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "compiler/shape.hpp"

namespace netc {

using Column = std::variant<std::string, int64_t>;  // by name, or by number from 1

// One item of a `from` list. A single column has no `last`.
struct ColumnRun {
  Column first;
  std::optional<Column> last;
};

// An input, or the target of an output: the cells that a pattern supplies.
struct Field {
  std::string name;
  bool is_target = false;
  Shape shape;  // without the class axis: one cell for each element
  std::vector<ColumnRun> from;
  bool scaled = false;
  int64_t classes = 0;              // 0 for a number
  std::vector<std::string> labels;  // those that the declaration lists
  std::optional<size_t> labels_of;  // the earlier field whose labels it shares, itself without a `labels_of`
  bool has_else = false;
  bool drawn = false;
  bool gapless = false;  // a target that passes through prev, and so may not be empty
};

// Where each field's cells lie in a row of data. A row holds reals in the model's units, row-major within a field:
// a class is its index, and an empty cell is NaN.
struct RowLayout {
  std::vector<std::optional<int64_t>> offsets;  // by field; none for one that the row lacks
  int64_t width = 0;

  RowLayout() = default;
  RowLayout(std::span<const Field> fields, const std::vector<bool>& present) {
    for (size_t i = 0; i < fields.size(); ++i) {
      offsets.push_back(present[i] ? std::optional(width) : std::nullopt);
      width += present[i] ? size_of(fields[i].shape) : 0;
    }
  }
  bool operator==(const RowLayout&) const = default;
};

struct Weight {
  struct Fixed {
    std::vector<double> elements;  // repeated to fill the weight
  };
  struct Uniform {
    double low, high;
  };
  struct Normal {
    double mean, deviation;
  };

  std::string name;
  Shape shape;
  std::variant<Fixed, Uniform, Normal> start;
};

// One `KEY = VALUE` of a train block. A string, or a bare word that names no constant, is text.
struct Setting {
  std::string key;
  std::variant<double, std::string> value;
  // The message for a fault in this setting, pointing at its place in the source.
  std::function<std::string(const std::string& problem, const std::string& hint)> blame;
};

struct Signature {
  std::vector<Field> fields;  // in the order declared; every output has one, whether or not its target is read
  std::vector<Weight> weights;
  std::vector<std::vector<Setting>> train_blocks;
};

}  // namespace netc
