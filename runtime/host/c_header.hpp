// Writes the C header of a built model.
#pragma once

#include "compiler/pattern.hpp"
#include "runtime/data/coding.hpp"

namespace netc {

class CHeader {
 public:
  // The name may be any text.
  CHeader(std::string_view name, const Network& network, std::span<const Coding> codings);

  void add_state(Precision precision, int64_t size);
  // Declares one function on floats, and for a model in f64 another on doubles.
  std::vector<Border::Function> add_functions(Answer answer, Precision precision, const Export& exported);
  std::string text() const;

 private:
  // The names of a buffer's arrays, each with its shape.
  using Arrays = std::vector<std::pair<std::string, Shape>>;

  void add_offsets(std::string_view kind, const Arrays& arrays);
  void add_labels(const Field& field, std::span<const std::string> labels);

  std::string name_, body_;
  const Network& network_;
};

}  // namespace netc
