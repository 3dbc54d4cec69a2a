// The loop IR as text.
#include "compiler/loops/routine.hpp"

namespace netc {
namespace {

constexpr std::array code_names = {
    "#",        "loop",      "carry",      "while",     "end",        "call",        "fork",       "argument",
    "step",     "row",       "first_lane", "mirror",    "real",       "whole",       "lane_index", "counter",
    "load",     "broadcast", "gather",     "store",     "prefetch",   "shuffle",     "add",        "sub",
    "mul",      "div",       "fma",        "neg",       "abs",        "sqrt",        "floor",      "greater",
    "lesser",   "less",      "less_equal", "equal",     "not_equal",  "select",      "and",        "or",
    "xor",      "add_whole", "sub_whole",  "mul_whole", "shift_left", "shift_right", "bits_of",    "from_bits",
    "to_whole", "to_real",   "libm"};
static_assert(code_names.size() == static_cast<size_t>(Code::Libm) + 1);

constexpr std::array region_names = {"parameters", "gradient", "state", "scratch", "tape", "data", "rows", "tables"};

std::string to_string(const Module& module, const Routine& routine) {
  const auto name = [&](Register id) {
    const Instruction& definition = routine.code[id];
    if (definition.code == Code::Real) return fmt::format("{}", definition.number.value);
    return definition.code == Code::Whole ? fmt::format("{:#x}", definition.count) : fmt::format("%{}", id);
  };
  std::string text;
  int depth = 1;
  for (Register id = 0; id < routine.code.size(); ++id) {
    const Instruction& line = routine.code[id];
    if (line.code == Code::Real || line.code == Code::Whole) continue;
    if (line.code == Code::Comment) {
      text += fmt::format("  # {}\n", line.comment);
      continue;
    }
    if (line.code == Code::Fork) text += fmt::format("{:{}}fork\n", "", 2 * depth);
    const int indent = 2 * (depth + (line.code == Code::Fork));
    for (auto call = line.script.begin(); call != line.script.end(); call += 1 + module.shared[*call].arguments) {
      text += fmt::format("{:{}}call shared.{}({})\n", "", indent, *call,
                          fmt::join(call + 1, call + 1 + module.shared[*call].arguments, ", "));
    }
    if (!line.script.empty()) continue;
    depth -= line.code == Code::End;
    text.append(size_t{2} * depth, ' ');
    depth += line.code == Code::Loop;
    if (line.code != Code::End && line.code != Code::While && line.code != Code::Store && line.code != Code::Prefetch)
      text += name(id) + " = ";
    text += code_names[static_cast<size_t>(line.code)];
    if (!line.function.empty()) text += " " + line.function;
    for (const Register operand : line.operands) text += " " + name(operand);
    if (line.code == Code::Row || (line.code >= Code::Counter && line.code <= Code::Prefetch)) {
      const char* region = line.code == Code::Counter ? "" : region_names[static_cast<size_t>(line.address.region)];
      text += fmt::format(" {}[{}", region, line.address.offset);
      for (const auto& [scalar, stride] : line.address.terms) text += fmt::format(" + {} * %{}", stride, scalar);
      text += "]";
    }
    if (!line.lanes.empty()) text += fmt::format(" [{}]", fmt::join(line.lanes, " "));
    text += line.code == Code::Argument ? fmt::format(" {}\n", line.count)
            : line.count > 0            ? fmt::format(" x{}\n", line.count)
                                        : "\n";
  }
  return text;
}

}  // namespace

std::string to_string(const Module& module) {
  std::string text;
  for (const Entry& entry : module.entries) {
    if (!entry.routines.empty()) text += entry.name + ":\n";
    for (const Routine& routine : entry.routines) text += to_string(module, routine);
  }
  for (size_t k = 0; k < module.shared.size(); ++k)
    text += fmt::format("shared.{}:\n{}", k, to_string(module, module.shared[k]));
  return text;
}

}  // namespace netc
