#include "compiler/elaborate/arguments.hpp"

#include <algorithm>

namespace netc {
namespace {

using enum Formal::Use;

std::string usage(const Expr& call, std::span<const Formal> formals) {
  std::vector<std::string> parts;
  for (const auto& [name, use] : formals) {
    parts.push_back(use == Rest ? "…" : fmt::format("{}{}", name, use == ByName ? " = …" : ""));
  }
  return "it is called as " + code(fmt::format("{}({})", call.token.text(), fmt::join(parts, ", ")));
}

size_t position_by_name(const Expr& call, Span name, std::span<const Formal> formals) {
  const auto found = std::ranges::find(formals, name.text(), &Formal::name);
  if (found != formals.end()) return found - formals.begin();
  std::vector<std::string> names;
  for (const Formal& formal : formals) names.emplace_back(formal.name);
  const std::string near = did_you_mean(name.text(), names);
  throw Diagnostic(name, "{} has no parameter {}", code(call.token), code(name))
      .hint(near.empty() ? usage(call, formals) : near);
}

}  // namespace

std::vector<Item> match_arguments(const Expr& call, Items given, std::span<const Formal> formals) {
  const bool has_rest = formals.back().use == Rest;
  std::vector<Item> matched(formals.size() - has_rest);
  for (size_t i = 0; i < given.size(); ++i) {
    const Expr& written = *call.operands[i];
    if (written.is(Expr::Kind::Named)) {
      Item& slot = matched[position_by_name(call, written.token, formals)];
      if (slot.value)
        throw Diagnostic(written.token, "{} is given twice", code(written.token)).label(slot.span, "here");
      slot = given[i];
    } else if (has_rest && i == matched.size()) {
      matched.push_back(given[i]);
    } else if (i < matched.size() && formals[i].use != ByName) {
      matched[i] = given[i];
    } else {
      throw Diagnostic(written.span, "too many arguments for {}", code(call.token)).hint(usage(call, formals));
    }
  }
  for (size_t i = 0; i < formals.size(); ++i) {
    if (formals[i].use != Required || matched[i].value) continue;
    throw Diagnostic(call.span, "this call of {} lacks its argument {}", code(call.token), code(formals[i].name))
        .hint(usage(call, formals));
  }
  return matched;
}

}  // namespace netc
