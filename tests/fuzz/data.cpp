// Fuzzes the readers of text tables and of NumPy's files. Two bytes choose the fields and options; the file follows.
#include <bitset>

#include "tests/fuzz/rows.hpp"

namespace netc::fuzz {
namespace {

std::vector<Field> choose_fields(std::bitset<8> bits) {
  Field x = {.name = "x", .scaled = bits[0], .has_else = bits[1]};
  Field y = {.name = "y", .is_target = true};
  if (bits[2]) x.shape = {2};
  if (bits[3]) x.from = {{.first = 1, .last = size_of(x.shape)}};
  if (bits[3]) y.from = {{.first = size_of(x.shape) + 1}};
  if (bits[4]) y.classes = 3;
  if (bits[4] && bits[5]) y.labels = {"a", "1", "NA"};
  if (bits[6] && !x.scaled) x.classes = 3;
  if (bits[7] && x.classes > 0 && y.classes > 0 && y.labels.empty()) y.labels_of = 0;
  return {x, y};
}

}  // namespace

void try_input(std::string_view bytes) {
  if (bytes.size() < 2) return;
  const std::vector<Field> fields = choose_fields(bytes[0]);
  const std::bitset<8> bits = bytes[1];
  DataRequest request = {.path = as_file(bytes.substr(2)),
                         .fields = fields,
                         .needs = {Need::Needed, Need::Needed},
                         .training = true,
                         .precision = bits[0] ? Precision::F64 : Precision::F32,
                         .validation = bits[1] ? 0.3 : 0,
                         .recurrent = bits[2],
                         .sequence_column = bits[2] && bits[3] ? "id" : "",
                         .threads = 1};
  if (bits[4]) request.most_copied_bytes = 0;
  const Dataset data = load_dataset(request);
  read_rows(data);

  // Again, as a trained model reads it.
  request.known = data.codings;
  request.training = false;
  request.validation = 0;
  request.needs[1] = bits[5] ? Need::Optional : Need::Unused;
  request.extra_steps = bits[2] && bits[6] ? 2 : 0;
  stream_dataset(request, read_rows);
}

}  // namespace netc::fuzz
