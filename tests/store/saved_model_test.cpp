// Saved models and plain files of weights.
#include "runtime/store/saved_model.hpp"

#include "tests/data/scratch.hpp"

using namespace netc;

namespace {

SavedModel sample() {
  const Coding scaled{.columns = {"a \"b\""},
                      .positions = {2},
                      .table_width = 3,
                      .mean = {0.1 + 0.2, -5e-324},
                      .deviation = {1.0 / 3, 1.7976931348623157e308}};
  return {{{"y.w", {2, 1}, {0.1, -2}}, {"bias", {}, {3}}},
          Precision::F64,
          ModelMetadata{"model.net",
                        "input x # é\n",
                        "node f(x) = x\n",
                        {{"a.net", "const n = 1"}},
                        {{"n", "2"}},
                        {{"x", scaled}, {"kind", {.labels = {"zoë", "\n"}}}, {"digit", {.numbered = true}}},
                        "id"}};
}

std::string safetensors(std::string_view header, std::string_view data) {
  const uint64_t size = header.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size).append(header).append(data);
}

std::string bytes_of_saved(const SavedModel& model) {
  const Scratch scratch;
  save_model(scratch.path("model"), model);
  return read_file(scratch.path("model"), 1 << 20);
}

SavedModel load_bytes(std::string_view bytes) { return load_model(Scratch().write("model", bytes)); }

void refuses(std::string_view bytes, Words words) {
  check_fails([&] { load_bytes(bytes); }, words);
}

std::string replaced(std::string text, std::string_view old, std::string_view fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

}  // namespace

TEST_CASE("a model comes back exactly") {
  SavedModel model = sample();
  CHECK(load_bytes(bytes_of_saved(model)) == model);

  model.precision = Precision::F32;
  const SavedModel rounded = load_bytes(bytes_of_saved(model));
  model.tensors[0].elements[0] = 0.1F;
  CHECK(rounded == model);

  model.metadata.reset();
  CHECK(load_bytes(bytes_of_saved(model)) == model);
}

TEST_CASE("a checkpoint keeps its state apart from the weights, under the checksum") {
  SavedModel model = sample();
  model.resume = std::string("\0\xff state", 8);
  const std::string bytes = serialise_model(model);
  CHECK(bytes == bytes_of_saved(model));
  CHECK(parse_model(bytes, "bytes") == model);
  refuses(replaced(bytes, " state", " stale"), {"checksum"});
}

TEST_CASE("a file from another writer is read") {
  const SavedModel model = load_bytes(safetensors(R"({"__metadata__":{"format":"pt"},
      "a":{"dtype":"F32","shape":[1],"data_offsets":[8,12]},"none":{"dtype":"F32","shape":[0,2],"data_offsets":[8,8]},
      "b":{"dtype":"F64","shape":[],"data_offsets":[0,8]}}  )",
                                                  std::string_view("\0\0\0\0\0\0\0\x40\0\0\xc0\x3f", 12)));
  CHECK(model == SavedModel{{{"b", {}, {2}}, {"none", {0, 2}, {}}, {"a", {1}, {1.5}}}, Precision::F64});
}

TEST_CASE("a change to a saved model is noticed") {
  const std::string bytes = bytes_of_saved(sample());
  refuses(bytes.substr(0, bytes.size() - 1) + 'x', {"checksum"});
  refuses(replaced(bytes, "input x", "input z"), {"checksum"});
  refuses(replaced(bytes, "[2,1]", "[1,2]"), {"checksum"});
  refuses(replaced(bytes, "netc.format", "netc.formal"), {"checksum"});
  refuses(replaced(bytes, R"("netc.format":"1")", R"("netc.format":"2")"), {"format 2", "upgrade"});
  for (size_t size = 0; size < bytes.size(); size += 7) refuses(bytes.substr(0, size), {"model: ", "safetensors"});
}

TEST_CASE("a malformed file is refused") {
  const std::string one = R"({"a":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}})";
  refuses("input x\noutput y = x\n", {"not a safetensors file"});
  refuses(safetensors(one, "12345"), {"bytes after"});
  refuses(safetensors(replaced(one, "F32", "I32"), "1234"), {"\"a\"", "\"I32\""});
  refuses(safetensors(replaced(one, "[1]", "[4611686018427387905]"), "1234"), {"\"a\"", "shape"});
  refuses(safetensors(replaced(one, "[1]", "[-1,-1]"), "1234"), {"whole number"});
  refuses(safetensors(replaced(one, "[0,4]", "[4,8]"), "12345678"), {"gaps"});
  refuses(safetensors(replaced(one, "{", R"({"a":0,)"), "1234"), {"\"a\" twice"});
  refuses(safetensors(replaced(one, "shape", "sizes"), "1234"), {"JSON"});
  refuses(safetensors("{\"a\":" + std::string(100'000, '['), ""), {"nested"});
}

TEST_CASE("tensors are matched to weights by name and shape") {
  const auto match = [](const std::vector<Weight>& weights) {
    return match_weights(sample().tensors, weights, "file");
  };
  CHECK(match({{"bias", {}}, {"y.w", {2, 1}}}) == std::vector<std::vector<double>>{{3}, {0.1, -2}});
  check_fails([&] { match({{"y.w", {1, 2}}, {"y.b", {1}}}); },
              {"file: ", "`y.w`", "[2, 1]", "[1, 2]", "`y.b`", "\"bias\""});
}

TEST_CASE("only some weights can be taken") {
  const std::vector<Weight> weights = {{"y.w", {9}}, {"bias", {}}, {"new", {1}}};
  CHECK(match_weights(sample().tensors, weights, "file", {false, true, false}) ==
        std::vector<std::vector<double>>{{}, {3}, {}});
  check_fails([&] { match_weights(sample().tensors, weights, "file", {false, false, true}); }, {"`new`"});
}
