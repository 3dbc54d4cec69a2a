// Reads a .npy file as a table without a header, and a .npz file as named arrays.
#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include <zip.h>

#include "grammar/error.hpp"
#include "runtime/data/collector.hpp"
#include "runtime/data/npy.hpp"
#include "runtime/data/readers.hpp"
#include "runtime/data/spelling.hpp"

namespace netc {
namespace {

// Neighbouring cells of an array's pattern that go to neighbouring slots of one field.
struct Run {
  int64_t cell, slot, count;
  int64_t column;  // for messages
  LabelSet* labels;
};

// Hands one array to a collector, a cache-sized block at a time.
class ArrayReader {
 public:
  ArrayReader(NpyArray& array, size_t leading, std::span<const Run> runs, Collector& collector, const Locator& locate)
      : array_(array),
        leading_(leading),
        runs_(runs),
        collector_(collector),
        locate_(locate),
        cells_(size_of(array.pattern_shape(leading))) {}

  void read() {
    array_.is_column_major() ? read_by_columns() : read_by_rows();
    array_.expect_end();
  }

 private:
  // Reads `width` elements for every pattern.
  template <class Visit>
  void for_each_pattern(int64_t width, Visit visit) {
    const int64_t patterns = array_.patterns(leading_), step = std::max<int64_t>(16384 / width, 1);
    require_memory(16.0 * width, "one pattern of the array");
    for (int64_t first = 0; first < patterns; first += step) {
      const int64_t count = std::min(step, patterns - first);
      block_.resize(count * width);
      array_.read(block_);
      for (int64_t i = 0; i < count; ++i) visit(first + i, std::span(block_).subspan(i * width, width));
    }
  }

  void read_by_rows() {
    for_each_pattern(cells_, [&](int64_t row, std::span<const double> values) {
      for (const Run& run : runs_) put(row, run, 0, values.subspan(run.cell, run.count));
    });
  }

  void read_by_columns() {
    const Shape shape = array_.pattern_shape(leading_);
    for (int64_t stored = 0; stored < cells_; ++stored) {
      int64_t cell = 0;
      for (int64_t rest = stored; const int64_t size : shape) {
        cell = cell * size + rest % size;
        rest /= size;
      }
      std::vector<Run> takers;
      std::ranges::copy_if(runs_, std::back_inserter(takers),
                           [&](const Run& run) { return cell >= run.cell && cell < run.cell + run.count; });
      for_each_pattern(1, [&](int64_t index, std::span<const double> value) {
        const int64_t row =
            leading_ == 1 ? index : index % array_.shape()[0] * array_.shape()[1] + index / array_.shape()[0];
        for (const Run& run : takers) put(row, run, cell - run.cell, value);
      });
    }
  }

  void put(int64_t row, const Run& run, int64_t offset, std::span<const double> values) {
    const auto place = [&](int64_t i) { return Place{row, run.column + offset + i}; };
    if (run.labels) {
      serials_.resize(values.size());
      for (size_t i = 0; i < values.size(); ++i) {
        serials_[i] = std::isnan(values[i]) ? values[i] : run.labels->serial_of(values[i], place(i));
      }
      values = serials_;
    }
    if (const std::optional<size_t> i = collector_.put(row, run.slot + offset, values)) {
      fail("{}: {} {}", locate_(place(*i)), values[*i], collector_.why_refused(run.slot + offset + *i, values[*i]));
    }
  }

  NpyArray& array_;
  size_t leading_;
  std::span<const Run> runs_;
  Collector& collector_;
  const Locator& locate_;
  int64_t cells_;
  std::vector<double> block_, serials_;
};

class Archive {
 public:
  explicit Archive(const std::string& path) : zip_(nullptr, zip_discard) {
    columns.file = printable(path);
    if (path == "-") fail("a .npz file cannot be read from standard input");
    zip_.reset(zip_open(path.c_str(), ZIP_RDONLY, nullptr));
    if (!zip_) fail("{}: the .npz file is damaged or cut short, or is not an ordinary file", columns.file);
    for (int64_t entry = 0; entry < zip_get_num_entries(zip_.get(), 0); ++entry) {
      const char* raw_name = zip_get_name(zip_.get(), entry, 0);
      const std::string_view name = raw_name ? raw_name : "";
      if (!name.ends_with(".npy")) continue;
      entries_.push_back(entry);
      columns.names.emplace_back(name.substr(0, name.size() - 4));
      shapes.push_back(open(columns.count++).shape());
    }
    if (entries_.empty()) fail("{}: this zip file holds no NumPy arrays; save a spreadsheet as CSV", columns.file);
  }

  NpyArray open(int64_t column) const {
    const std::string name = fmt::format("{}: array {}", columns.file, quote(columns.names[column]));
    zip_file_t* opened = zip_fopen_index(zip_.get(), entries_[column], 0);
    if (!opened) fail("{} cannot be read: {}", name, zip_strerror(zip_.get()));
    const auto read = [name, file = std::shared_ptr<zip_file_t>(opened, zip_fclose)](std::span<char> buffer) {
      const zip_int64_t count = zip_fread(file.get(), buffer.data(), buffer.size());
      if (count < 0) fail("{} is damaged: {}", name, zip_file_strerror(file.get()));
      return static_cast<size_t>(count);
    };
    return {read, name};
  }

  Columns columns;
  std::vector<Shape> shapes;

 private:
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_;
  std::vector<int64_t> entries_;  // by column
};

// Axes of size 1 are free, and so is flattening. Other shapes of the same size would scramble the elements.
bool shapes_agree(Shape one, Shape other) {
  std::erase(one, 1);
  std::erase(other, 1);
  return one == other || one.size() <= 1 || other.size() <= 1;
}

Shape after(const Shape& shape, size_t axes) { return {shape.begin() + std::min(axes, shape.size()), shape.end()}; }

// Whether the arrays are [sequences, steps, …] rather than [steps, …].
bool has_sequence_axis(const DataRequest& request, const Columns& columns, std::span<const Shape> shapes) {
  if (!request.recurrent) return false;
  for (size_t f = 0; f < request.fields.size(); ++f) {
    const Field& field = request.fields[f];
    const size_t column = std::ranges::find(columns.names, fold(field.name), fold) - columns.names.begin();
    if (column == shapes.size() || request.needs[f] == Need::Unused) continue;
    const Shape& shape = shapes[column];
    return size_of(after(shape, 1)) != size_of(field.shape)
               ? shape.size() > 1 && size_of(after(shape, 2)) == size_of(field.shape)
               : !field.shape.empty() && after(shape, 2) == field.shape;
  }
  const WantedNames is_wanted(request);
  for (size_t column = 0; column < shapes.size(); ++column) {
    if (is_wanted(columns.names[column]) && size_of(after(shapes[column], 1)) > 1) return true;
  }
  return false;
}

}  // namespace

Dataset read_npy(const DataRequest& request, InputFile& file) {
  NpyArray array([&](std::span<char> buffer) { return file.read(buffer); }, file.name());
  const Columns columns{file.name(), size_of(array.pattern_shape(1))};
  if (size_of(array.shape()) == 0) fail("{}: there are no rows of data", file.name());
  require_memory(32.0 * columns.count, file.name());
  const Locator locate = [&](Place place) {
    return fmt::format("{}: at [{}, {}]", file.name(), place.row, place.column);
  };
  const Binding binding = bind_columns(request, columns);
  Collector collector(request, file.name(), binding, locate);

  std::vector<Run> runs;
  for (int64_t f = 0, slot = 0; f < std::ssize(binding.columns); ++f) {
    for (std::optional<int64_t> follower; const int64_t column : binding.columns[f]) {
      if (column != follower) runs.push_back({column, slot, 0, column, collector.labels_of(f)});
      ++runs.back().count;
      ++slot;
      follower = column + 1;
    }
  }
  collector.grow_to(array.patterns(1));
  ArrayReader(array, 1, runs, collector, locate).read();
  return collector.finish();
}

Dataset read_npz(const DataRequest& request) {
  const Archive archive(request.path);
  Columns columns = archive.columns;
  columns.has_sequence_axis = has_sequence_axis(request, columns, archive.shapes);
  const size_t leading = columns.has_sequence_axis ? 2 : 1;
  for (const Shape& shape : archive.shapes) columns.array_cells.push_back(size_of(after(shape, leading)));
  // A place counts its column through the cells of all the arrays.
  std::vector<int64_t> starts(columns.count);
  std::exclusive_scan(columns.array_cells.begin(), columns.array_cells.end(), starts.begin(), int64_t{0});
  const Locator locate = [&](Place place) {
    const int64_t column = std::ranges::upper_bound(starts, place.column) - starts.begin() - 1;
    return fmt::format("{}: in {} at [{}, {}]", columns.file, columns.describe(column), place.row,
                       place.column - starts[column]);
  };
  const Binding binding = bind_columns(request, columns);
  Collector collector(request, columns.file, binding, locate);

  std::optional<int64_t> first;
  int64_t patterns = 0;
  for (int64_t f = 0, slot = 0; f < std::ssize(binding.columns); ++f) {
    const Field& field = request.fields[f];
    for (const int64_t column : binding.columns[f]) {
      NpyArray array = archive.open(column);
      if (binding.columns[f].size() == 1 && !shapes_agree(array.pattern_shape(leading), field.shape)) {
        fail("{}: {} has shape {}, but each pattern of `{}` has shape {}", columns.file, columns.describe(column),
             to_string(array.shape()), field.name, to_string(field.shape));
      }
      if (!first) {
        first = column;
        collector.grow_to(patterns = array.patterns(leading));
      } else if (array.patterns(leading) != patterns) {
        fail("{}: {} has {}, but {} has {}", columns.file, columns.describe(column),
             counted(array.patterns(leading), "pattern"), columns.describe(*first), patterns);
      }
      const Run run{0, slot, columns.array_cells[column], starts[column], collector.labels_of(f)};
      if (run.count > 0) ArrayReader(array, leading, {&run, 1}, collector, locate).read();
      slot += run.count;
    }
  }
  if (!first) collector.grow_to(patterns = archive.open(0).patterns(leading));
  for (int64_t id = 0; leading == 2 && patterns > 0 && id < archive.shapes[*first][0]; ++id) {
    collector.extend_sequence(id, patterns / archive.shapes[*first][0]);
  }
  return collector.finish();
}

}  // namespace netc
