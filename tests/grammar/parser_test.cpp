// The shape of the syntax tree, and where statements end.
#include "grammar/parser.hpp"

#include <doctest/doctest.h>

#include "grammar/lexer.hpp"

namespace netc {
namespace {

std::string prefix_form(const Expr& expr) {
  if (expr.operands.empty()) return std::string(expr.token.text());
  std::string text = "(" + std::string(expr.token.text());
  for (const Expr* operand : expr.operands) text += " " + prefix_form(*operand);
  return text + ")";
}

std::string tree(const std::string& text) {
  const SourceFile file = {"test.net", text};
  SyntaxTree tree;
  return prefix_form(parse_expression(file, tree));
}

struct Parsed {
  explicit Parsed(std::string text) : file{"test.net", std::move(text)} {
    Faults faults;
    tree = parse(file, faults);
    faults.raise();
  }
  SourceFile file;
  SyntaxTree tree;
};

size_t count_statements(const std::string& text) { return Parsed(text).tree.statements.size(); }

TEST_CASE("operators bind from loosest to tightest") {
  CHECK(tree("a or b and not c < d + e * -f^g") == "(or a (and b (not (< c (+ d (* e (- (^ f g))))))))");
  CHECK(tree("a - b - c") == "(- (- a b) c)");
  CHECK(tree("a / b // c % d @ e") == "(@ (% (// (/ a b) c) d) e)");
  CHECK(tree("a^b^-c * d") == "(* (^ a (^ b (- c))) d)");
  CHECK(tree("-a @ b") == "(@ (- a) b)");
  CHECK(tree("if a then b else if c then d else e + 1") == "(if a b (if c d (+ e 1)))");
}

TEST_CASE("calls, subscripts and loops") {
  CHECK(tree("f(a, size = 3)[1][:2, i]") == "([ ([ (f a (size 3)) 1) (: : 2) i)");
  CHECK(tree("[a for i < n, j < m]") == "(i n (j m a))");
  CHECK(tree("sum(a for i < n)") == "(sum (i n a))");
  CHECK(tree("[y.2.w, error.b,]") == "([ y.2.w error.b)");
}

TEST_CASE("numbers and strings") {
  for (const auto& [text, number] :
       {std::pair("2", 2.0), {"2.", 2.0}, {".5", 0.5}, {"1e-3", 0.001}, {"2.E+2", 200.0}}) {
    CHECK(Parsed(std::string("a = ") + text).tree.statements[0].value->number == number);
  }
  const Parsed run("input x[3] from 2..4");
  CHECK(run.tree.statements[0].from[0].first->number == 2);
  CHECK(run.tree.statements[0].from[0].last->number == 4);
  CHECK(string_value(R"("a \"b\" \\ #")") == R"(a "b" \ #)");
}

TEST_CASE("a statement ends with its line, unless it cannot") {
  CHECK(count_statements("a = 1; b = 2\n\n;c = 3 # remark") == 3);
  CHECK(count_statements("a = 1 + # remark\n\n 2") == 1);
  CHECK(count_statements("a =\n (1\n + 2)") == 1);
  CHECK(count_statements("a = if 1\n then\n 2\n else\n 3") == 1);
  CHECK(count_statements("input x[4] from 1,\n 2 ..\n 4\n else 0") == 1);
  CHECK(count_statements("weight w ~\n normal(0, 1)") == 1);
  CHECK(count_statements("layer f(x)\n{\n return x }\ntrain\n{}") == 2);
}

TEST_CASE("a byte-order mark and any line ends are accepted") {
  CHECK(count_statements("\xef\xbb\xbf"
                         "a = 1 # one\r\nb = 2 # two\rc =\t3\n") == 3);
  CHECK_THROWS_WITH(Parsed("a = 1\r\nb = 2\rc = ?"), doctest::Contains("test.net:3:5:"));
}

TEST_CASE("other encodings are refused") {
  CHECK_THROWS_WITH(Parsed("a = 1\n# caf\xe9\n"), doctest::Contains("test.net:2:6: error: this file is not UTF-8"));
  CHECK_THROWS_WITH(Parsed(std::string("a\0=\0", 4)), doctest::Contains("not UTF-8"));
}

TEST_CASE("the standard library and recurrent statements parse") {
  CHECK(count_statements(std::string(standard_library())) > 20);
  CHECK(Parsed("settle h[2] = tanh(h + prev(h, 1))").tree.statements[0].is(Statement::Kind::Settle));
}

}  // namespace
}  // namespace netc
