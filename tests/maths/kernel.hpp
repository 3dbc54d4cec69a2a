// Compiles a function of the vector maths, and applies it to lists of numbers.
#pragma once

#include "compiler/llvm/jit.hpp"
#include "compiler/loops/builder.hpp"

namespace netc {

template <class Real>
class Kernel {
 public:
  // A function of one argument ignores the second.
  using Writer = Vector (*)(Vector, Vector);

  Kernel(Writer write, const Target& target) : code_(module_of(write, target)) {}

  std::vector<Real> operator()(std::vector<Real> a, std::vector<Real> b) const {
    const size_t count = a.size(), padded = (count + block - 1) / block * block;
    a.resize(padded);
    b.resize(padded);
    std::vector<Real> results(padded);
    const FlushDenormals flush;
    for (size_t at = 0; at < padded; at += block) code_.entry(0)({&a[at], &b[at], &results[at]});
    results.resize(count);
    return results;
  }

 private:
  static constexpr int block = 256;

  static Module module_of(Writer write, const Target& target) {
    const Precision precision = sizeof(Real) == 4 ? Precision::F32 : Precision::F64;
    Routine routine;
    Builder builder(routine, target, precision);
    const int lanes = builder.lanes();
    builder.loop(block / lanes, {}, [&](Register counter, const Vectors&) {
      const auto in = [&](Region region) { return Address{.region = region, .terms = {{counter, lanes}}}; };
      const Vector a = builder.load(in(Region::Parameters), lanes), b = builder.load(in(Region::Gradient), lanes);
      builder.store(in(Region::State), write(a, b), lanes);
      return Vectors{};
    });
    return {.target = target, .precision = precision, .entries = {{"apply", {routine}}}};
  }

  MachineCode code_;
};

}  // namespace netc
