// The transcendental functions, as inline vector code in the builder's precision.
#pragma once

#include "compiler/loops/builder.hpp"

namespace netc::maths {

Vector exp(Vector x);
Vector expm1(Vector x);
Vector log(Vector x);
Vector log1p(Vector x);
Vector pow(Vector base, Vector exponent);
Vector sigmoid(Vector x);
Vector softplus(Vector x);
Vector tanh(Vector x);
Vector erf(Vector x);
Vector sin(Vector x);
Vector cos(Vector x);
Vector tan(Vector x);
Vector atan(Vector x);
Vector atan2(Vector y, Vector x);

}  // namespace netc::maths
