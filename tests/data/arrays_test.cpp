// Arrays in a host program's memory.
#include <array>
#include <cmath>

#include "tests/data/loader.hpp"

using namespace netc;

namespace {

using Views = std::vector<ArrayView>;

constexpr std::array<float, 12> counting = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
constexpr std::array<std::string_view, 3> words = {"dog", "cat", "dog"};

// The strides count elements.
ArrayView floats(std::string name, Shape shape, std::vector<int64_t> strides = {}, size_t first = 0) {
  for (int64_t& stride : strides) stride *= sizeof(float);
  return {std::move(name), ElementKind::Real, sizeof(float), &counting[first], std::move(shape), std::move(strides)};
}

ArrayView texts(std::string name, std::span<const std::string_view> labels = words) {
  return {std::move(name), ElementKind::Label, sizeof(std::string_view), labels.data(), {std::ssize(labels)}};
}

Dataset load(Loader loader, const Views& views) {
  loader.request.arrays = views;
  return load_dataset(loader.whole_request());
}

std::string rows(const Loader& loader, const Views& views) { return rows_in(load(loader, views)); }

void refuses(const Loader& loader, const Views& views, Words expected) {
  check_fails([&] { load(loader, views); }, expected);
}

}  // namespace

TEST_CASE("a view may have any strides") {
  const Loader loader{{input("x", {2})}};
  CHECK(rows(loader, {floats("x", {3, 2})}) == "1 2; 3 4; 5 6");
  CHECK(rows(loader, {floats("x", {3, 2}, {1, 3})}) == "1 4; 2 5; 3 6");
  CHECK(rows(loader, {floats("x", {2, 2}, {-4, 2}, 4)}) == "5 7; 1 3");
  CHECK(rows(loader, {floats("x", {2, 2}, {0, 1})}) == "1 2; 1 2");
  CHECK(rows({{input("x", {2, 3})}}, {floats("x", {1, 2, 3}, {0, 1, 2})}) == "1 3 5 2 4 6");
}

TEST_CASE("integers and booleans are read, aligned or not") {
  constexpr std::array<uint8_t, 5> bytes = {0, 0xfe, 0xff, 2, 0};
  const Views views = {{"x", ElementKind::Signed, 2, &bytes[1], {2}}, {"y", ElementKind::Boolean, 1, &bytes[3], {2}}};
  CHECK(rows({{input("x"), target("y")}}, views) == "-2 1; 2 0");
}

TEST_CASE("arrays of one axis are also the columns of a table") {
  const Views frame = {floats("b", {2}), floats("x1", {2}, {}, 2), floats("x0", {2}, {}, 4), floats("a", {2}, {}, 6)};
  CHECK(rows({{input("x", {2})}}, frame) == "5 3; 6 4");
  CHECK(rows({{{.name = "v", .shape = {2}, .from = {{"a"}, {"b"}}}}}, frame) == "7 1; 8 2");
  CHECK(rows({{{.name = "v", .shape = {2}, .from = {{2, 3}}}}}, frame) == "3 5; 4 6");
  const Dataset by_position = load({{input("v", {3}), target("b")}}, frame);
  CHECK(rows_in(by_position) == "3 5 7 1; 4 6 8 2");
  CHECK(by_position.report.warnings.size() == 1);
  refuses({{input("v", {2})}}, {floats("w", {2, 2})}, {"no array for `v[2]`"});
}

TEST_CASE("an array of texts holds labels") {
  const Loader loader{{{.name = "kind", .is_target = true, .classes = 2}}};
  CHECK(rows(loader, {texts("kind")}) == "1; 0; 1");
  CHECK(load(loader, {texts("kind")}).codings[0].labels == std::vector<std::string>{"cat", "dog"});
  CHECK(rows(loader, {texts("kind", std::array<std::string_view, 2>{"", "NA"})}) == "nan; 0");
  refuses({{input("x")}}, {texts("x")}, {"\"x\" at [0]", "\"dog\" is text"});
}

TEST_CASE("views form sequences by an axis or by a column") {
  Loader loader{{input("x")}, {.recurrent = true, .sequence_column = "id"}};
  const Dataset transposed = load(loader, {floats("x", {2, 3}, {1, 2})});
  CHECK(rows_in(transposed) == "1; 3; 5; 2; 4; 6");
  CHECK(spans(transposed) == "0+3 3+3");
  CHECK(rows(loader, {floats("x", {3}), texts("id")}) == "1; 3; 2");

  loader.fields = {input("x", {2})};
  CHECK(rows(loader, {floats("x0", {2, 2}), floats("x1", {2, 2}, {}, 4)}) == "1 5; 2 6; 3 7; 4 8");
  refuses(loader, {floats("x0", {2, 3}), floats("x1", {3, 2})}, {"3 sequences of 2 steps", "2 sequences of 3 steps"});

  constexpr std::array<double, 4> gappy = {1, 2, NAN, 4};
  refuses(loader, {{.name = "x", .data = gappy.data(), .shape = {1, 2, 2}}}, {"[0, 1, 0]", "`else 0`"});
}

TEST_CASE("a faulty view is refused") {
  const Loader loader{{input("x")}};
  refuses(loader, {{.name = "x", .shape = {2}}}, {"\"x\"", "null"});
  refuses(loader, {{.name = "x", .element_size = 3, .data = counting.data()}}, {"unknown type"});
  refuses(loader, {floats("x", {-1})}, {"shape"});
  refuses(loader, {floats("x", {2}, {1, 1})}, {"stride"});
  refuses(loader, {floats("x", {0})}, {"no rows"});
}
