// Loads a data set from bytes, and prints it so that a test can state its values.
#pragma once

#include <string>
#include <vector>

#include "runtime/data/dataset.hpp"
#include "tests/data/scratch.hpp"

namespace netc {

// The rows of the matrix, as in "1 2; 3 nan".
inline std::string rows_in(const Dataset& data) {
  std::string text;
  for (int64_t i = 0; i < data.rows * data.layout.width; ++i) {
    text += i == 0 ? "" : i % data.layout.width == 0 ? "; " : " ";
    text += data.precision == Precision::F32 ? fmt::format("{}", data.matrix.as<float>()[i])
                                             : fmt::format("{}", data.matrix.as<double>()[i]);
  }
  return text;
}

struct Loader {
  std::vector<Field> fields;
  DataRequest request = {};  // without needs, every field is needed

  DataRequest whole_request() const {
    DataRequest whole = request;
    whole.fields = fields;
    whole.needs.resize(fields.size(), Need::Needed);
    return whole;
  }

  Dataset load(std::string_view contents) const {
    const Scratch scratch;
    DataRequest whole = whole_request();
    whole.path = scratch.write("data", contents);
    return load_dataset(whole);
  }

  std::string rows(std::string_view contents) const { return rows_in(load(contents)); }

  void refuses(std::string_view contents, Words words) const {
    check_fails([&] { load(contents); }, words);
  }

  void warns(std::string_view contents, Words words) const {
    check_words(fmt::format("{}", fmt::join(load(contents).report.warnings, "\n")), words);
  }

  // The same model after training on `contents`, reading only its inputs.
  Loader trained_on(std::string_view contents) const {
    Loader predictor{fields, {.known = load(contents).codings}};
    for (const Field& field : fields) predictor.request.needs.push_back(field.is_target ? Need::Unused : Need::Needed);
    return predictor;
  }
};

// The first row and the steps of each sequence, as in "0+2 2+5".
inline std::string spans(const Dataset& data) {
  std::vector<std::string> items;
  items.reserve(data.sequences.size());
  for (const Sequence& sequence : data.sequences) items.push_back(fmt::format("{}+{}", sequence.first, sequence.steps));
  return fmt::format("{}", fmt::join(items, " "));
}

inline Field input(std::string name, Shape shape = {}) { return {.name = std::move(name), .shape = std::move(shape)}; }
inline Field target(std::string name) { return {.name = std::move(name), .is_target = true}; }

}  // namespace netc
