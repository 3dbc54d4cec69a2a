#include "runtime/store/saved_model.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include <nlohmann/json.hpp>
#include <zlib.h>

#include "grammar/error.hpp"
#include "runtime/store/safetensors.hpp"

namespace netc {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Coding, columns, positions, table_width, numbered, labels, mean, deviation)

namespace {

using Json = nlohmann::json;
using Entries = std::map<std::string, std::string>;

constexpr int format_version = 1;

Entries to_entries(const ModelMetadata& metadata) {
  return {{"netc.format", std::to_string(format_version)},
          {"netc.source_name", metadata.source_name},
          {"netc.source", metadata.source},
          {"netc.standard_library", metadata.standard_library},
          {"netc.sequence_column", metadata.sequence_column},
          {"netc.imports", Json(metadata.imports).dump()},
          {"netc.defines", Json(metadata.defines).dump()},
          {"netc.fields", Json(metadata.codings).dump()}};
}

// Anyone can make the checksum right, so it vouches for nothing.
bool is_sound(const Coding& coding) {
  const std::set<std::string_view> distinct(coding.labels.begin(), coding.labels.end());
  return distinct.size() == coding.labels.size() && (!coding.numbered || coding.labels.empty()) &&
         coding.mean.size() == coding.deviation.size() &&
         std::ranges::all_of(coding.deviation, [](double deviation) { return deviation > 0; });
}

ModelMetadata read_metadata(const SavedModel& model, Entries& entries, const std::string& name) {
  const std::string& version = entries["netc.format"];
  int number = 0;
  std::from_chars(version.data(), version.data() + version.size(), number);
  if (number > format_version) {
    fail("{}: the model was saved in format {}, but this netc reads only format {}; upgrade netc", name, number,
         format_version);
  }
  if (entries["netc.checksum"] != checksum(model, entries)) {
    fail("{}: the checksum is wrong, so the file was damaged or changed after netc saved it", name);
  }
  ModelMetadata metadata{entries["netc.source_name"], entries["netc.source"], entries["netc.standard_library"]};
  metadata.sequence_column = entries["netc.sequence_column"];
  try {
    Json::parse(entries["netc.imports"]).get_to(metadata.imports);
    Json::parse(entries["netc.defines"]).get_to(metadata.defines);
    Json::parse(entries["netc.fields"]).get_to(metadata.codings);
  } catch (const Json::exception&) {
    fail("{}: the model's metadata is not in format {}", name, format_version);
  }
  for (const auto& [field, coding] : metadata.codings) {
    if (!is_sound(coding)) fail("{}: the model's record of {} contradicts itself", name, quote(field));
  }
  return metadata;
}

}  // namespace

// Over what the file means and not its bytes, so a tool may reorder the tensors, or add metadata of its own.
std::string checksum(const SavedModel& model, const Entries& metadata) {
  uLong crc = 0;
  const auto add = [&](std::string_view bytes) {
    const uint64_t size = bytes.size();
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(&size), sizeof size);
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), size);
  };
  for (const auto& [key, value] : metadata) {
    if (!key.starts_with("netc.") || key == "netc.checksum") continue;
    add(key);
    add(value);
  }
  std::map<std::string_view, const Tensor*> sorted;
  for (const Tensor& tensor : model.tensors) sorted[tensor.name] = &tensor;
  for (const auto& [name, tensor] : sorted) {
    std::string elements;
    append_elements(elements, *tensor, model.precision);
    add(name);
    add(to_string(tensor->shape));
    add(elements);
  }
  if (!model.resume.empty()) add(model.resume);
  return fmt::format("crc32:{:08x}", crc);
}

SavedModel parse_model(std::string_view bytes, const std::string& name) {
  auto [model, entries] = parse_safetensors(bytes, name);
  if (std::ranges::any_of(entries, [](const auto& entry) { return entry.first.starts_with("netc."); })) {
    model.metadata = read_metadata(model, entries, name);
  }
  return std::move(model);
}

std::string serialise_model(const SavedModel& model) {
  try {
    Entries entries;
    if (model.metadata) {
      entries = to_entries(*model.metadata);
      entries["netc.checksum"] = checksum(model, entries);
    }
    return format_safetensors(model, entries);
  } catch (const Json::type_error&) {
    fail("error: cannot save the model, as a file name or a text in it is not UTF-8");
  }
}

SavedModel load_model(const std::string& path) {
  constexpr size_t largest = size_t{1} << 40;  // in effect, the available memory
  return parse_model(read_file(path, largest), printable(path));
}

void save_model(const std::string& path, const SavedModel& model) { write_file(path, serialise_model(model)); }

std::vector<std::vector<double>> match_weights(std::vector<Tensor> tensors, std::span<const Weight> weights,
                                               const std::string& path, const std::vector<bool>& taken) {
  std::map<std::string, Tensor*> unmatched;
  for (Tensor& tensor : tensors) unmatched[tensor.name] = &tensor;

  std::vector<std::vector<double>> matched(weights.size());
  std::vector<std::string> faults;
  for (size_t k = 0; k < weights.size(); ++k) {
    if (!taken.empty() && !taken[k]) continue;
    const Weight& weight = weights[k];
    const auto entry = unmatched.extract(weight.name);
    if (!entry) {
      faults.push_back(fmt::format("there is no tensor for the weight `{}` {}", weight.name, to_string(weight.shape)));
    } else if (entry.mapped()->shape != weight.shape) {
      faults.push_back(fmt::format("the tensor `{}` has shape {}, but the model's weight has shape {}", weight.name,
                                   to_string(entry.mapped()->shape), to_string(weight.shape)));
    } else {
      matched[k] = std::move(entry.mapped()->elements);
    }
  }
  if (!taken.empty()) unmatched.clear();
  for (const auto& [name, tensor] : unmatched) {
    faults.push_back(fmt::format("the tensor {} is not a weight of the model", quote(name)));
  }
  if (faults.empty()) return matched;

  constexpr size_t most_listed = 10;
  if (const size_t count = faults.size(); count > most_listed) {
    faults.resize(most_listed);
    faults.push_back(fmt::format("and {} more", count - most_listed));
  }
  fail("{}: {}", printable(path), fmt::join(faults, "\n  "));
}

}  // namespace netc
