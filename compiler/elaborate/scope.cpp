#include "compiler/elaborate/scope.hpp"

namespace netc {

const Binding* Scope::find(std::string_view name) const {
  std::optional<size_t> visible;
  for (const Scope* scope = this; scope; visible = scope->visible_, scope = scope->parent_) {
    const auto found = scope->entries_.find(name);
    if (found == scope->entries_.end()) continue;
    const auto& [binding, order] = found->second;
    if (!visible || (order < *visible && binding.kind != Binding::Kind::Value)) return &binding;
  }
  return nullptr;
}

const Binding* Scope::find_here(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second.binding;
}

std::vector<std::string> Scope::names(bool functions) const {
  std::vector<std::string> names;
  for (const Scope* scope = this; scope; scope = scope->parent_) {
    for (const auto& [name, entry] : scope->entries_) {
      const bool wanted = (entry.binding.kind == Binding::Kind::Function) == functions;
      if (wanted && find(name) == &entry.binding) names.push_back(name);
    }
  }
  return names;
}

void Scope::check_unused(std::string_view name, Span where) const {
  const Binding* earlier = find_here(name);
  if (!earlier) return;
  throw Diagnostic(where, "{} is defined twice", code(name))
      .label(earlier->name, "first defined here")
      .hint("a name stands for one thing; give this one a name of its own");
}

void Scope::define(std::string_view name, Binding binding) {
  check_unused(name, binding.name);
  entries_.emplace(name, Entry{std::move(binding), size()});
}

void Scope::include(const Scope& imported, Span where) {
  std::optional<Diagnostic> clash;
  for (const auto& [name, entry] : imported.entries_) {
    const Binding* earlier = find_here(name);
    if (!earlier) {
      define(name, entry.binding);
    } else if (earlier->name != entry.binding.name && !clash) {
      clash = Diagnostic(where, "this import defines {} a second time", code(name))
                  .note(earlier->name, "first defined here")
                  .note(entry.binding.name, "and again here");
    }
  }
  if (clash) throw std::move(*clash);
}

}  // namespace netc
