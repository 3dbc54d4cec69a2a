#include "compiler/draw/formula.hpp"

#include <cmath>

#include <fmt/format.h>

namespace netc {
namespace {

// From loosest to tightest.
enum class Tightness { Choice, Comparison, Sum, Product, Power, Atom };

struct Phrase {
  std::string text;
  Tightness tightness = Tightness::Atom;

  std::string within(Tightness needed) const { return tightness < needed ? "(" + text + ")" : text; }
};

// A product with its numbers multiplied out, so that the derivative of ½ x² reads x.
struct Factors {
  double number = 1;
  std::vector<std::string> above, below;
};

class FormulaWriter {
 public:
  explicit FormulaWriter(const Spellings& spellings) : spellings_(spellings) {}

  Phrase write(Value x) const {
    using enum Op;
    if (spellings_.contains(x.id)) return {spellings_.at(x.id)};
    if (x->kind == Kind::Constant)
      return {spell_number(x->number), x->number < 0 ? Tightness::Product : Tightness::Atom};
    if (is_product(x)) return product(x);
    const auto operand = [&](size_t k, Tightness needed) { return write(x.operand(k)).within(needed); };
    const auto comparison = [&](const char* sign) {
      return Phrase{operand(0, Tightness::Sum) + sign + operand(1, Tightness::Sum), Tightness::Comparison};
    };
    switch (x->op) {
      case Add:
      case Sub: return sum(x);
      case Square: return {operand(0, Tightness::Atom) + "²", Tightness::Power};
      case Pow: return {operand(0, Tightness::Atom) + "^" + operand(1, Tightness::Atom), Tightness::Power};
      case Less: return comparison(" < ");
      case LessEqual: return comparison(" ≤ ");
      case Equal: return comparison(" = ");
      case NotEqual: return comparison(" ≠ ");
      case Stated: return write(x.operand(0));
      case Select:
        return {fmt::format("if {} then {} else {}", operand(0, Tightness::Comparison),
                            operand(1, Tightness::Comparison), operand(2, Tightness::Choice)),
                Tightness::Choice};
      default:
        return {fmt::format("{}({}{})", name_of(x->op), operand(0, Tightness::Choice),
                            arity(x->op) == 2 ? ", " + operand(1, Tightness::Choice) : "")};
    }
  }

 private:
  bool is_product(Value x) const {
    using enum Op;
    return !spellings_.contains(x.id) && (x->is(Neg) || x->is(Mul) || x->is(Div) || x->is(Scale) || x->is(Absorb));
  }

  Phrase sum(Value x) const {
    constexpr std::string_view minus = "−";
    std::string right = write(x.operand(1)).within(x->is(Op::Add) ? Tightness::Sum : Tightness::Product);
    const bool negative = right.starts_with(minus);
    if (negative) right.erase(0, minus.size());
    const char* sign = negative == x->is(Op::Sub) ? " + " : " − ";
    return {write(x.operand(0)).within(Tightness::Sum) + sign + right, Tightness::Sum};
  }

  void gather(Value x, bool divides, Factors& factors, Phrase& last) const {
    if (x->kind == Kind::Constant) {
      factors.number *= divides ? 1 / x->number : x->number;
    } else if (is_product(x)) {
      if (x->is(Op::Neg)) factors.number = -factors.number;
      gather(x.operand(0), divides, factors, last);
      if (!x->is(Op::Neg)) gather(x.operand(1), divides != x->is(Op::Div), factors, last);
    } else {
      last = write(x);
      (divides ? factors.below : factors.above).push_back(last.within(Tightness::Power));
    }
  }

  Phrase product(Value x) const {
    Factors factors;
    Phrase last;
    gather(x, false, factors, last);
    auto& [number, above, below] = factors;
    if (number == 1 && above.size() == 1 && below.empty()) return last;
    if (std::abs(number) != 1 || above.empty()) above.insert(above.begin(), spell_number(std::abs(number)));
    std::string text = fmt::format("{}{}", number < 0 ? "−" : "", fmt::join(above, " · "));
    for (const std::string& divisor : below) text += " / " + divisor;
    return {text, Tightness::Product};
  }

  const Spellings& spellings_;
};

}  // namespace

std::string spell_number(double number) {
  const double size = std::abs(number);
  return (number < 0 ? "−" : "") + (size == 0.5 ? "½" : std::isinf(size) ? "∞" : fmt::format("{:.4g}", size));
}

std::string formula_of(Value x, const Spellings& spellings) { return FormulaWriter(spellings).write(x).text; }

}  // namespace netc
