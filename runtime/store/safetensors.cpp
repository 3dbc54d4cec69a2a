#include "runtime/store/safetensors.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <nlohmann/json.hpp>

#include "grammar/error.hpp"
#include "runtime/data/memory.hpp"

namespace netc {
namespace {

static_assert(std::endian::native == std::endian::little, "the format is little-endian, and is copied as it is");

using Json = nlohmann::json;

constexpr size_t longest_header = 100'000'000;  // the format's own limit
constexpr const char* metadata_key = "__metadata__";
constexpr const char* resume_key = "netc:resume";  // no weight has a colon in its name

template <class T>
void append(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

template <class T>
T load(std::string_view bytes, size_t index) {
  T value;
  std::memcpy(&value, bytes.data() + index * sizeof(T), sizeof(T));
  return value;
}

// What the header says of one tensor.
struct Entry {
  uint64_t begin, end;
  std::string name;
  Shape shape;
  std::optional<Precision> precision;  // none for the bytes of `resume`
};

class Parser {
 public:
  explicit Parser(const std::string& name) : name_(name) {}

  Safetensors parse(std::string_view bytes) const {
    if (bytes.size() < 10 || bytes[8] != '{') fail("{}: this is not a safetensors file", name_);
    const auto length = load<uint64_t>(bytes, 0);
    if (length > longest_header || length > bytes.size() - 8) damaged("it ends inside its header");

    require_memory(32.0 * length, name_);  // two bytes of JSON can make a value of 16, in a list that doubles
    Safetensors file;
    std::vector<Entry> entries;
    for (const auto& [key, value] : parse_header(bytes.substr(8, length))) {
      if (key != metadata_key) entries.push_back(parse_entry(key, value));
      if (key == metadata_key && !value.is_null()) value.get_to(file.metadata);
    }
    std::ranges::sort(entries, {}, [](const Entry& entry) { return std::pair(entry.begin, entry.end); });

    const std::string_view data = bytes.substr(8 + length);
    require_memory(2.0 * data.size(), name_);
    uint64_t position = 0;
    for (const Entry& entry : entries) {
      if (entry.begin != position) damaged("its tensors overlap, or have gaps between them");
      if (entry.end > data.size()) damaged(fmt::format("it ends inside the tensor {}", quote(entry.name)));
      const std::string_view contents = data.substr(entry.begin, entry.end - entry.begin);
      if (entry.precision) {
        file.model.tensors.push_back(decode(entry, contents));
      } else {
        file.model.resume = contents;
      }
      if (entry.precision == Precision::F64) file.model.precision = Precision::F64;
      position = entry.end;
    }
    if (position != data.size()) damaged("there are bytes after its last tensor");
    return file;
  }

  [[noreturn]] void damaged(std::string_view problem) const {
    fail("{}: the safetensors file is damaged: {}", name_, problem);
  }

 private:
  // Each entry is taken out as it ends, since the library searches an object whenever one inside it ends.
  std::map<std::string, Json> parse_header(std::string_view text) const {
    using enum Json::parse_event_t;
    std::map<std::string, Json> entries;
    Json* entry = nullptr;
    std::ignore = Json::parse(text, [&](int depth, Json::parse_event_t event, Json& parsed) {
      if (depth > 8 || (depth > 1 && event == object_start)) damaged("its header is nested too deeply");
      if (depth != 1 || event == object_start || event == array_start) return true;
      if (event != key) return *entry = std::move(parsed), false;
      const auto [place, is_new] = entries.try_emplace(parsed.get<std::string>());
      if (!is_new) damaged(fmt::format("it has {} twice", quote(place->first)));
      entry = &place->second;
      return true;
    });
    return entries;
  }

  Shape sizes_in(const Json& list) const {
    const auto is_size = [](const Json& item) { return item.is_number_unsigned() && item.get<int64_t>() >= 0; };
    if (!std::ranges::all_of(list, is_size)) damaged("a size or an offset is not a whole number");
    return {list.begin(), list.end()};
  }

  Entry parse_entry(const std::string& name, const Json& entry) const {
    const auto type = entry.at("dtype").get<std::string>();
    const bool is_resume = name == resume_key && type == "U8";
    if (type != "F32" && type != "F64" && !is_resume) {
      fail("{}: the tensor {} has the type {}, but only F32 and F64 can be read", name_, quote(name), quote(type));
    }
    const Precision precision = type == "F32" ? Precision::F32 : Precision::F64;
    const Shape shape = sizes_in(entry.at("shape"));
    const Shape offsets = sizes_in(entry.at("data_offsets"));
    double bytes = is_resume ? 1 : bytes_of(precision);  // a double cannot wrap
    for (const int64_t size : shape) bytes *= size;
    if (offsets.size() != 2 || bytes != offsets[1] - offsets[0]) {
      damaged(fmt::format("the tensor {} does not have the bytes for its shape, {}", quote(name), to_string(shape)));
    }
    return {static_cast<uint64_t>(offsets[0]), static_cast<uint64_t>(offsets[1]), name, shape,
            is_resume ? std::nullopt : std::optional(precision)};
  }

  static Tensor decode(const Entry& entry, std::string_view bytes) {
    std::vector<double> elements(bytes.size() / bytes_of(*entry.precision));
    for (size_t i = 0; i < elements.size(); ++i) {
      elements[i] = entry.precision == Precision::F32 ? load<float>(bytes, i) : load<double>(bytes, i);
    }
    return {entry.name, entry.shape, std::move(elements)};
  }

  const std::string& name_;
};

}  // namespace

Safetensors parse_safetensors(std::string_view bytes, const std::string& name) {
  const Parser parser(name);
  try {
    return parser.parse(bytes);
  } catch (const Json::exception&) {
    parser.damaged("its header is not the JSON that the format requires");
  }
}

void append_elements(std::string& bytes, const Tensor& tensor, Precision precision) {
  for (const double element : tensor.elements) {
    precision == Precision::F32 ? append(bytes, static_cast<float>(element)) : append(bytes, element);
  }
}

std::string format_safetensors(const SavedModel& model, const std::map<std::string, std::string>& metadata) {
  Json header = Json::object();
  if (!metadata.empty()) header[metadata_key] = metadata;
  size_t size = 0;
  const auto describe = [&](const std::string& name, const char* type, const Shape& shape, size_t bytes) {
    if (name == metadata_key) fail("error: a weight cannot be saved under the name `{}`", metadata_key);
    header[name] = {{"dtype", type}, {"shape", shape}, {"data_offsets", {size, size + bytes}}};
    size += bytes;
  };
  for (const Tensor& tensor : model.tensors) {
    describe(tensor.name, model.precision == Precision::F32 ? "F32" : "F64", tensor.shape,
             tensor.elements.size() * bytes_of(model.precision));
  }
  if (!model.resume.empty()) describe(resume_key, "U8", {std::ssize(model.resume)}, model.resume.size());
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // aligns the tensors for a reader that maps the file
  if (text.size() > longest_header)
    fail("error: the model's source and labels exceed the 100 MB that safetensors allows");

  std::string bytes;
  require_memory(text.size() + size, "the saved model");
  bytes.reserve(8 + text.size() + size);
  append<uint64_t>(bytes, text.size());
  bytes += text;
  for (const Tensor& tensor : model.tensors) append_elements(bytes, tensor, model.precision);
  bytes += model.resume;
  return bytes;
}

}  // namespace netc
