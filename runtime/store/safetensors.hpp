// The safetensors format: a length, a JSON header, and the bytes of the tensors.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/store/saved_model.hpp"

namespace netc {

struct Safetensors {
  SavedModel model;  // without its metadata; the tensors are in the order of their bytes
  std::map<std::string, std::string> metadata;
};

// `name` starts every message.
Safetensors parse_safetensors(std::string_view bytes, const std::string& name);

std::string format_safetensors(const SavedModel& model, const std::map<std::string, std::string>& metadata);

// Appends the elements as a file holds them.
void append_elements(std::string& bytes, const Tensor& tensor, Precision precision);

}  // namespace netc
