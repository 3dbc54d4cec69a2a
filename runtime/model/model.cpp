// Opens and saves models.
#include "runtime/model/model.hpp"

#include <filesystem>
#include <fstream>

#include "compiler/elaborate/elaborate.hpp"
#include "compiler/graph/print.hpp"
#include "grammar/limits.hpp"

namespace netc {
namespace {

namespace fs = std::filesystem;

// A safetensors file starts with the length of its header, whose high bytes are zeros. No text does.
bool is_saved_model(const fs::path& path) {
  std::array<char, 9> start = {};
  return path.extension() == ".safetensors" ||
         (fs::is_regular_file(path) && std::ifstream(path, std::ios::binary).read(start.data(), start.size()) &&
          start[6] == 0 && start[7] == 0 && start[8] == '{');
}

Sources sources_of(const SavedModel& saved, const std::string& path) {
  if (!saved.metadata) {
    fail(
        "{}: error: this file holds weights but no model\n  hint: name the .net file, and give this one with --weights",
        printable(path));
  }
  const ModelMetadata& model = *saved.metadata;
  return {{model.source_name, model.source}, model.standard_library, model.imports, model.defines};
}

// A field of the same name in another model may be another thing.
std::optional<Coding> fitted_to(const Field& field, Coding coding) {
  const auto cells = static_cast<size_t>(size_of(field.shape));
  const auto each_or_none = [&](const auto& list) { return list.empty() || list.size() == cells; };
  if (!each_or_none(coding.mean) || std::ssize(coding.labels) > field.classes) return std::nullopt;
  // One array may have filled all the cells, and its figures hold all the same.
  if (!each_or_none(coding.columns) || !each_or_none(coding.positions)) coding.columns = {}, coding.positions = {};
  return coding;
}

void require_fit(const Field& field, const Coding& coding, const std::string& path) {
  if (field.scaled && !coding.mean.empty() && std::ssize(coding.mean) != size_of(field.shape)) {
    fail("{}: the saved model scales `{}` with {} figures, but its shape is {}", printable(path), field.name,
         coding.mean.size(), to_string(field.shape));
  }
  if (field.classes > 0 && std::ssize(coding.labels) > field.classes) {
    fail("{}: the saved model has {} labels for `{}`, which is declared with {}", printable(path), coding.labels.size(),
         field.name, field.classes);
  }
}

Elements starting_weights(const Weight& weight, Random random) {
  Elements elements(size_of(weight.shape));
  for (size_t k = 0; k < elements.size(); ++k) {
    if (const auto* fixed = std::get_if<Weight::Fixed>(&weight.start)) {
      elements[k] = fixed->elements[k % fixed->elements.size()];
    } else if (const auto* uniform = std::get_if<Weight::Uniform>(&weight.start)) {
      elements[k] = std::lerp(uniform->low, uniform->high, random.uniform());
    } else {
      const auto& [mean, deviation] = std::get<Weight::Normal>(weight.start);
      elements[k] = mean + deviation * random.normal();
    }
  }
  return elements;
}

}  // namespace

std::string essence(const Network& network) {
  std::string text = to_string(rewrite(network.graph, evaluation_query(network).values));
  for (const Field& field : network.signature.fields) {
    text += fmt::format("{} {} {} {}\n", field.name, field.scaled, field.classes, fmt::join(field.labels, "\n"));
  }
  return text;
}

Model Model::compile(Sources sources, const ImportReader& read, std::optional<std::string> folder) {
  Model model;
  model.network_ = elaborate(sources, read);
  model.sources_ = std::move(sources);
  model.folder_ = std::move(folder);
  model.codings_.resize(model.signature().fields.size());
  model.settings();  // finds the faults in its train blocks
  return model;
}

Model Model::restore(SavedModel saved, const std::string& name, const Defines& defines) {
  Sources sources = sources_of(saved, name);
  for (const auto& [constant, value] : defines) sources.defines[constant] = value;
  Model model = compile(std::move(sources));
  model.precision_ = saved.precision;
  model.adopt(std::move(saved), name);
  return model;
}

Model Model::open(const std::string& path, const Defines& defines) {
  std::vector<std::string> files = {path};
  std::optional<Model> model;
  if (is_saved_model(path)) {
    model = restore(load_model(path), path, defines);
  } else {
    const fs::path folder = fs::path(path).parent_path();
    const auto read = [&](const std::string& key) -> std::optional<std::string> {
      if (std::error_code problem; !fs::is_regular_file(folder / key, problem)) return std::nullopt;
      return read_file(files.emplace_back((folder / key).string()), limits::source_bytes);
    };
    model = compile({.main = {path, read_file(path, limits::source_bytes)}, .defines = defines}, read, folder.string());
  }
  model->files_read_ = std::move(files);
  return std::move(*model);
}

std::vector<Settings> Model::resolve(const Overrides& overrides, Unused unused) const {
  std::vector<Settings> blocks = resolve_settings(signature(), folder_.value_or(""), overrides, unused);
  for (Settings& settings : blocks) {
    if (!folder_ && !overrides.contains("data")) settings.data.clear();
    if (!folder_ && !overrides.contains("validation")) settings.validation_file.clear();
    if (!folder_ && has_weights() && !overrides.contains("precision") &&
        (unused == Unused::Allowed || settings.follows_rule()))
      settings.precision.reset();
    settings.precision = settings.precision.value_or(precision_);
    if (!sequence_column_.empty() && !overrides.contains("sequence")) settings.sequence = sequence_column_;
  }
  return blocks;
}

Settings Model::settings(const Overrides& overrides) const { return resolve(overrides, Unused::Allowed)[0]; }

std::vector<Settings> Model::train_blocks(const Overrides& overrides) const {
  std::vector<Settings> blocks = resolve(overrides, Unused::Refused);
  try {
    for (const Settings& settings : blocks) require_suited(network_, settings);
  } catch (const Error& problem) {
    fail("{}: {}", printable(sources_.main.name), problem.what());
  }
  return blocks;
}

bool Model::has_weights() const { return weights_ && std::ranges::none_of(*weights_, &Elements::empty); }

Weights Model::weights(uint64_t seed) const {
  double count = 0;
  for (const Weight& weight : signature().weights) count += static_cast<double>(size_of(weight.shape));
  require_memory(count * sizeof(double), "the weights");
  Weights weights = weights_.value_or(Weights(signature().weights.size()));
  for (size_t k = 0; k < weights.size(); ++k) {
    if (weights[k].empty()) weights[k] = starting_weights(signature().weights[k], {seed, Random::Use::Weights, k});
  }
  return weights;
}

void Model::adopt(SavedModel saved, const std::string& path, const std::vector<bool>& taken) {
  Weights weights = match_weights(std::move(saved.tensors), signature().weights, path, taken);
  for (size_t k = 0; weights_ && k < taken.size(); ++k) {
    if (!taken[k]) weights[k] = std::move((*weights_)[k]);
  }
  weights_ = std::move(weights);
  if (!saved.metadata) return;
  if (taken.empty()) sequence_column_ = saved.metadata->sequence_column;
  for (size_t k = 0; k < codings_.size(); ++k) {
    const Field& field = signature().fields[k];
    const auto coding = saved.metadata->codings.find(field.name);
    if (coding == saved.metadata->codings.end()) continue;
    if (taken.empty()) require_fit(field, coding->second, path);
    codings_[k] = taken.empty() ? coding->second : fitted_to(field, coding->second).value_or(codings_[k]);
  }
}

void Model::load_weights(const std::string& path, const std::string& take) {
  const std::vector<bool> taken = take.empty() ? std::vector<bool>() : select_weights(signature().weights, take);
  adopt(load_model(path), path, taken);
  files_read_.push_back(path);
}

void Model::load_trained(const std::string& path) {
  const std::string source = printable(sources_.main.name);
  if (std::error_code problem; !fs::exists(path, problem)) {
    fail("{}: error: the model is not trained: there is no {}\n  hint: run `netc train {}` first, or give --weights",
         source, quote(path), source);
  }
  SavedModel saved = load_model(path);
  Sources sources = sources_of(saved, path);
  if (essence(elaborate(sources)) != essence(network_)) {
    fail("{}: error: {} was trained with a different network{}\n  hint: train again, or name that file as the model",
         source, quote(path), sources.defines == sources_.defines ? "" : ", or other -D values");
  }
  precision_ = saved.precision;
  adopt(std::move(saved), path);
}

SavedModel Model::to_saved(Weights weights, std::span<const Coding> codings, Precision precision,
                           const std::string& sequence_column) const {
  SavedModel saved = {.precision = precision};
  // The folders on the way to the source are nobody else's business.
  saved.metadata = {fs::path(sources_.main.name).filename().string(), sources_.main.text, sources_.library,
                    sources_.imports, sources_.defines};
  for (size_t k = 0; k < codings.size(); ++k) saved.metadata->codings[signature().fields[k].name] = codings[k];
  saved.metadata->sequence_column = sequence_column;
  for (Elements& elements : weights) {
    const Weight& weight = signature().weights[saved.tensors.size()];
    saved.tensors.push_back({weight.name, weight.shape, std::move(elements)});
  }
  return saved;
}

SavedModel Model::to_saved() const {
  const Settings usual = settings();
  return to_saved(weights(usual.seed), codings_, has_weights() ? precision_ : *usual.precision, sequence_column_);
}

void Model::save(const std::string& path) const { save_model(path, to_saved()); }

NodeId Model::find_value(const std::string& name) const {
  std::vector<std::string> names;
  for (const Network::Named& value : network_.values) {
    if (value.name == name) return value.node;
    names.push_back(value.name);
  }
  const auto near = nearest_name(name, names);
  fail("{}: error: there is no top-level input or value named {}{}", printable(sources_.main.name), quote(name),
       near ? fmt::format("\n  hint: did you mean `{}`?", *near) : "");
}

}  // namespace netc
