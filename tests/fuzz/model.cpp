// Fuzzes the reader of safetensors files and saved models, and reads a table by what a model records of its fields.
#include "runtime/store/safetensors.hpp"
#include "tests/fuzz/rows.hpp"

namespace netc::fuzz {
namespace {

void read_table_with(const Coding& coding) {
  const std::vector<Field> fields = {
      {.name = "x", .shape = {2}, .scaled = true}, {.name = "x", .scaled = true}, {.name = "kind", .classes = 3}};
  for (const Field& field : fields) {
    for (const std::string_view table : {"x0,x1,x,kind\n1,2,3,cat\n", "1,2,0\n"}) {
      try {
        read_rows(load_dataset(
            {.path = as_file(table), .fields = {&field, 1}, .needs = {Need::Needed}, .known = {coding}, .threads = 1}));
      } catch (const Error& error) {
        require_readable(error.what());
      }
    }
  }
}

}  // namespace

// The header's length and the checksum are put right, as whoever forges a file would do.
void try_input(std::string_view bytes) {
  std::string file(bytes);
  if (const uint64_t end = file.rfind("]}}"); end != file.npos && end >= 8 && file[7] == 0) {
    const uint64_t length = std::min(file.find_first_not_of(' ', end + 3), file.size()) - 8;
    file.replace(0, 8, reinterpret_cast<const char*>(&length), 8);
  }
  auto [tensors, entries] = parse_safetensors(file, "fuzz");
  if (entries.contains("netc.checksum")) entries["netc.checksum"] = checksum(tensors, entries);
  const SavedModel model = parse_model(format_safetensors(tensors, entries), "fuzz");

  const std::string saved = serialise_model(model);
  require(serialise_model(parse_model(saved, "saved")) == saved, "a model comes back as it was saved");
  if (!model.metadata) return;
  for (const auto& [name, coding] : model.metadata->codings) read_table_with(coding);
}

}  // namespace netc::fuzz
