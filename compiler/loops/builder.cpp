#include "compiler/loops/builder.hpp"

#include <algorithm>
#include <cstdlib>

namespace netc {

bool profiling() {
  static const bool wanted = std::getenv("NETC_PROFILE") != nullptr;
  return wanted;
}

Vector Builder::add(Instruction instruction) {
  routine_.code.push_back(std::move(instruction));
  return {this, static_cast<Register>(routine_.code.size() - 1)};
}

Vector Builder::add(Code code, std::initializer_list<Vector> operands) {
  Instruction instruction = {.code = code};
  for (const Vector operand : operands) instruction.operands.push_back(operand.id);
  return add(std::move(instruction));
}

Vector Builder::shuffle(Vector a, Vector b, const std::function<int(int lane)>& pick) {
  Instruction instruction = {.code = Code::Shuffle, .operands = {a.id, b.id}};
  for (int lane = 0; lane < lanes(); ++lane) instruction.lanes.push_back(pick(lane));
  return add(std::move(instruction));
}

Vectors Builder::loop(int64_t count, const Vectors& carried, const std::function<Vectors(Register, Vectors)>& body) {
  const Register counter = add({.code = Code::Loop, .count = count}).id;
  Vectors values;
  for (const Vector start : carried) values.push_back(add(Code::Carry, {start}));
  values = body(counter, std::move(values));
  Instruction end = {.code = Code::End};
  for (const Vector next : values) end.operands.push_back(next.id);
  add(std::move(end));
  return values;
}

Vectors Builder::interleave(size_t count, const std::function<Vector(size_t)>& write) {
  std::vector<Instruction>& code = routine_.code;
  const size_t start = code.size();
  Vectors results;
  std::vector<std::pair<size_t, size_t>> turns;  // each instruction's place within its chain, and in the code
  for (size_t chain = 0; chain < count; ++chain) {
    const size_t first = code.size();
    results.push_back(write(chain));
    for (size_t at = first; at < code.size(); ++at) turns.emplace_back(at - first, at);
  }
  std::ranges::sort(turns);

  std::vector<Register> moved(turns.size());
  std::vector<Instruction> dealt;
  const auto follow = [&](Register& id) { id = id < start ? id : moved[id - start]; };
  for (const auto& [place, at] : turns) {
    moved[at - start] = start + dealt.size();
    dealt.push_back(std::move(code[at]));
    std::ranges::for_each(dealt.back().operands, follow);
    for (auto& term : dealt.back().address.terms) follow(term.first);
  }
  std::ranges::move(dealt, code.begin() + start);
  for (Vector& result : results) follow(result.id);
  return results;
}

Vector emit(Code code, std::initializer_list<Lanes> operands) {
  Builder& builder = *std::ranges::find_if(operands, [](const Lanes& x) { return bool(x.vector); })->vector.builder;
  Instruction instruction = {.code = code};
  for (const Lanes& x : operands) instruction.operands.push_back((x.vector ? x.vector : builder.real(x.number)).id);
  return builder.add(std::move(instruction));
}

}  // namespace netc
