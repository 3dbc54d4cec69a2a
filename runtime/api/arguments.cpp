#include "runtime/api/arguments.hpp"

#include "runtime/data/array_source.hpp"

namespace netc::api {

Overrides read_options(const netc_option* options, size_t count) {
  Overrides read;
  for (const auto& [key, value] : std::span(count > 0 ? not_null(options, "options") : nullptr, count))
    read[not_null(key, "key")] = not_null(value, "value");
  return read;
}

GivenArrays::GivenArrays(const netc_array* arrays, size_t count) {
  views.reserve(count);
  for (const netc_array& array : std::span(count > 0 ? not_null(arrays, "arrays") : nullptr, count)) add(array);
}

void GivenArrays::add(const netc_array& array) {
  constexpr std::array kinds = {ElementKind::Real, ElementKind::Signed, ElementKind::Unsigned, ElementKind::Label};
  constexpr size_t most_axes = 32;
  const std::string_view name = not_null(array.name, "name");
  const auto require = [&](bool sound, const char* otherwise) {
    if (!sound) throw OverrideError(fmt::format("the array {} {}", quote(name), otherwise));
  };
  const auto type = std::bit_cast<uint32_t>(array.type);  // C lets it be any number
  require(
      type < kinds.size() && (type == NETC_TEXT ? array.element_size == sizeof(const char*)
                                                : reading::find_decoder(kinds[type], array.element_size) != nullptr),
      "has elements of an unknown type");
  require(array.rank <= most_axes, "has too many axes");
  require(array.rank == 0 || array.shape, "has a null pointer for its shape");

  ArrayView view = {
      std::string(name), kinds[type], array.element_size, array.data, {array.shape, array.shape + array.rank}};
  if (array.strides) view.strides.assign(array.strides, array.strides + array.rank);
  if (array.rank == 0) view.shape = {1};
  double size = 1;
  for (const int64_t extent : view.shape) size *= extent < 0 ? INFINITY : std::max<int64_t>(extent, 1);
  require(size < 0x1p56, "has an impossible shape");
  require(array.data || size_of(view.shape) == 0, "has a null pointer for its elements");
  if (view.kind == ElementKind::Label) gather_labels(view);
  views.push_back(std::move(view));
}

void GivenArrays::gather_labels(ArrayView& view) {
  require_memory(static_cast<double>(size_of(view.shape)) * sizeof(std::string_view), "the labels");
  std::vector<std::string_view>& labels = labels_.emplace_back();
  const Affine place = {0, {view.strides.begin(), view.strides.end()}};
  view.strides.clear();
  for_each_point(view.shape, [&](const Shape& point) {
    const char* label = nullptr;
    const int64_t offset = place.strides.empty() ? labels.size() * sizeof label : place.at(point);
    std::memcpy(static_cast<void*>(&label), static_cast<const char*>(view.data) + offset, sizeof label);
    labels.emplace_back(label ? label : "");
  });
  view.data = labels.data();
  view.element_size = sizeof(std::string_view);
}

}  // namespace netc::api
