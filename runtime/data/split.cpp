#include "runtime/data/split.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <unordered_set>

#include "grammar/error.hpp"
#include "runtime/data/spelling.hpp"

namespace netc {
namespace {

// Not std::shuffle, whose result differs between standard libraries.
void shuffle(std::vector<uint32_t>& rows, uint64_t seed) {
  std::mt19937_64 random(seed);
  for (size_t count = rows.size(); count > 1; --count) std::swap(rows[count - 1], rows[random() % count]);
}

// Takes out of `rows` the first with each label of a field.
void reserve_labels(std::vector<uint32_t>& rows, int64_t offset, int64_t cells, const CellReader& cell_at) {
  std::unordered_set<double> seen;
  size_t kept = 0;
  for (const uint32_t row : rows) {
    const size_t before = seen.size();
    for (int64_t slot = offset; slot < offset + cells; ++slot) {
      if (const double label = cell_at(row, slot); !std::isnan(label)) seen.insert(label);
    }
    if (seen.size() == before) rows[kept++] = row;
  }
  rows.resize(kept);
}

}  // namespace

void split_rows(const DataRequest& request, const std::string& file, Dataset& data, const CellReader& cell_at) {
  require_memory(4.0 * data.rows, file);
  data.training.resize(data.rows);
  std::iota(data.training.begin(), data.training.end(), 0);
  if (request.validation <= 0) return;

  std::vector<uint32_t> candidates = data.training;
  shuffle(candidates, request.seed);
  std::optional<int64_t> stratum;
  for (size_t f = 0; f < request.fields.size(); ++f) {
    const Field& field = request.fields[f];
    const std::optional<int64_t> offset = data.layout.offsets[f];
    if (!offset || field.classes == 0) continue;
    reserve_labels(candidates, *offset, size_of(field.shape), cell_at);
    if (field.is_target && !stratum) stratum = offset;
  }
  if (stratum) {
    std::ranges::stable_sort(candidates, {}, [&](uint32_t row) { return std::fmax(cell_at(row, *stratum), -1); });
  }

  const int64_t wanted = std::max<int64_t>(std::llround(request.validation * data.rows), 1);
  const int64_t count = std::min({wanted, std::ssize(candidates), data.rows - 1});
  if (count < 1) fail("{}: no row of {} can be spared for validation", file, data.rows);
  if (count < wanted) {
    data.report.warnings.push_back(fmt::format("{}: validation gets {} and not {}, since training needs the rest", file,
                                               counted(count, "row"), wanted));
  }
  // Even steps through rows that are sorted by label take the same share of each.
  for (uint64_t i = 0; i < count; ++i) {
    data.validation.push_back(candidates[(i * candidates.size() + candidates.size() / 2) / count]);
  }
  std::ranges::sort(data.validation);
  std::erase_if(data.training, [&](uint32_t row) { return std::ranges::binary_search(data.validation, row); });
}

}  // namespace netc
