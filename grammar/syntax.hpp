// The syntax tree. It points into its source file, which must outlive it.
#pragma once

#include <deque>
#include <set>
#include <vector>

#include "grammar/source.hpp"

namespace netc {

// clang-format off
enum class Operator : uint8_t {
  Or, And, Not,
  Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual,
  Add, Subtract, Multiply, Divide, FloorDivide, Remainder, Product,
  Negate, Power,
};
// clang-format on

// A long chain is a deep tree, so walk expressions with a loop, never by recursion.
struct Expr {
  enum class Kind : uint8_t {
    Number,
    String,
    Name,
    Unary,          // op a
    Binary,         // a op b
    Conditional,    // if a then b else c
    Call,           // token(a, b, …)
    Named,          // token = a, as an argument
    Subscript,      // a[b, c, …]
    Slice,          // a : b, as a subscript
    Omitted,        // an end of a slice that is left out
    List,           // [a, b, …]
    Comprehension,  // [b for token < a]; with several indices, b is the comprehension over the rest
    Generator,      // the same without brackets, as a call's only argument
  };

  Kind kind = Kind::Number;
  Operator op = Operator::Add;
  Span span;   // all of it
  Span token;  // its literal, name, operator or first bracket
  double number = 0;
  std::vector<const Expr*> operands;  // a, b, c above

  bool is(Kind other) const { return kind == other; }
};

using Exprs = std::vector<const Expr*>;

struct Parameter {
  Span name;
  Exprs shape;  // empty without brackets
  const Expr* fallback = nullptr;
};

// One item of a `from` list. A single column has no `last`.
struct Columns {
  const Expr* first = nullptr;
  const Expr* last = nullptr;
};

struct Statement {
  enum class Kind : uint8_t {
    Const,
    Input,
    Weight,
    Value,
    Output,
    Error,
    Settle,
    Node,
    Layer,
    Import,
    Train,
    Return,      // in a body; `node f(x) = …` has one too
    Derivative,  // in a node's body
    Setting,     // in a train block
  };

  Kind kind = Kind::Value;
  Span start;  // its first token
  Span name;   // empty if it has none
  Exprs shape;
  const Expr* type = nullptr;  // the name `scaled`, or a call of `class`
  std::vector<Columns> from;
  const Expr* distribution = nullptr;  // a call of `uniform` or `normal`
  const Expr* value = nullptr;         // after `=`, `return`, `import`, or an input's `else`
  bool shared = false;
  std::vector<Parameter> parameters;
  std::vector<Statement> body;

  // Of the whole statement, with its body: what can be known of it without a walk.
  Exprs calls;
  size_t operations = 0;

  bool is(Kind other) const { return kind == other; }
  bool is_function() const { return is(Kind::Node) || is(Kind::Layer); }
};

// One parsed file. It can be moved, and its expressions stay where they are.
struct SyntaxTree {
  std::vector<Statement> statements;
  std::deque<Expr> expressions;
  // Names in statements that had syntax errors. A use of one is no new fault.
  std::set<std::string_view> unparsed_names;
  size_t operations = 0;  // as written, with those of the files before it
};

}  // namespace netc
