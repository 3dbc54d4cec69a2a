#include "compiler/loops/forwarding.hpp"

#include <algorithm>
#include <ranges>

namespace netc {
namespace {

struct Source {
  const Instruction* store = nullptr;
  int lane = 0;
};

// The last store of each element, if they are all recent and certain.
std::vector<Source> find_sources(std::span<const Instruction> code, const Address& from, int count, int64_t stride) {
  constexpr size_t recent = 300;
  std::vector<Source> sources(count);
  int missing = count, depth = 0;
  for (const Instruction& earlier : std::views::reverse(code.last(std::min(recent, code.size())))) {
    depth += (earlier.code == Code::End) - (earlier.code == Code::Loop);
    if (depth < 0 || !earlier.script.empty()) break;
    if (earlier.code != Code::Store || earlier.address.array != from.array) continue;
    if (earlier.address.terms != from.terms) break;
    for (int k = 0; k < count; ++k) {
      const int64_t lane = from.offset + k * stride - earlier.address.offset;
      if (sources[k].store || lane < 0 || lane >= earlier.count) continue;
      sources[k] = {&earlier, static_cast<int>(lane)};
      if (--missing == 0) return sources;
    }
  }
  return {};
}

}  // namespace

Vector just_stored(Builder& builder, const Address& from, int count, int64_t stride) {
  constexpr size_t most_registers = 4;
  const std::vector<Source> sources = find_sources(builder.code(), from, count, stride);
  if (sources.empty()) return {};
  if (count == 1 && sources[0].store->uniform) return {&builder, sources[0].store->operands[0]};

  std::vector<Register> registers;
  std::vector<std::pair<size_t, int>> picks;  // by lane: which of those, and its lane
  picks.reserve(builder.lanes());
  for (const auto& [store, lane] : sources) {
    picks.emplace_back(std::ranges::find(registers, store->operands[0]) - registers.begin(), lane);
    if (picks.back().first == registers.size()) registers.push_back(store->operands[0]);
  }
  if (registers.size() > most_registers) return {};
  for (int lane = count; lane < builder.lanes(); ++lane) picks.emplace_back(0, count == 1 ? picks[0].second : lane);

  Vector result = {&builder, registers[0]};
  for (size_t next = std::min<size_t>(1, registers.size() - 1); next < registers.size(); ++next) {
    result = builder.shuffle(result, {&builder, registers[next]}, [&](int lane) {
      const auto [source, from_lane] = picks[lane];
      return source == next ? builder.lanes() + from_lane : next == 1 ? from_lane : lane;
    });
  }
  return result;
}

}  // namespace netc
