#include "compiler/graph/op.hpp"

#include <array>
#include <cmath>

namespace netc {
namespace {

double hash(double a, double b) {
  uint32_t bits = static_cast<uint32_t>(a) * hash_spread + static_cast<uint32_t>(b);
  bits = (bits ^ bits >> 16) * hash_first;
  bits = (bits ^ bits >> 13) * hash_second;
  return bits >> 8;
}

}  // namespace

std::string_view name_of(Op op) {
  static constexpr std::array names = {
      "neg",   "square",    "abs",   "sign",   "floor", "sqrt",   "exp",     "expm1",    "log",  "log1p",
      "sin",   "cos",       "tan",   "atan",   "tanh",  "erf",    "sigmoid", "softplus", "stop", "shift",
      "add",   "sub",       "mul",   "div",    "pow",   "max",    "min",     "atan2",    "less", "less_equal",
      "equal", "not_equal", "scale", "absorb", "hash",  "select", "stated"};
  static_assert(names.size() == static_cast<size_t>(Op::Stated) + 1);
  return names[static_cast<size_t>(op)];
}

double apply(Op op, double a, double b, double c) {
  using enum Op;
  switch (op) {
    case Neg: return -a;
    case Square: return a * a;
    case Abs: return std::abs(a);
    case Sign: return a > 0 ? 1 : a < 0 ? -1 : a;
    case Floor: return std::floor(a);
    case Sqrt: return std::sqrt(a);
    case Exp: return std::exp(a);
    case Expm1: return std::expm1(a);
    case Log: return std::log(a);
    case Log1p: return std::log1p(a);
    case Sin: return std::sin(a);
    case Cos: return std::cos(a);
    case Tan: return std::tan(a);
    case Atan: return std::atan(a);
    case Tanh: return std::tanh(a);
    case Erf: return std::erf(a);
    case Sigmoid: return a < 0 ? std::exp(a) / (1 + std::exp(a)) : 1 / (1 + std::exp(-a));
    case Softplus: return (a > 0 ? a : 0) + std::log1p(std::exp(-std::abs(a)));
    case Stop:
    case Shift:
    case Stated: return a;
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return a * b;
    case Div: return a / b;
    case Pow: return std::pow(a, b);
    case Max: return a > b || std::isnan(a) ? a : b;
    case Min: return a < b || std::isnan(a) ? a : b;
    case Atan2: return std::atan2(a, b);
    case Less: return a < b;
    case LessEqual: return a <= b;
    case Equal: return a == b;
    case NotEqual: return a != b;
    case Scale: return a == 0 ? 0 : a * b;
    case Absorb: return a == 0 || b == 0 ? 0 : a * b;
    case Hash: return hash(a, b);
    case Select: return a != 0 ? b : c;
  }
  __builtin_unreachable();
}

}  // namespace netc
