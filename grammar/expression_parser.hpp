// The half of the parser that reads expressions, and the cursor over tokens that both halves use.
#pragma once

#include "grammar/lexer.hpp"
#include "grammar/syntax.hpp"

namespace netc {

// Every function throws Diagnostic on a syntax error.
class ExpressionParser {
 public:
  ExpressionParser(const SourceFile& file, SyntaxTree& tree) : tree_(tree), lexer_(file), token_(lexer_.next()) {}

  const Expr* whole_file();

 protected:
  const Token& token() const { return token_; }
  Token token_after() const { return Lexer(lexer_).next(); }
  Span advance();
  bool accept(std::string_view spelling);
  Span expect(std::string_view spelling);
  Span new_name();
  void skip_line_ends();
  Diagnostic expected(std::string_view what) const;

  // open item { "," item } [ "," ] close
  template <class Item>
  void bracketed(std::string_view opening, Item item) {
    open(opening);
    size_t items = 0;
    do {
      if (++items > 2) count_operation();  // as for a chain of as many terms
      item();
    } while (accept(",") && !at_closing());
    close();
  }

  const Expr* expression();
  const Expr* primary();
  // A name with arguments, such as `uniform(0, 1)`, which is not counted as a call of a function.
  const Expr* form();

  // For the statement that is being read.
  void forget_statement();
  const Exprs& calls() const { return calls_; }
  size_t operations() const { return tree_.operations; }
  // Past the limit it throws Error, before the tree has filled the memory.
  void count_operation();

 private:
  enum class Level : uint8_t;
  struct Infix;
  static const Infix* infix_for(const Token& token);

  void open(std::string_view bracket);
  bool at_closing() const;
  void close();

  const Expr* conditional();
  const Expr* operation(Level loosest);
  const Expr* prefixed(Level loosest);
  const Expr* postfix();
  const Expr* subscript();
  const Expr* argument();
  const Expr* list();
  const Expr* loops(Expr::Kind kind, Span start, const Expr* body);
  const Expr* number();

  template <class Parse>
  const Expr* nested(Parse parse);
  Expr* add(Expr::Kind kind, Span start, Span token, Exprs operands = {});

  SyntaxTree& tree_;
  Lexer lexer_;
  Token token_;
  Span previous_;
  std::vector<Span> open_brackets_;
  size_t nested_operators_ = 0;
  Exprs calls_;
};

}  // namespace netc
