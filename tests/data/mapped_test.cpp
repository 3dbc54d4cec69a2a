// Arrays that stay where they are must give the very rows that a copy does.
#include <numeric>
#include <random>

#include "tests/data/loader.hpp"

namespace netc {
namespace {

std::string fetched_rows(const Dataset& data) {
  std::vector<uint32_t> rows(data.rows);
  std::iota(rows.begin(), rows.end(), 0);
  Dataset copy = {.layout = data.layout, .precision = data.precision, .rows = data.rows};
  copy.matrix.resize(data.rows * data.layout.width * bytes_of(data.precision), "the copy");
  copy_rows(data, rows, copy.matrix.data());
  return rows_in(copy);
}

void check_mapped(DataRequest request) {
  const Dataset copied = load_dataset(request);
  request.most_copied_bytes = 0;
  const Dataset mapped = load_dataset(request);
  REQUIRE(mapped.mapped);
  CHECK(!copied.mapped);
  CHECK(fetched_rows(mapped) == rows_in(copied));
  CHECK(mapped.training == copied.training);
  CHECK(mapped.validation == copied.validation);
  CHECK(mapped.left_out == copied.left_out);
  CHECK(mapped.file_order == copied.file_order);
  CHECK(spans(mapped) == spans(copied));
  CHECK(mapped.report.warnings == copied.report.warnings);
  for (size_t k = 0; k < copied.codings.size(); ++k) {
    CHECK(mapped.codings[k].labels == copied.codings[k].labels);
    CHECK(mapped.codings[k].deviation == copied.codings[k].deviation);
  }
}

TEST_CASE("mapped rows are those of a copy") {
  constexpr int64_t rows = 9000;  // more than two blocks
  std::mt19937 random(1);
  std::vector<float> x(3 * rows), y(rows);
  std::vector<int16_t> kind(rows), run(rows);
  for (float& cell : x) cell = static_cast<float>(random() % 1000) / 7;
  for (int64_t row = 0; row < rows; ++row) {
    y[row] = row % 11 == 0 ? NAN : static_cast<float>(row);
    kind[row] = static_cast<int16_t>(row == rows - 1 ? -4 : 10 * (random() % 3));
    run[row] = static_cast<int16_t>(random() % 20);
  }
  std::vector<ArrayView> arrays = {{"x", ElementKind::Real, 4, x.data(), {rows, 3}},
                                   {"y", ElementKind::Real, 4, y.data(), {rows}},
                                   {"kind", ElementKind::Signed, 2, kind.data(), {rows}},
                                   {"run", ElementKind::Signed, 2, run.data(), {rows}}};
  Loader loader = {{input("x", {3}), target("y"), target("kind")}, {.training = true, .validation = 0.2}};
  loader.fields[2].classes = 4;
  loader.request.arrays = arrays;

  SUBCASE("as they lie") {}
  SUBCASE("in f64") { loader.request.precision = Precision::F64; }
  SUBCASE("column by column") { arrays[0].strides = {4, 4 * rows}; }
  SUBCASE("scaled, and with rows left out") {
    loader.fields[0].scaled = loader.fields[1].scaled = true;
    x[4] = x[x.size() / 2] = x[x.size() - 6] = NAN;
  }
  SUBCASE("as interleaved sequences") {
    loader.request.recurrent = true;
    loader.request.sequence_column = "run";
  }
  check_mapped(loader.whole_request());
}

}  // namespace
}  // namespace netc
