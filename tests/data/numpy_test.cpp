// NumPy's .npy and .npz files.
#include <cmath>
#include <map>

#include <zip.h>

#include "tests/data/loader.hpp"

using namespace netc;

namespace {

template <class T>
std::string npy(std::string_view type, std::string_view shape, std::vector<T> elements, bool column_major = false) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                                         column_major ? "True" : "False", shape);
  return fmt::format("\x93NUMPY\1{0}{1}{0}{2}", '\0', static_cast<char>(header.size()), header) +
         std::string(reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T));
}

std::string npz(const std::map<std::string, std::string>& arrays, int compression = ZIP_CM_STORE) {
  const Scratch scratch;
  zip_t* zip = zip_open(scratch.path("zip").c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, bytes] : arrays) {
    const auto entry =
        zip_file_add(zip, (name + ".npy").c_str(), zip_source_buffer(zip, bytes.data(), bytes.size(), 0), 0);
    zip_set_file_compression(zip, entry, compression, 0);
  }
  zip_close(zip);
  std::ifstream file(scratch.path("zip"), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

Loader two_and_one() { return {{input("x", {2}), target("y")}}; }
std::string two_by_two() { return npy<float>("<f4", "2, 2", {1, 2, 3, 4}); }
std::string two() { return npy<int64_t>("<i8", "2,", {5, 6}); }

}  // namespace

TEST_CASE("every real and integer type is read") {
  const Loader loader{{target("y")}};
  CHECK(loader.rows(npy<uint16_t>("<f2", "4,", {0x3e00, 0xc000, 0x0200, 0x7e00})) == "1.5; -2; 3.0517578e-05; nan");
  CHECK(loader.rows(npy<double>("<f8", "1,", {0.1})) == "0.1");
  CHECK(loader.rows(npy<long double>("<f16", "1,", {2.5})) == "2.5");
  CHECK(loader.rows(npy<int8_t>("|i1", "1,", {-3})) == "-3");
  CHECK(loader.rows(npy<uint8_t>("|u1", "1,", {255})) == "255");
  CHECK(loader.rows(npy<uint8_t>("|b1", "2,", {1, 0})) == "1; 0");
  CHECK(loader.rows(npy<uint32_t>("<u4", "1,", {1U << 31})) == "2147483600");
  CHECK(loader.rows(npy<uint8_t>(">i2", "1,", {0xff, 0x00})) == "-256");
  loader.refuses(npy<uint32_t>("<U1", "1,", {'a'}), {"\"<U1\""});
}

TEST_CASE("a .npy file is a table in either order") {
  CHECK(two_and_one().rows(npy<float>("<f4", "2, 3", {1, 2, 5, 3, 4, 6})) == "1 2 5; 3 4 6");
  CHECK(two_and_one().rows(npy<float>("<f4", "2, 3", {1, 3, 2, 4, 5, 6}, true)) == "1 2 5; 3 4 6");
  CHECK(Loader{{{.name = "x", .shape = {2}, .from = {{2}, {1}}}}}.rows(two_by_two()) == "2 1; 4 3");
}

TEST_CASE("a .npz file binds its arrays by name") {
  const std::string unread = npy<uint32_t>("<U1", "1,", {'a'});
  for (const int compression : {ZIP_CM_STORE, ZIP_CM_DEFLATE}) {
    CHECK(two_and_one().rows(npz({{"Y", two()}, {"note", unread}, {"x", two_by_two()}}, compression)) ==
          "1 2 5; 3 4 6");
  }
  CHECK(two_and_one().rows(npz({{"x0", two()}, {"x1", two()}, {"y", two()}})) == "5 5 5; 6 6 6");
  const std::string cube = npy<float>("<f4", "1, 2, 3", {1, 4, 2, 5, 3, 6}, true);
  CHECK(Loader{{input("x", {2, 3})}}.rows(npz({{"x", cube}})) == "1 2 3 4 5 6");
  Loader{{input("x", {3, 2})}}.refuses(npz({{"x", cube}}), {"[1, 2, 3]", "[3, 2]"});
}

TEST_CASE("a model moves between arrays and tables") {
  const std::string arrays = npz({{"x", two_by_two()}, {"y", two()}});
  CHECK(two_and_one().trained_on(arrays).rows("x_1,x_0\n8,7\n") == "7 8");
  CHECK(two_and_one().trained_on(arrays).rows("7,8\n") == "7 8");
  CHECK(two_and_one().trained_on("a,b,c\n1,2,3\n").rows(arrays) == "1 2; 3 4");
}

TEST_CASE("a number in an array is a label, or the index of a word") {
  CHECK(Loader{{{.name = "kind", .classes = 2}}}.rows(two()) == "0; 1");
  const Loader words{{{.name = "kind", .classes = 2, .labels = {"dog", "cat"}}}};
  CHECK(words.rows(npy<int8_t>("|i1", "2,", {1, 0})) == "1; 0");
  words.refuses(two(), {"[0, 0]", "\"5\""});
}

TEST_CASE("NaN in an array is an empty cell") {
  const std::string arrays = npz({{"x", npy<float>("<f4", "2, 2", {1, NAN, 3, 4})}, {"y", two()}});
  CHECK(two_and_one().rows(arrays) == "3 4 6");
  CHECK(two_and_one().load(arrays).left_out == std::vector<uint32_t>{0});
}

TEST_CASE("the declared shapes tell whether arrays have an axis of sequences") {
  Loader loader = two_and_one();
  loader.request.recurrent = true;
  CHECK(spans(loader.load(npz({{"x", two_by_two()}, {"y", two()}}))) == "0+2");
  const std::string cube = npy<float>("<f4", "2, 2, 2", {1, 5, 3, 7, 2, 6, 4, 8}, true);
  CHECK(loader.rows(npz({{"x", cube}, {"y", two_by_two()}})) == "1 2 1; 3 4 2; 5 6 3; 7 8 4");
  CHECK(spans(loader.load(npz({{"x", cube}, {"y", two_by_two()}}))) == "0+2 2+2");
  loader.fields = {target("y")};
  CHECK(spans(loader.load(npz({{"y", two_by_two()}}))) == "0+2 2+2");
  CHECK(spans(loader.load(npz({{"y", npy<float>("<f4", "2, 1", {1, 2})}}))) == "0+2");
}

TEST_CASE("faulty arrays are refused") {
  two_and_one().refuses(npz({{"x", two_by_two()}}), {"`y`", "1 array"});
  two_and_one().refuses(npz({{"x", two()}, {"y", two()}}), {"`x`", "2 cells"});
  two_and_one().refuses(npz({{"x", two_by_two()}, {"y", npy<float>("<f4", "1,", {1})}}),
                        {"\"y\" has 1 pattern", "\"x\" has 2"});
  two_and_one().refuses(npz({{"x", two_by_two()}, {"y", npy<double>("<f8", "2,", {1, 1e39})}}),
                        {"\"y\" at [1]", "f32"});
  two_and_one().refuses(npy<float>("<f4", "1, 3", {1, INFINITY, 3}), {"[0, 1]", "finite"});
  two_and_one().refuses(npy<float>("<f4", "2, 3", {1, 2, 3}), {"cut short"});
  two_and_one().refuses(npy<float>("<f4", "1, 3", {1, 2, 3, 4}), {"more data"});
  two_and_one().refuses(npy<float>("<f4", "-1, 3", {}), {"damaged header"});

  std::string arrays = npz({{"x", two_by_two()}, {"y", two()}});
  two_and_one().refuses(arrays.substr(0, arrays.size() - 30), {"cut short"});
  ++arrays[arrays.find("}\n") + 2];
  two_and_one().refuses(arrays, {"\"x\"", "damaged"});
}
