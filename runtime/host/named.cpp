#include "runtime/host/named.hpp"

#include "runtime/data/array_source.hpp"
#include "runtime/train/settings.hpp"

namespace netc {
namespace {

bool has_sequence_axis(const Dataset& data, const ArrayView& array) {
  return array.shape.size() >= (data.rows > 1 ? 2 : 3) && array.shape[0] == std::ssize(data.sequences) &&
         array.shape[0] * array.shape[1] == data.rows && (array.shape[1] > 1 || array.shape.size() > 2);
}

}  // namespace

void unflatten(std::span<ArrayView> arrays, std::span<const Field> fields) {
  for (ArrayView& array : arrays) {
    const auto field = std::ranges::find(fields, array.name, &Field::name);
    if (array.shape.size() != 1 || field == fields.end() || !field->from.empty()) continue;
    const int64_t cells = size_of(field->shape), count = array.shape[0];
    if (cells == 1) continue;
    if (count % cells != 0) {
      fail("error: `{}` has {} elements for each pattern, but its array has {} in all", field->name, cells, count);
    }
    array.shape = {count / cells, cells};
    if (!array.strides.empty()) array.strides = {cells * array.strides[0], array.strides[0]};
  }
}

Field field_of_vector(const Field& field) {
  return {.name = "the vector for " + field.name,
          .shape = field.classes > 0 ? join(field.shape, {field.classes}) : field.shape,
          .has_else = true};
}

void refuse_name(std::string_view message, const std::string& name, std::span<const std::string> names) {
  const auto near = nearest_name(name, names);
  throw OverrideError(fmt::format(fmt::runtime(message), quote(name)) +
                      (near ? fmt::format("; did you mean `{}`?", *near) : ""));
}

void overwrite_weights(std::span<const ArrayView> arrays, std::span<const Weight> declared, Weights& weights) {
  std::vector<size_t> places;
  for (const ArrayView& array : arrays) {
    // They usually come in order.
    const size_t next = places.empty() ? 0 : places.back() + 1;
    const auto weight = next < declared.size() && declared[next].name == array.name
                            ? declared.begin() + next
                            : std::ranges::find(declared, array.name, &Weight::name);
    if (weight == declared.end()) {
      std::vector<std::string> names;
      for (const Weight& known : declared) names.push_back(known.name);
      refuse_name("the model has no weight named {}", array.name, names);
    }
    if (array.kind == ElementKind::Label) throw OverrideError(fmt::format("`{}` takes numbers, not text", array.name));
    if (array.shape != weight->shape && (array.shape.size() > 1 || size_of(array.shape) != size_of(weight->shape))) {
      throw OverrideError(fmt::format("the weight `{}` has shape {}, but its array has shape {}", array.name,
                                      to_string(weight->shape), to_string(array.shape)));
    }
    places.push_back(weight - declared.begin());
  }
  for (size_t k = 0; k < arrays.size(); ++k) reading::ViewSource(arrays[k], 1).read(weights[places[k]]);
}

std::vector<std::string> labels_of(std::span<const Field> fields, std::span<const Coding> codings, size_t field) {
  const size_t owner = fields[field].labels_of.value_or(field);
  Coding known = {.labels = codings[field].labels};
  if (known.labels.empty()) known.labels = codings[owner].labels.empty() ? fields[owner].labels : codings[owner].labels;
  require_memory(2.0 * sizeof(std::string) * fields[field].classes,
                 fmt::format("`{}`, for its labels,", fields[field].name));
  std::vector<std::string> labels;
  labels.reserve(fields[field].classes);
  for (int64_t k = 0; k < fields[field].classes; ++k) labels.push_back(known.label(k));
  return labels;
}

void append_weights(std::span<const Weight> declared, Weights weights, std::vector<Tensor>& into) {
  for (size_t k = 0; k < weights.size(); ++k) {
    if (!weights[k].empty()) into.emplace_back(declared[k].name, declared[k].shape, std::move(weights[k]));
  }
}

Tensor in_given_order(std::string name, const Shape& each, Elements by_row, const Dataset& data,
                      std::span<const ArrayView> given) {
  const int64_t rows = data.rows + std::ssize(data.left_out), size = size_of(each);
  const auto nested =
      std::ranges::find_if(given, [&](const ArrayView& array) { return has_sequence_axis(data, array); });
  Tensor tensor = {std::move(name)};
  tensor.shape.reserve(2 + each.size());
  tensor.shape.push_back(nested == given.end() ? rows : nested->shape[0]);
  if (nested != given.end()) tensor.shape.push_back(nested->shape[1]);
  tensor.shape.insert(tensor.shape.end(), each.begin(), each.end());
  if (data.left_out.empty() && data.file_order.empty()) {
    tensor.elements = std::move(by_row);
    return tensor;
  }
  tensor.elements.assign(rows * size, NAN);
  for_each_file_row(data, [&](int64_t place, std::optional<int64_t> row) {
    if (row) std::copy_n(&by_row[*row * size], size, &tensor.elements[place * size]);
  });
  return tensor;
}

}  // namespace netc
