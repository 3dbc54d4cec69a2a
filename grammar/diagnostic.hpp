// A fault at a place in a source file, and how it is shown.
#pragma once

#include <string>
#include <vector>

#include "grammar/error.hpp"
#include "grammar/source.hpp"

namespace netc {

// Thrown to abandon a statement; whoever runs the statements catches it and goes on with the next.
//
//   model.net:4:14: error: cannot multiply [8] by [3, 8]
//     4 | output y = h @ w
//       |            - ^ - first axis is 3
//       |            last axis is 8
//     hint: `transpose(w)` has shape [8, 3], which fits
class Diagnostic {
 public:
  template <class... Arguments>
  Diagnostic(Span span, fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : fault_{span, fmt::format(format, std::forward<Arguments>(arguments)...)} {}

  // Marks a part of the line at fault. One on another line is shown as a note.
  Diagnostic&& label(Span span, std::string text);
  // Shows another place.
  Diagnostic&& note(Span span, std::string text);
  // An empty hint is not shown.
  Diagnostic&& hint(std::string text);

  Span span() const { return fault_.span; }
  const std::string& message() const { return fault_.text; }
  const std::string& hint() const { return hint_; }
  std::string render(std::string_view severity = "error") const;

 private:
  struct Remark {
    Span span;
    std::string text;
  };
  static std::string show(std::string_view severity, const Remark& main, std::vector<Remark> labels);

  Remark fault_;
  std::vector<Remark> labels_;
  std::vector<Remark> notes_;
  std::string hint_;
};

// The faults of one compilation.
class Faults {
 public:
  // A fault that is known already is dropped. One too many throws Error.
  void add(Diagnostic fault);
  bool empty() const { return faults_.empty(); }
  // Throws an Error that holds them all, if there are any.
  void raise() const;

 private:
  std::string render() const;

  std::vector<Diagnostic> faults_;
};

// A short, printable piece of source text, in backticks.
std::string code(std::string_view text);
inline std::string code(Span span) { return code(span.text()); }

// A hint that names the nearest candidate, or "" if none is near.
std::string did_you_mean(std::string_view name, std::span<const std::string> candidates);

}  // namespace netc
