// Files of many pieces: parsed by several threads, or streamed in blocks.
#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "tests/data/loader.hpp"

using namespace netc;

namespace {

std::string table(std::string text, int rows, const std::function<std::string(int)>& line) {
  for (int row = 0; row < rows; ++row) text += line(row);
  return text;
}

std::vector<Dataset> stream(const Loader& loader, std::string_view contents) {
  const Scratch scratch;
  DataRequest request = loader.whole_request();
  request.path = scratch.write("data", contents);
  std::vector<Dataset> blocks;
  stream_dataset(request, [&](Dataset& block) { blocks.push_back(std::move(block)); });
  return blocks;
}

float cell(const Dataset& data, int64_t row, int64_t slot = 0) {
  return data.matrix.as<float>()[row * data.layout.width + slot];
}

// Each row takes three lines, two of which look like rows themselves, so most pieces start inside a quote.
std::string noted_row(int row) {
  return fmt::format("{},{},\"{:50}\r\n1,z,\"\"\r\nbad\"\r\n", row, row < 30'000 ? "late" : "early", "");
}

std::string plain_row(int row) { return fmt::format("{},{},{:70}\r\n", row, row < 30'000 ? "late" : "early", "note"); }

}  // namespace

TEST_CASE("the rows do not depend on the count of threads") {
  Loader loader{{input("x"), {.name = "kind", .classes = 2}}};
  for (const auto line : {plain_row, noted_row}) {
    const std::string text = table("x,kind,note\r\n", 50'000, line);
    for (const int threads : {1, 3}) {
      loader.request.threads = threads;
      const Dataset data = loader.load(text);
      int right = 0;
      for (int row = 0; row < data.rows; ++row) right += cell(data, row) == row && cell(data, row, 1) == (row < 30'000);
      CHECK(data.rows == 50'000);
      CHECK(right == 50'000);
    }
  }
}

TEST_CASE("the first fault is reported, on its line, by any count of threads") {
  Loader loader{{input("x"), {.name = "kind", .classes = 2}}};
  const std::string rows = table("", 20'000, plain_row);
  const auto with = [&](std::string_view middle, std::string_view end) {
    return fmt::format("x,kind,note\n{0}{1}{0}{2}", rows, middle, end);
  };
  for (const int threads : {1, 3}) {
    loader.request.threads = threads;
    loader.refuses(with("oops,late,\n", "1,2\n"), {"data:20002:1", "\"oops\""});
    loader.refuses(with("1,a,\n", "1,b,\n"), {"data:40003:2", "one label too many"});
    loader.refuses(with("1,a,\"\n", ""), {"data:20002:3", "never closed"});
    loader.warns(with(",,\n", "# end\n"), {"data:20002: blank", "data:40003: lines"});
  }
}

TEST_CASE("a stream gives every row once, and every warning once") {
  const Loader loader =
      Loader{{{.name = "x", .scaled = true}, {.name = "kind", .classes = 2}}}.trained_on("x,kind\n0,a\n4,b\n");
  const auto line = [](int row) { return row % 1000 == 7 ? "NA,a\n" : fmt::format("{},{}\n", row, "ab"[row % 2]); };
  const std::vector<Dataset> blocks = stream(loader, table("Title\nx,kind\n", 60'000, line));
  CHECK(blocks.size() > 3);
  int row = 0, right = 0;
  std::vector<std::string> warnings;
  for (const Dataset& block : blocks) {
    for (int64_t i = 0, kept = 0; i < block.rows + std::ssize(block.left_out); ++i, ++row) {
      if (std::ranges::binary_search(block.left_out, i)) {
        right += row % 1000 == 7;
      } else {
        right += cell(block, kept) == (row - 2) / 2.0 && cell(block, kept, 1) == row % 2;
        ++kept;
      }
    }
    warnings.insert(warnings.end(), block.report.warnings.begin(), block.report.warnings.end());
  }
  CHECK(right == 60'000);
  REQUIRE(warnings.size() == 2);
  check_words(warnings[1], {"left out 60 of 60000"});
}

TEST_CASE("a stream waits for what must be learnt") {
  const std::string text = table("x;y\n", 40'000, [](int) { return "1,234;1\n"; });
  CHECK(stream({{{.name = "y", .scaled = true}}}, text).size() == 1);
  CHECK(stream({{input("x")}}, text + "0,5;1\n").size() == 1);
  CHECK(stream({{input("y")}}, text).size() > 1);
}

TEST_CASE("sequences go on from block to block") {
  Loader loader{{{.name = "x", .has_else = true}}, {.recurrent = true, .sequence_column = "id"}};
  const std::string text =
      table("id,x\n", 40'000, [](int row) { return fmt::format("s{},{}\n", row % 2 * (1 + row / 30'000), row); });
  std::map<uint32_t, int64_t> steps;
  int row = 0, right = 0;
  for (const Dataset& block : stream(loader, text)) {
    for (const Sequence& sequence : block.sequences) {
      CHECK(sequence.continued == steps.contains(sequence.id));
      steps[sequence.id] += sequence.steps;
    }
    for (const uint32_t place : block.file_order) right += cell(block, place) == row++;
  }
  CHECK(right == 40'000);
  CHECK(steps == std::map<uint32_t, int64_t>{{0, 20'000}, {1, 15'000}, {2, 5'000}});

  loader.request.extra_steps = 5;
  CHECK(stream(loader, text).size() == 1);
  loader.request.sequence_column = "";
  const std::vector<Dataset> blocks = stream(loader, text);
  CHECK(blocks.back().sequences[0].continued);
  CHECK(std::transform_reduce(blocks.begin(), blocks.end(), 0, std::plus(), std::mem_fn(&Dataset::rows)) == 40'005);
}

TEST_CASE("arrays and FANN files are streamed too") {
  std::vector<double> numbers(9000);
  std::iota(numbers.begin(), numbers.end(), 0);
  const ArrayView view = {.name = "x", .data = numbers.data(), .shape = {3, 3000}};
  const std::vector<Dataset> blocks = stream({{input("x")}, {.recurrent = true, .arrays = {&view, 1}}}, "");
  REQUIRE(blocks.size() == 3);
  CHECK(spans(blocks[1]) == "0+1904 1904+2192");
  CHECK(blocks[1].sequences[0].id == 1);
  CHECK(cell(blocks[1], 0) == 4096);

  const std::string fann = table("40000 2 1\n", 40'000, [](int row) { return fmt::format("{0} 0\n{0}\n", row); });
  int row = 0, right = 0;
  for (const Dataset& block : stream({{input("x", {2}), target("y")}}, fann)) {
    for (int64_t i = 0; i < block.rows; ++i, ++row) right += cell(block, i) == row && cell(block, i, 2) == row;
  }
  CHECK(right == 40'000);
}
