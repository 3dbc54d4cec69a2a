// The transcendental functions, by way of libm.
#include "compiler/loops/maths.hpp"

namespace netc::maths {
namespace {

Vector libm(const char* function, std::initializer_list<Vector> arguments) {
  const Vector x = *arguments.begin();
  Instruction call = {.code = Code::Libm, .operands = {equal(x.builder->real(0), 0).id, x.id}, .function = function};
  for (const Vector argument : arguments) call.operands.push_back(argument.id);
  return x.builder->add(std::move(call));
}

}  // namespace

Vector exp(Vector x) { return libm("exp", {x}); }
Vector expm1(Vector x) { return libm("expm1", {x}); }
Vector log(Vector x) { return libm("log", {x}); }
Vector log1p(Vector x) { return libm("log1p", {x}); }
Vector pow(Vector base, Vector exponent) { return libm("pow", {base, exponent}); }
Vector sigmoid(Vector x) { return 1 / (1 + exp(-x)); }
Vector softplus(Vector x) { return emit(Code::Greater, {0, x}) + log1p(exp(-emit(Code::Abs, {x}))); }
Vector tanh(Vector x) { return libm("tanh", {x}); }
Vector erf(Vector x) { return libm("erf", {x}); }
Vector sin(Vector x) { return libm("sin", {x}); }
Vector cos(Vector x) { return libm("cos", {x}); }
Vector tan(Vector x) { return libm("tan", {x}); }
Vector atan(Vector x) { return libm("atan", {x}); }
Vector atan2(Vector y, Vector x) { return libm("atan2", {y, x}); }

}  // namespace netc::maths
