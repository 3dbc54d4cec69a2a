#include "grammar/parser.hpp"

#include <algorithm>
#include <array>

#include "grammar/expression_parser.hpp"

namespace netc {
namespace {

using Kind = Statement::Kind;

class Parser : ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  // model = { [ statement ] end } ;
  void model(SyntaxTree& tree, Faults& faults) {
    while (skip_ends(), !token().is(Token::Kind::End)) {
      forget_statement();
      defined_name_ = {};
      const Token first = token();
      const Token second = token_after();
      try {
        tree.statements.push_back(counted([&](Statement& next) { statement(next); }));
      } catch (Diagnostic& fault) {
        tree.unparsed_names.insert({first.text, second.text, defined_name_});
        if (token().span == first.span) advance();
        skip_statement(tree.unparsed_names);
        faults.add(std::move(fault));
      }
    }
  }

 private:
  // end = line end | ";" ;
  bool at_end() const { return token().is(Token::Kind::LineEnd) || token().is(Token::Kind::End) || token().is(";"); }

  void skip_ends() {
    while (token().is(Token::Kind::LineEnd) || token().is(";")) advance();
  }

  bool at_top_level_keyword() const {
    constexpr std::array keywords = {"input", "output", "error", "node", "layer", "shared", "import", "train"};
    return std::ranges::any_of(keywords, [&](const char* keyword) { return token().is(keyword); });
  }

  // After a syntax error, finds the next top-level statement.
  void skip_statement(std::set<std::string_view>& names) {
    for (bool fresh = true; !token().is(Token::Kind::End); advance()) {
      if (in_braces_ ? fresh && at_top_level_keyword() : at_end()) break;
      if (token().is("{") || token().is("}")) in_braces_ = token().is("{");
      if (token().is(Token::Kind::Name)) names.insert(token().text);
      fresh = at_end();
    }
    in_braces_ = false;
  }

  // Reads a statement by `rule`, up to its end.
  template <class Rule>
  Statement counted(Rule rule) {
    const size_t calls_before = calls().size();
    count_operation();
    const size_t operations_before = operations();
    Statement result = {.start = token().span};
    rule(result);
    if (!at_end() && !(in_braces_ && token().is("}"))) throw expected("the end of the statement");
    result.calls.assign(calls().begin() + calls_before, calls().end());
    result.operations = operations() - operations_before;
    return result;
  }

  // "{" { [ rule ] end } [ rule ] "}"
  template <class Rule>
  void block(Statement& owner, Rule rule) {
    if (token().is(Token::Kind::LineEnd) && token_after().is("{")) advance();
    const Span opening = expect("{");
    in_braces_ = true;
    while (skip_ends(), !accept("}")) {
      if (token().is(Token::Kind::End)) throw Diagnostic(opening, "this `{{` is never closed");
      if (at_top_level_keyword()) {
        throw Diagnostic(token().span, "{} cannot appear inside braces", code(token().text))
            .label(opening, "this `{` is still open");
      }
      owner.body.push_back(counted(rule));
    }
    in_braces_ = false;
  }

  // statement = input | output | error | definition | import | train | local ;
  void statement(Statement& result) {
    if (token().is(Token::Kind::Keyword) && token_after().is("=") && !token().is("error")) new_name();
    if (accept("input")) return input(result);
    if (accept("output")) return output(result);
    if (accept("error")) return error(result);
    if (token().is("node") || token().is("layer") || token().is("shared")) return definition(result);
    if (accept("import")) return import(result);
    if (accept("train")) return train(result);
    if (token().is("return")) throw Diagnostic(token().span, "`return` belongs in the body of a node or layer");
    local(result);
  }

  // local = const | weight | settle | value ;
  void local(Statement& result) {
    if (accept("const")) return constant(result);
    if (accept("weight")) return weight(result);
    if (accept("settle")) return value(result, Kind::Settle);
    if (!token().is(Token::Kind::Name)) {
      const bool continuation = token().is(Token::Kind::Symbol) && token().text.find_first_of("+-*/@^") == 0;
      throw expected("a statement")
          .hint(token().is("//") ? "a comment starts with `#`"
                : continuation   ? "to go on to a new line, end the one before with the operator"
                                 : "");
    }
    if (token_after().is(Token::Kind::Name) || token_after().is("{")) {
      const std::vector<std::string> keywords(statement_keywords.begin(), statement_keywords.end());
      throw Diagnostic(token().span, "{} does not start a statement", code(token().text))
          .hint(did_you_mean(token().text, keywords));
    }
    value(result, Kind::Value);
  }

  // const = "const" name "=" expression ;
  void constant(Statement& result) {
    result.kind = Kind::Const;
    result.name = new_name();
    if (token().is("[")) throw expected("`=`").hint("a constant takes its shape from its value");
    assignment(result);
  }

  // value  = name [ shape ] "=" expression ;
  // settle = "settle" value ;
  void value(Statement& result, Kind kind) {
    declaration(result, kind);
    if (token().is("(")) throw expected("`=`").hint("a function is defined with `node` or `layer`");
    assignment(result);
  }

  // weight = "weight" name [ shape ] [ "=" expression | distribution ] ;
  void weight(Statement& result) {
    declaration(result, Kind::Weight);
    if (token().is("=")) return assignment(result);
    if (token().is("~")) distribution(result);
  }

  // input = "input" field [ distribution | "else" expression ] ;
  void input(Statement& result) {
    field(result, Kind::Input);
    if (token().is("~")) return distribution(result);
    if (accept("else")) result.value = expression();
  }

  // output = "output" field "=" expression ;
  void output(Statement& result) {
    field(result, Kind::Output);
    assignment(result);
  }

  // field   = name [ shape ] [ ":" type ] [ "from" columns { "," columns } ] ;
  // type    = "scaled" | "class" arguments ;
  // columns = expression [ ".." expression ] ;
  void field(Statement& result, Kind kind) {
    declaration(result, kind);
    if (accept(":")) {
      if (!token().is(token_after().is("(") ? "class" : "scaled")) throw expected("`scaled` or `class(…)`");
      result.type = form();
    }
    if (!accept("from")) return;
    do {
      result.from.push_back({expression()});
      if (accept("..")) result.from.back().last = expression();
    } while (accept(","));
  }

  // distribution = "~" ( "uniform" | "normal" ) arguments ;
  void distribution(Statement& result) {
    expect("~");
    if (!(token().is("uniform") || token().is("normal")) || !token_after().is("(")) {
      throw expected("`uniform(low, high)` or `normal(mean, sd)`");
    }
    result.distribution = form();
  }

  // error = "error" [ name ] "=" expression ;
  void error(Statement& result) {
    result.kind = Kind::Error;
    if (token().is(Token::Kind::Name)) result.name = new_name();
    assignment(result);
  }

  // definition = ( "node" | [ "shared" ] "layer" ) name parameters ( "=" expression | body ) ;
  // parameters = "(" parameter { "," parameter } [ "," ] ")" ;
  void definition(Statement& result) {
    result.shared = accept("shared");
    result.kind = !result.shared && accept("node") ? Kind::Node : Kind::Layer;
    if (result.is(Kind::Layer)) expect("layer");
    result.name = new_name();
    defined_name_ = result.name.text();
    bracketed("(", [&] { result.parameters.push_back(parameter(result)); });
    if (token().is("=")) {
      result.body.push_back(counted([&](Statement& only) {
        only.kind = Kind::Return;
        assignment(only);
      }));
    } else {
      body(result);
    }
  }

  // parameter = name [ shape ] [ "=" expression ] ;
  Parameter parameter(const Statement& owner) {
    if (token().is(")")) throw Diagnostic(token().span, "{} needs at least one parameter", code(owner.name));
    Parameter result = {.name = new_name()};
    if (owner.is(Kind::Node) && token().is("[")) {
      throw Diagnostic(token().span, "the parameters of a node are scalars").hint("to take arrays, make it a `layer`");
    }
    result.shape = shape();
    if (accept("=")) result.fallback = expression();
    return result;
  }

  // body       = "{" { [ local ] end } "return" expression { end [ derivative ] } "}" ;
  // derivative = "deriv" name "=" expression ;
  void body(Statement& owner) {
    bool returned = false;
    block(owner, [&](Statement& next) {
      if (token().is("deriv") && token_after().is(Token::Kind::Name)) {
        if (!returned || !owner.is(Kind::Node)) {
          throw Diagnostic(token().span, "a derivative is stated only in a node, after its `return`");
        }
        advance();
        next.kind = Kind::Derivative;
        next.name = new_name();
        assignment(next);
      } else if (returned) {
        throw expected("`}` after the `return`");
      } else if (accept("return")) {
        returned = true;
        next.kind = Kind::Return;
        next.value = expression();
      } else if (owner.is(Kind::Node) && (token().is("weight") || token().is("settle"))) {
        throw Diagnostic(token().span, "a node owns no weights or state").hint("make it a `layer`");
      } else {
        local(next);
      }
    });
    if (!returned) throw Diagnostic(owner.name, "{} has no `return`", code(owner.name));
  }

  // import = "import" string ;
  void import(Statement& result) {
    result.kind = Kind::Import;
    if (!token().is(Token::Kind::String)) throw expected("a file name in double quotes");
    result.value = primary();
  }

  // train   = "train" "{" { [ setting ] end } [ setting ] "}" ;
  // setting = name "=" expression ;
  void train(Statement& result) {
    result.kind = Kind::Train;
    block(result, [&](Statement& setting) {
      setting.kind = Kind::Setting;
      setting.name = new_name();
      assignment(setting);
      if (token().is(",")) throw expected("the end of the setting").hint("settings are separated by `;` or a new line");
    });
  }

  // name [ shape ]
  void declaration(Statement& result, Kind kind) {
    result.kind = kind;
    result.name = new_name();
    result.shape = shape();
  }

  // shape = "[" expression { "," expression } [ "," ] "]" ;
  Exprs shape() {
    Exprs sizes;
    if (token().is("[")) bracketed("[", [&] { sizes.push_back(expression()); });
    return sizes;
  }

  // "=" expression
  void assignment(Statement& result) {
    expect("=");
    result.value = expression();
  }

  bool in_braces_ = false;
  std::string_view defined_name_;  // of the node or layer being read
};

}  // namespace

SyntaxTree parse(const SourceFile& file, Faults& faults, size_t earlier_operations) {
  SyntaxTree tree = {.operations = earlier_operations};
  if (auto fault = check_encoding(file)) {
    faults.add(std::move(*fault));
    faults.raise();
  }
  Parser(file, tree).model(tree, faults);
  return tree;
}

const Expr& parse_expression(const SourceFile& file, SyntaxTree& tree) {
  return *ExpressionParser(file, tree).whole_file();
}

}  // namespace netc
