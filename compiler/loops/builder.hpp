// Writes the instructions of a routine, with operators for vector arithmetic.
#pragma once

#include <functional>
#include <span>

#include "compiler/loops/routine.hpp"

namespace netc {

class Builder;

struct Vector {
  Builder* builder = nullptr;
  Register id = 0;

  explicit operator bool() const { return builder != nullptr; }
};
using Vectors = std::vector<Vector>;

class Builder {
 public:
  Builder(Routine& routine, const Target& target, Precision precision)
      : routine_(routine), target_(target), precision_(precision) {}

  const Target& target() const { return target_; }
  Precision precision() const { return precision_; }
  int lanes() const { return target_.lanes(precision_); }
  std::span<const Instruction> code() const { return routine_.code; }
  const Instruction& definition(Vector x) const { return routine_.code[x.id]; }

  Vector add(Instruction instruction);
  Vector add(Code code, std::initializer_list<Vector> operands);

  Vector real(double number) { return add({.code = Code::Real, .number = number}); }
  Vector whole(int64_t number) { return add({.code = Code::Whole, .count = number}); }
  Vector load(Address from, int count) { return add({.code = Code::Load, .count = count, .address = std::move(from)}); }
  Vector broadcast(Address from) { return add({.code = Code::Broadcast, .address = std::move(from)}); }
  void store(Address to, Vector x, int count, bool uniform = false) {
    add({.code = Code::Store, .uniform = uniform, .operands = {x.id}, .count = count, .address = std::move(to)});
  }
  Vector shuffle(Vector a, Vector b, const std::function<int(int lane)>& pick);

  // `body` takes the counter and the carried values, and gives those for the next round. Returns the last ones.
  Vectors loop(int64_t count, const Vectors& carried, const std::function<Vectors(Register, Vectors)>& body);

  // Runs `write` for 0 … count − 1, and deals out the instructions that these add in turns. They must be independent
  // and free of loops. Long chains then overlap without waiting in the processor's queues.
  Vectors interleave(size_t count, const std::function<Vector(size_t)>& write);

 private:
  Routine& routine_;
  const Target& target_;
  Precision precision_;
};

// An operand of arithmetic: a vector of reals, or a number for every lane. At least one operand is a vector.
struct Lanes {
  Lanes(Vector vector) : vector(vector) {}
  Lanes(double number) : number(number) {}
  Vector vector;
  double number = 0;
};
Vector emit(Code code, std::initializer_list<Lanes> operands);

inline Vector operator-(Vector a) { return emit(Code::Neg, {a}); }
inline Vector operator+(Lanes a, Lanes b) { return emit(Code::Add, {a, b}); }
inline Vector operator-(Lanes a, Lanes b) { return emit(Code::Sub, {a, b}); }
inline Vector operator*(Lanes a, Lanes b) { return emit(Code::Mul, {a, b}); }
inline Vector operator/(Lanes a, Lanes b) { return emit(Code::Div, {a, b}); }
inline Vector operator<(Lanes a, Lanes b) { return emit(Code::Less, {a, b}); }
inline Vector operator<=(Lanes a, Lanes b) { return emit(Code::LessEqual, {a, b}); }
inline Vector equal(Lanes a, Lanes b) { return emit(Code::Equal, {a, b}); }
inline Vector not_equal(Lanes a, Lanes b) { return emit(Code::NotEqual, {a, b}); }
inline Vector operator&(Vector a, Vector b) { return emit(Code::And, {a, b}); }
inline Vector operator|(Vector a, Vector b) { return emit(Code::Or, {a, b}); }
inline Vector operator^(Vector a, Vector b) { return emit(Code::Xor, {a, b}); }
inline Vector operator<<(Vector a, int bits) { return emit(Code::ShiftLeft, {a, a.builder->whole(bits)}); }
inline Vector operator>>(Vector a, int bits) { return emit(Code::ShiftRight, {a, a.builder->whole(bits)}); }
inline Vector fma(Lanes a, Lanes b, Lanes c) { return emit(Code::Fma, {a, b, c}); }
inline Vector select(Vector mask, Lanes yes, Lanes no) { return emit(Code::Select, {mask, yes, no}); }

}  // namespace netc
