#include "runtime/data/named_arrays.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/data/array_reader.hpp"
#include "runtime/data/readers.hpp"
#include "runtime/data/spelling.hpp"

namespace netc::reading {
namespace {

// Axes of size 1 are free, and so is flattening. Other shapes of the same size would scramble the elements.
bool shapes_agree(Shape one, Shape other) {
  for (Shape* shape : {&one, &other}) shape->erase(std::ranges::remove(*shape, 1).begin(), shape->end());
  return one == other || one.size() <= 1 || other.size() <= 1;
}

// Whether the arrays are [sequences, steps, …] rather than [steps, …]. Where both fit, an exact match decides.
bool has_sequence_axis(const DataRequest& request, const NamedArrays& arrays) {
  if (!request.recurrent) return false;
  const std::vector<std::string>& names = arrays.columns.names;
  for (size_t f = 0; f < request.fields.size(); ++f) {
    const Field& field = request.fields[f];
    const size_t column = std::ranges::find(names, fold(field.name), fold) - names.begin();
    if (column == names.size() || request.needs[f] == Need::Unused) continue;
    const Shape one = pattern_shape(arrays.shapes[column], 1), two = pattern_shape(arrays.shapes[column], 2);
    if (size_of(one) == size_of(field.shape)) return !two.empty() && two == field.shape;
    return size_of(two) == size_of(field.shape);
  }
  // Every field is made of several arrays, or is renamed by `from`.
  const WantedNames is_wanted(request);
  int64_t offered = 0, declared = 0;
  for (size_t column = 0; column < names.size(); ++column) {
    const int64_t cells = size_of(pattern_shape(arrays.shapes[column], 1));
    if (is_wanted(names[column]) && cells > 1) offered += cells;
  }
  for (size_t f = 0; f < request.fields.size(); ++f) {
    if (request.needs[f] != Need::Unused || request.fields[f].is_target) declared += size_of(request.fields[f].shape);
  }
  return offered > declared;
}

class NamedReader {
 public:
  NamedReader(const DataRequest& request, NamedArrays arrays)
      : request_(request), arrays_(std::move(arrays)), starts_(columns().count), feed_of_(columns().count) {
    arrays_.columns.has_sequence_axis = has_sequence_axis(request, arrays_);
    std::vector<int64_t>& cells = arrays_.columns.array_cells;
    cells.reserve(columns().count);
    for (const Shape& shape : arrays_.shapes) cells.push_back(size_of(pattern_shape(shape, leading())));
    std::exclusive_scan(cells.begin(), cells.end(), starts_.begin(), uint64_t{0});
  }

  void read(Delivery delivery) {
    const Locator locator = [this](Place place) { return locate(place); };
    Binding binding = bind_columns(request_, columns());
    Collector collector(request_, columns(), binding, locator, delivery);
    feeds_.reserve(request_.fields.size());
    for (int64_t f = 0, slot = 0; f < std::ssize(binding.columns); ++f) {
      if (binding.columns[f].size() == 1) check_shape(binding.columns[f][0], request_.fields[f]);
      for (const int64_t column : binding.columns[f]) {
        const int64_t cells = columns().array_cells[column];
        if (cells > 0)
          feed(column).runs.push_back({0, std::exchange(slot, slot + cells), cells, collector.class_of(f)});
      }
    }
    if (const std::optional<int64_t> column = binding.sequence_column; column && request_.recurrent) {
      if (columns().array_cells[*column] != 1)
        fail("{}, but a sequence column has one cell for each step", describe_shape(*column));
      feed(*column).sequence_cell = 0;
    } else {
      collector.note_arrays(std::move(binding.columns));
    }
    read_feeds(feeds_, axes_of(first_.value_or(0)), collector, locator);
  }

 private:
  const Columns& columns() const { return arrays_.columns; }
  size_t leading() const { return columns().has_sequence_axis ? 2 : 1; }
  Shape axes_of(int64_t column) const { return pattern_axes(arrays_.shapes[column], leading()); }

  std::string describe_shape(int64_t column) const {
    return fmt::format("{}: {} has shape {}", columns().file, columns().describe(column),
                       to_string(arrays_.shapes[column]));
  }

  std::string describe_count(int64_t column) const {
    const Shape axes = axes_of(column);
    if (axes.size() == 2) return fmt::format("{} of {}", counted(axes[0], "sequence"), counted(axes[1], "step"));
    return counted(size_of(axes), "pattern");
  }

  // A place counts its column through the cells of all the arrays.
  std::string locate(Place place) const {
    const int64_t column = std::ranges::upper_bound(starts_, place.column) - starts_.begin() - 1;
    const Shape& shape = arrays_.shapes[column];
    Shape subscripts(shape.size());
    int64_t rest = place.row * columns().array_cells[column] + place.column - starts_[column];
    for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) subscripts[axis] = rest % shape[axis];
    return fmt::format("{}: in {} at {}", columns().file, columns().describe(column), to_string(subscripts));
  }

  void check_shape(int64_t column, const Field& field) const {
    if (field.shape.size() <= 1 || shapes_agree(pattern_shape(arrays_.shapes[column], leading()), field.shape)) return;
    fail("{}, but each pattern of `{}` has shape {}", describe_shape(column), field.name, to_string(field.shape));
  }

  Feed& feed(int64_t column) {
    if (feed_of_[column]) return feeds_[*feed_of_[column]];
    if (first_ && axes_of(column) != axes_of(*first_)) {
      fail("{}: {} has {}, but {} has {}", columns().file, columns().describe(column), describe_count(column),
           columns().describe(*first_), describe_count(*first_));
    }
    first_ = first_.value_or(column);
    feed_of_[column] = feeds_.size();
    return feeds_.emplace_back(Feed{arrays_.open(column, leading()), columns().array_cells[column], starts_[column]});
  }

  const DataRequest& request_;
  NamedArrays arrays_;
  std::vector<int64_t> starts_;                 // by column
  std::vector<std::optional<size_t>> feed_of_;  // by column
  std::vector<Feed> feeds_;
  std::optional<int64_t> first_;  // the array that sets the count of patterns
};

void check_view(const ArrayView& view) {
  double elements = 1;
  for (const int64_t size : view.shape) elements *= size < 0 ? INFINITY : std::max<int64_t>(size, 1);
  const bool typed = view.kind == ElementKind::Label ? view.element_size == sizeof(std::string_view)
                                                     : find_decoder(view.kind, view.element_size) != nullptr;
  const char* problem = !typed              ? "has elements of an unknown type"
                        : elements > 0x1p56 ? "has an impossible shape"
                        : !view.strides.empty() && view.strides.size() != view.shape.size()
                            ? "needs one stride for each axis"
                        : !view.data && size_of(view.shape) > 0 ? "is a null pointer"
                                                                : nullptr;
  if (problem) fail("<arrays>: array {} {}", quote(view.name), problem);
}

}  // namespace

void read_named_arrays(const DataRequest& request, NamedArrays arrays, Delivery delivery) {
  NamedReader(request, std::move(arrays)).read(delivery);
}

void read_views(const DataRequest& request, Delivery delivery) {
  NamedArrays arrays = {.columns = {.file = "<arrays>", .count = std::ssize(request.arrays), .is_data_frame = true},
                        .open = [&](int64_t column, size_t leading) {
                          return std::make_unique<ViewSource>(request.arrays[column], leading);
                        }};
  for (const ArrayView& view : request.arrays) {
    check_view(view);
    arrays.columns.names.push_back(view.name);
    arrays.columns.is_data_frame &= view.shape.size() == 1;
    arrays.shapes.push_back(view.shape);
  }
  read_named_arrays(request, std::move(arrays), delivery);
}

}  // namespace netc::reading
