#include "compiler/loops/operations.hpp"

#include "compiler/loops/maths.hpp"

namespace netc {
namespace {

Vector as_number(Vector mask) { return select(mask, 1, 0); }

// The lanes that are not 0. For a comparison, that is the mask it was made from.
Vector as_mask(Vector x) {
  const Instruction& definition = x.builder->definition(x);
  const auto operand_is = [&](size_t k, double number) {
    const Instruction& operand = x.builder->definition({x.builder, definition.operands[k]});
    return operand.code == Code::Real && operand.number.value == number;
  };
  const bool compared = definition.code == Code::Select && operand_is(1, 1) && operand_is(2, 0);
  return compared ? Vector{x.builder, definition.operands[0]} : not_equal(x, 0);
}

Vector hash(Vector a, Vector b) {
  Builder& builder = *a.builder;
  const auto times = [&](Vector x, uint32_t factor) { return emit(Code::MulWhole, {x, builder.whole(factor)}); };
  const auto low = [&](Vector x) { return builder.precision() == Precision::F32 ? x : x & builder.whole(0xffffffff); };
  Vector bits = low(emit(Code::AddWhole, {times(emit(Code::ToWhole, {a}), hash_spread), emit(Code::ToWhole, {b})}));
  bits = low(times(bits ^ bits >> 16, hash_first));
  bits = low(times(bits ^ bits >> 13, hash_second));
  return emit(Code::ToReal, {bits >> 8});
}

}  // namespace

Vector emit(Op op, std::span<const Vector> operands) {
  const Vector a = operands[0], b = operands[operands.size() / 2], c = operands.back();
  switch (op) {
    case Op::Neg: return -a;
    case Op::Square: return a * a;
    case Op::Abs: return emit(Code::Abs, {a});
    case Op::Sign: return select(0 < a, 1, select(a < 0, -1, a));
    case Op::Floor: return emit(Code::Floor, {a});
    case Op::Sqrt: return emit(Code::Sqrt, {a});
    case Op::Exp: return maths::exp(a);
    case Op::Expm1: return maths::expm1(a);
    case Op::Log: return maths::log(a);
    case Op::Log1p: return maths::log1p(a);
    case Op::Sin: return maths::sin(a);
    case Op::Cos: return maths::cos(a);
    case Op::Tan: return maths::tan(a);
    case Op::Atan: return maths::atan(a);
    case Op::Tanh: return maths::tanh(a);
    case Op::Erf: return maths::erf(a);
    case Op::Sigmoid: return maths::sigmoid(a);
    case Op::Softplus: return maths::softplus(a);
    case Op::Stop:
    case Op::Shift:
    case Op::Stated: return a;
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Pow: return maths::pow(a, b);
    case Op::Max: return select(not_equal(a, a), a, emit(Code::Greater, {a, b}));
    case Op::Min: return select(not_equal(a, a), a, emit(Code::Lesser, {a, b}));
    case Op::Atan2: return maths::atan2(a, b);
    case Op::Less: return as_number(a < b);
    case Op::LessEqual: return as_number(a <= b);
    case Op::Equal: return as_number(equal(a, b));
    case Op::NotEqual: return as_number(not_equal(a, b));
    case Op::Scale: return select(as_mask(a), a * b, 0);
    case Op::Absorb: return select(as_mask(a) & as_mask(b), a * b, 0);
    case Op::Hash: return hash(a, b);
    case Op::Select: return select(as_mask(a), b, c);
  }
  __builtin_unreachable();
}

Vector add_scaled(Vector a, Vector b, Vector sum) {
  const Vector counts = as_mask(a);
  return a.builder->target().has_masks ? select(counts, fma(a, b, sum), sum) : fma(a, select(counts, b, 0), sum);
}

int cost_of(Op op) {
  using enum Op;
  switch (op) {
    case Stop:
    case Shift:
    case Stated: return 0;
    case Max:
    case Min:
    case Scale: return 2;
    case Sign:
    case Absorb: return 4;
    case Div:
    case Sqrt: return 8;
    case Exp:
    case Expm1:
    case Tanh:
    case Sigmoid:
    case Hash: return 16;
    case Log:
    case Log1p:
    case Sin:
    case Cos:
    case Tan:
    case Atan:
    case Erf: return 25;
    case Softplus:
    case Pow:
    case Atan2: return 50;
    default: return 1;
  }
}

}  // namespace netc
