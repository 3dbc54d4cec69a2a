#include "grammar/expression_parser.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>

#include "grammar/limits.hpp"

namespace netc {

using Kind = Expr::Kind;

// From loosest to tightest.
enum class ExpressionParser::Level : uint8_t { Or, And, Not, Comparison, Sum, Term, Unary };

struct ExpressionParser::Infix {
  std::string_view spelling;
  Operator op;
  Level level;
};

namespace {

std::string_view closing_of(Span opening) { return opening.text() == "(" ? ")" : "]"; }

void check_chain(size_t terms, Span where) {
  if (terms <= limits::chain_terms) return;
  throw Diagnostic(where, "this chain has more than the limit of {} terms", limits::chain_terms)
      .hint("split it into named values, or use arrays and `sum`");
}

}  // namespace

// The cursor

Span ExpressionParser::advance() {
  previous_ = token_.span;
  token_ = lexer_.next();
  return previous_;
}

bool ExpressionParser::accept(std::string_view spelling) {
  if (!token_.is(spelling)) return false;
  advance();
  return true;
}

Span ExpressionParser::expect(std::string_view spelling) {
  if (token_.is(spelling)) return advance();
  throw expected(code(spelling));
}

Span ExpressionParser::new_name() {
  if (token_.is(Token::Kind::Keyword)) {
    throw Diagnostic(token_.span, "{} is a reserved word", code(token_.text)).hint("choose another name");
  }
  if (!token_.is(Token::Kind::Name)) throw expected("a name");
  if (token_.text.find('.') != std::string_view::npos) {
    throw Diagnostic(token_.span, "a new name cannot hold a `.`").hint("names are letters, digits and `_`");
  }
  return advance();
}

void ExpressionParser::skip_line_ends() {
  while (token_.is(Token::Kind::LineEnd)) advance();
}

Diagnostic ExpressionParser::expected(std::string_view what) const {
  if (token_.is(Token::Kind::Invalid)) return explain_invalid(token_);
  const std::string found = token_.is(Token::Kind::End)       ? "the end of the file"
                            : token_.is(Token::Kind::LineEnd) ? "the end of the line"
                                                              : code(token_.text);
  return {token_.span, "expected {}, found {}", what, found};
}

void ExpressionParser::open(std::string_view bracket) {
  open_brackets_.push_back(expect(bracket));
  if (open_brackets_.size() > limits::nesting) {
    throw Diagnostic(previous_, "brackets are nested deeper than the limit of {}", limits::nesting);
  }
}

bool ExpressionParser::at_closing() const { return token_.is(closing_of(open_brackets_.back())); }

void ExpressionParser::close() {
  const Span opening = open_brackets_.back();
  if (!at_closing()) {
    const bool line_ended = token_.span.empty() || line_of(token_.span).begin > previous_.begin;
    if (!line_ended) throw expected(code(closing_of(opening))).label(opening, "to close this");
    throw Diagnostic(opening, "this {} is never closed", code(opening))
        .label({opening.file, previous_.end, previous_.end}, fmt::format("expected {}", code(closing_of(opening))));
  }
  open_brackets_.pop_back();
  advance();
}

void ExpressionParser::forget_statement() {
  open_brackets_.clear();
  nested_operators_ = 0;
  calls_.clear();
}

// The tree

void ExpressionParser::count_operation() {
  if (++tree_.operations <= limits::operations) return;
  throw Error(
      Diagnostic(token_.span, "here the source passes the limit of {} operations", limits::operations).render());
}

Expr* ExpressionParser::add(Kind kind, Span start, Span token, Exprs operands) {
  if (!operands.empty()) count_operation();
  return &tree_.expressions.emplace_back(
      Expr{.kind = kind, .span = start.through(previous_), .token = token, .operands = std::move(operands)});
}

// Brackets bound most of the parser's recursion, and this bounds the rest.
template <class Parse>
const Expr* ExpressionParser::nested(Parse parse) {
  if (++nested_operators_ > limits::operator_nesting) {
    throw Diagnostic(previous_, "operators are nested deeper than the limit of {}", limits::operator_nesting);
  }
  const Expr* result = parse();
  --nested_operators_;
  return result;
}

// The rules

const Expr* ExpressionParser::whole_file() {
  const Expr* result = expression();
  skip_line_ends();
  if (!token_.is(Token::Kind::End)) throw expected("the end of the expression");
  return result;
}

// expression = conditional | disjunction ;
const Expr* ExpressionParser::expression() {
  return token_.is("if") ? nested([&] { return conditional(); }) : operation(Level::Or);
}

// conditional = "if" expression "then" expression "else" expression ;
const Expr* ExpressionParser::conditional() {
  struct Branch {
    Span keyword;
    const Expr* condition;
    const Expr* value;
  };
  std::vector<Branch> branches;
  while (token_.is("if")) {
    check_chain(branches.size() + 1, token_.span);
    const Span keyword = advance();
    const Expr* condition = expression();
    if (token_.is("=")) throw expected("`then`").hint("equality is written `==`");
    expect("then");
    branches.push_back({keyword, condition, expression()});
    expect("else");
  }
  const Expr* rest = operation(Level::Or);
  for (const Branch& branch : std::views::reverse(branches)) {
    rest = add(Kind::Conditional, branch.keyword, branch.keyword, {branch.condition, branch.value, rest});
  }
  return rest;
}

const ExpressionParser::Infix* ExpressionParser::infix_for(const Token& token) {
  static constexpr auto table = std::to_array<Infix>({
      {"or", Operator::Or, Level::Or},
      {"and", Operator::And, Level::And},
      {"<", Operator::Less, Level::Comparison},
      {"<=", Operator::LessEqual, Level::Comparison},
      {">", Operator::Greater, Level::Comparison},
      {">=", Operator::GreaterEqual, Level::Comparison},
      {"==", Operator::Equal, Level::Comparison},
      {"!=", Operator::NotEqual, Level::Comparison},
      {"+", Operator::Add, Level::Sum},
      {"-", Operator::Subtract, Level::Sum},
      {"*", Operator::Multiply, Level::Term},
      {"/", Operator::Divide, Level::Term},
      {"//", Operator::FloorDivide, Level::Term},
      {"%", Operator::Remainder, Level::Term},
      {"@", Operator::Product, Level::Term},
  });
  const auto* found = std::ranges::find(table, token.text, &Infix::spelling);
  return found == table.end() ? nullptr : found;
}

// disjunction = conjunction { "or" conjunction } ;
// conjunction = negation { "and" negation } ;
// comparison  = sum [ ( "<" | "<=" | ">" | ">=" | "==" | "!=" ) sum ] ;
// sum         = term { ( "+" | "-" ) term } ;
// term        = unary { ( "*" | "/" | "//" | "%" | "@" ) unary } ;
const Expr* ExpressionParser::operation(Level loosest) {
  const Span start = token_.span;
  const Expr* left = prefixed(loosest);
  Level chain = Level::Unary;
  size_t terms = 0;
  for (const Infix* infix = infix_for(token_); infix && infix->level >= loosest; infix = infix_for(token_)) {
    terms = infix->level == chain ? terms + 1 : 2;
    chain = infix->level;
    check_chain(terms, token_.span);
    if (chain == Level::Comparison && terms > 2) {
      throw Diagnostic(token_.span, "comparisons cannot be chained").hint("join them with `and`");
    }
    const Span symbol = advance();
    const Expr* right = operation(static_cast<Level>(static_cast<int>(chain) + 1));
    Expr* both = add(Kind::Binary, start, symbol, {left, right});
    both->op = infix->op;
    left = both;
  }
  return left;
}

// negation = "not" negation | comparison ;
// unary    = "-" unary | power ;
// power    = postfix [ "^" unary ] ;
const Expr* ExpressionParser::prefixed(Level loosest) {
  const Span start = token_.span;
  const auto operand = [&](Level level) { return nested([&] { return operation(level); }); };
  Expr* result = nullptr;
  if (loosest <= Level::Not && accept("not")) {
    result = add(Kind::Unary, start, start, {operand(Level::Not)});
    result->op = Operator::Not;
  } else if (accept("-")) {
    result = add(Kind::Unary, start, start, {operand(Level::Unary)});
    result->op = Operator::Negate;
  } else {
    const Expr* base = postfix();
    if (!token_.is("^")) return base;
    const Span symbol = advance();
    result = add(Kind::Binary, start, symbol, {base, operand(Level::Unary)});
    result->op = Operator::Power;
  }
  return result;
}

// postfix = primary { "[" subscript { "," subscript } [ "," ] "]" } ;
const Expr* ExpressionParser::postfix() {
  const Span start = token_.span;
  const Expr* array = primary();
  while (token_.is("[")) {
    const Span bracket = token_.span;
    Exprs operands = {array};
    bracketed("[", [&] { operands.push_back(subscript()); });
    array = add(Kind::Subscript, start, bracket, std::move(operands));
  }
  return array;
}

// subscript = expression | [ expression ] ":" [ expression ] ;
const Expr* ExpressionParser::subscript() {
  const Span start = token_.span;
  const Expr* first = token_.is(":") ? nullptr : expression();
  if (!token_.is(":")) return first;
  const Span colon = advance();
  const Expr* omitted = add(Kind::Omitted, colon, colon);
  const Expr* last = token_.is(",") || at_closing() ? omitted : expression();
  return add(Kind::Slice, start, colon, {first ? first : omitted, last});
}

// primary = number | string | path | call | list | "(" expression ")" ;
// call    = name arguments ;
const Expr* ExpressionParser::primary() {
  const Span start = token_.span;
  if (token_.is(Token::Kind::Number)) return number();
  if (token_.is(Token::Kind::String)) return add(Kind::String, start, advance());
  if (token_.is(Token::Kind::Name)) {
    const Expr* result = form();
    if (result->is(Kind::Call)) calls_.push_back(result);
    return result;
  }
  if (token_.is("[")) return list();
  if (token_.is("if") || token_.is("not")) throw expected("an operand").hint("put that expression in parentheses");
  if (!token_.is("(")) throw expected("an expression");
  open("(");
  const Expr* inner = expression();
  close();
  return inner;
}

// arguments = "(" [ expression loops | argument { "," argument } [ "," ] ] ")" ;
const Expr* ExpressionParser::form() {
  const Span name = advance();
  if (!token_.is("(")) return add(Kind::Name, name, name);
  Exprs arguments;
  bracketed("(", [&] {
    if (at_closing()) return;
    const Span start = token_.span;
    const Expr* next = argument();
    if (!arguments.empty() && arguments.back()->is(Kind::Named) && !next->is(Kind::Named)) {
      throw Diagnostic(next->span, "an argument without a name cannot follow a named one");
    }
    const bool generator = token_.is("for") && arguments.empty() && !next->is(Kind::Named);
    arguments.push_back(generator ? loops(Kind::Generator, start, next) : next);
  });
  return add(Kind::Call, name, name, std::move(arguments));
}

// argument = [ name "=" ] expression ;
const Expr* ExpressionParser::argument() {
  const Expr* value = expression();
  if (!value->is(Kind::Name) || !accept("=")) return value;
  return add(Kind::Named, value->span, value->span, {expression()});
}

// list = "[" ( expression loops | expression { "," expression } [ "," ] ) "]" ;
const Expr* ExpressionParser::list() {
  const Span start = token_.span;
  Exprs elements;
  const Expr* comprehension = nullptr;
  bracketed("[", [&] {
    elements.push_back(expression());
    if (elements.size() == 1 && token_.is("for")) comprehension = loops(Kind::Comprehension, start, elements[0]);
  });
  if (comprehension) return add(Kind::Comprehension, start, comprehension->token, comprehension->operands);
  return add(Kind::List, start, start, std::move(elements));
}

// loops = "for" name "<" expression { "," name "<" expression } ;
const Expr* ExpressionParser::loops(Kind kind, Span start, const Expr* body) {
  std::vector<std::pair<Span, const Expr*>> indices;
  expect("for");
  do {
    const Span index = new_name();
    if (indices.size() == limits::axes) throw Diagnostic(index, "this is past the limit of {} axes", limits::axes);
    if (std::ranges::any_of(indices, [&](const auto& other) { return other.first.text() == index.text(); })) {
      throw Diagnostic(index, "there are two indices named {}", code(index));
    }
    if (!accept("<")) throw expected("`<`").hint("an index runs from 0 up to a bound, as in `for i < n`");
    indices.emplace_back(index, expression());
  } while (accept(","));
  if (token_.is("for")) throw expected("`,`").hint("several indices are written `for i < n, j < m`");
  for (const auto& [index, bound] : std::views::reverse(indices)) body = add(kind, start, index, {bound, body});
  return body;
}

const Expr* ExpressionParser::number() {
  double value = 0;
  if (std::from_chars(token_.text.begin(), token_.text.end(), value).ec != std::errc()) {
    throw Diagnostic(token_.span, "{} is beyond the range of a 64-bit real", code(token_.text));
  }
  const Span literal = advance();
  Expr* result = add(Kind::Number, literal, literal);
  result->number = value;
  return result;
}

}  // namespace netc
