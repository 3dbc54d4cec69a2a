// A trained model as one safetensors file: the one entry to runtime/store.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/signature.hpp"
#include "runtime/data/coding.hpp"
#include "runtime/store/files.hpp"

namespace netc {

struct Tensor {
  std::string name;
  Shape shape;
  std::vector<double> elements;  // row-major

  bool operator==(const Tensor&) const = default;
};

// All that it takes, beside the weights, to compile the model again and to read data for it.
struct ModelMetadata {
  std::string source_name, source;
  std::string standard_library;
  std::map<std::string, std::string> imports;  // path to text
  std::map<std::string, std::string> defines;  // -D NAME=VALUE, as typed
  std::map<std::string, Coding> codings;       // by field name
  std::string sequence_column;

  bool operator==(const ModelMetadata&) const = default;
};

struct SavedModel {
  std::vector<Tensor> tensors;
  Precision precision = Precision::F32;   // of the file's tensors; F64 if any of them is
  std::optional<ModelMetadata> metadata;  // none in a plain file of weights
  std::string resume;  // of a checkpoint: the state of training, as bytes that only the trainer understands

  bool operator==(const SavedModel&) const = default;
};

// Checks the file's structure and, if it has metadata, its format version and checksum.
SavedModel load_model(const std::string& path);

// Atomic. The same model gives the same bytes.
void save_model(const std::string& path, const SavedModel& model);

// The same as the bytes of a file. `name` starts every message.
SavedModel parse_model(std::string_view bytes, const std::string& name);
std::string serialise_model(const SavedModel& model);

// The value of the entry `netc.checksum`, for a file with these tensors and entries.
std::string checksum(const SavedModel& model, const std::map<std::string, std::string>& metadata);

// The elements of each weight, in the order of `weights`. A tensor that is missing, extra or misshapen is an error
// that names it and `path`. With `taken`, by weight, the others come back empty and extra tensors are ignored.
std::vector<std::vector<double>> match_weights(std::vector<Tensor> tensors, std::span<const Weight> weights,
                                               const std::string& path, const std::vector<bool>& taken = {});

}  // namespace netc
