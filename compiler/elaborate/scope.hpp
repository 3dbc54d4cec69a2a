// Names, and what they stand for.
#pragma once

#include <map>

#include "compiler/elaborate/frame.hpp"

namespace netc {

struct Builtin;
struct Definition;

struct Binding {
  enum class Kind : uint8_t {
    Constant,
    Index,
    Weight,
    Value,     // also an input, an output or a parameter
    Function,  // it has a definition, or is built in
    Broken,    // its statement had a fault
  };

  Kind kind = Kind::Broken;
  Span name;  // where it was defined; empty if it is predefined
  Item item;
  std::optional<size_t> field;  // of an input or output
  const Definition* definition = nullptr;
  const Builtin* builtin = nullptr;
};

class Scope {
 public:
  Scope() = default;
  explicit Scope(const Scope* parent) : parent_(parent) {}
  // The body of a node or layer. It sees the first `visible` names of its file, but for the values.
  Scope(const Scope& file, size_t visible) : parent_(&file), visible_(visible) {}

  size_t size() const { return entries_.size(); }
  const Binding* find(std::string_view name) const;
  const Binding* find_here(std::string_view name) const;
  // The names that `find` knows, of functions or of everything else.
  std::vector<std::string> names(bool functions) const;

  // These throw if the name is defined here already.
  void check_unused(std::string_view name, Span where) const;
  void define(std::string_view name, Binding binding);
  void define(const Binding& binding) { define(binding.name.text(), binding); }
  // Takes on the names of an imported file. One that has come by another import is no clash.
  void include(const Scope& imported, Span where);

  // The names of this block that `prev` has read before their definitions: the link, and the place.
  std::map<std::string_view, Item> awaited;

 private:
  struct Entry {
    Binding binding;
    size_t order;
  };

  const Scope* parent_ = nullptr;
  std::optional<size_t> visible_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace netc
