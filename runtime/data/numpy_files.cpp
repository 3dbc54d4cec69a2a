// Reads a .npy file as a table without a header, and a .npz file as named arrays.
#include <memory>

#include <zip.h>

#include "runtime/data/array_reader.hpp"
#include "runtime/data/named_arrays.hpp"
#include "runtime/data/npy.hpp"
#include "runtime/data/readers.hpp"

namespace netc::reading {
namespace {

std::unique_ptr<NpyArray> open_entry(zip_t* zip, int64_t entry, const std::string& name, size_t leading) {
  zip_file_t* opened = zip_fopen_index(zip, entry, 0);
  if (!opened) fail("{} cannot be read: {}", name, zip_strerror(zip));
  const auto read = [name, file = std::shared_ptr<zip_file_t>(opened, zip_fclose)](std::span<char> buffer) {
    const zip_int64_t count = zip_fread(file.get(), buffer.data(), buffer.size());
    if (count < 0) fail("{} is damaged: {}", name, zip_file_strerror(file.get()));
    return static_cast<size_t>(count);
  };
  return std::make_unique<NpyArray>(read, name, leading);
}

// Where each entry of a zip file lies, if it is not compressed. The library does not tell, so this follows the headers.
std::vector<std::string_view> stored_entries(zip_t* zip, std::string_view bytes) {
  constexpr size_t header_size = 30, name_length_at = 26, extra_length_at = 28;
  std::vector<std::string_view> stored(zip_get_num_entries(zip, 0));
  const auto length_at = [&](size_t at) {
    return static_cast<uint8_t>(bytes[at]) + 256U * static_cast<uint8_t>(bytes[at + 1]);
  };
  zip_stat_t entry;
  for (size_t k = 0; k < stored.size() && zip_stat_index(zip, k, 0, &entry) == 0; ++k) {
    if (bytes.size() < header_size || !bytes.starts_with("PK\3\4")) break;
    const size_t start = header_size + length_at(name_length_at) + length_at(extra_length_at);
    if (start > bytes.size() || entry.comp_size > bytes.size() - start ||
        bytes.substr(header_size, length_at(name_length_at)) != entry.name)
      break;
    if (entry.comp_method == ZIP_CM_STORE) stored[k] = bytes.substr(start, entry.comp_size);
    bytes.remove_prefix(start + entry.comp_size);
  }
  return stored;
}

}  // namespace

void read_npy(const DataRequest& request, InputFile& file, Delivery delivery) {
  auto array = std::make_unique<NpyArray>([&](std::span<char> buffer) { return file.read(buffer); }, file.name());
  if (const auto mapped = MappedFile::open(request.path)) array->place(mapped, mapped->bytes());
  const Shape shape = array->shape();
  const Columns columns{file.name(), size_of(pattern_shape(shape, 1))};
  if (size_of(shape) == 0) fail("{}: there are no rows of data", file.name());
  require_memory(32.0 * columns.count, file.name());
  const Locator locate = [&](Place place) {
    return fmt::format("{}: at [{}, {}]", file.name(), place.row, place.column);
  };
  Binding binding = bind_columns(request, columns);
  Collector collector(request, columns, binding, locate, delivery);

  Feed feed{std::move(array), columns.count, 0};
  if (request.recurrent) feed.sequence_cell = binding.sequence_column;
  for (int64_t f = 0, slot = 0; f < std::ssize(binding.columns); ++f) {
    for (std::optional<int64_t> follower; const int64_t column : binding.columns[f]) {
      if (column != follower) feed.runs.push_back({column, slot, 0, collector.class_of(f)});
      ++feed.runs.back().count;
      ++slot;
      follower = column + 1;
    }
  }
  read_feeds({&feed, 1}, pattern_axes(shape, 1), collector, locate);
}

void read_npz(const DataRequest& request, Delivery delivery) {
  const std::string file = printable(request.path);
  if (request.path == "-") fail("error: a .npz file cannot be read from standard input");
  const std::unique_ptr<zip_t, decltype(&zip_discard)> zip(zip_open(request.path.c_str(), ZIP_RDONLY, nullptr),
                                                           zip_discard);
  if (!zip) fail("{}: the .npz file is damaged or cut short, or is not an ordinary file", file);

  const auto mapped = MappedFile::open(request.path);
  const std::vector<std::string_view> stored = stored_entries(zip.get(), mapped ? mapped->bytes() : "");
  std::vector<int64_t> entries;  // by column
  std::vector<std::string> names;
  const auto open = [&](int64_t column, size_t leading) {
    auto array =
        open_entry(zip.get(), entries[column], fmt::format("{}: array {}", file, quote(names[column])), leading);
    array->place(mapped, stored[entries[column]]);
    return array;
  };
  std::vector<Shape> shapes;
  for (int64_t entry = 0; entry < zip_get_num_entries(zip.get(), 0); ++entry) {
    const char* raw_name = zip_get_name(zip.get(), entry, 0);
    const std::string_view name = raw_name ? raw_name : "";
    if (!name.ends_with(".npy")) continue;
    entries.push_back(entry);
    names.emplace_back(name.substr(0, name.size() - 4));
    shapes.push_back(open(std::ssize(shapes), 1)->shape());
  }
  if (entries.empty()) fail("{}: this zip file holds no NumPy arrays; save a spreadsheet as CSV", file);
  read_named_arrays(request, {{file, std::ssize(names), names}, std::move(shapes), open}, delivery);
}

}  // namespace netc::reading
