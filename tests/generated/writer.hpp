// Writes random valid models. Their values stay near 1 and their fixed points contract, so rounding does little to
// them.
#pragma once

#include "compiler/shape.hpp"
#include "runtime/run/random.hpp"

namespace netc {

struct RandomModel {
  std::string source;
  bool smooth = true;  // its gradient is the slope of its error: it has no `stop` and states no derivative
};

RandomModel random_model(Random& random);

class Writer {
 public:
  explicit Writer(Random& random) : random_(random) {}
  RandomModel write() &&;

 private:
  using Text = std::string;
  struct Operand {
    Text text;
    Shape shape;
  };
  // The top level, or the body of a layer.
  struct Block {
    Text text;
    std::vector<Operand> operands;  // the last is the one that the next statement must use
    bool is_layer = false;
    int loops = 0;  // around the expression being written; one more if the layer may run along leading axes
  };

  int64_t below(int64_t limit) { return static_cast<int64_t>(random_.bits() % limit); }
  bool one_in(int64_t chances) { return below(chances) == 0; }
  Text one_of(std::initializer_list<const char*> choices) { return choices.begin()[below(std::ssize(choices))]; }
  Text fresh(char letter) { return fmt::format("{}{}", letter, ++names_); }
  bool may_hold_state() const { return block_.loops == 0; }

  // writer_expressions.cpp
  int64_t extent(const Shape& beside = {});
  Shape any_shape();
  Text expression(const Shape& shape, int depth);
  Text fill(std::string_view form, int depth, const std::vector<Shape>& shapes);
  Text weight(const Shape& shape);
  Text leaf(const Shape& shape);
  Text adapted(const Operand& operand, const Shape& shape);
  Text unary(const Text& operand);
  Text combined(const Text& operand, const Shape& shape, int depth);
  Text reduction(const Shape& shape, int depth);
  Text product(const Shape& shape, int depth);
  Text arrangement(const Shape& shape, int depth);
  Text loop(const Shape& shape, int depth);
  Text subscripted(const std::vector<std::pair<Text, int64_t>>& indices, const Shape& shape, int depth);
  Text library_layer(const Shape& shape, int depth);

  // writer.cpp
  void define(const Text& name, const Shape& shape, const Text& value, std::string_view keyword = "");
  Text continued(const Shape& shape);
  void statement(int depth);
  void input();
  void output();
  void cycle(int depth);
  void fixed_point();
  Text contraction(const Text& guess, const Shape& shape);
  void derivative();
  void own_layer(int depth);
  void scalar_network();

  Random& random_;
  RandomModel model_;
  Text definitions_;
  Block block_;
  int names_ = 0;
  int64_t most_elements_ = 0;
  bool recurrent_ = false, settles_ = false;
};

}  // namespace netc
