#include "runtime/data/array_reader.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "runtime/data/allowance.hpp"

namespace netc::reading {
namespace {

constexpr int64_t most_cells = 1 << 15, most_rows = 1 << 12;

class FeedReader {
 public:
  FeedReader(Collector& collector, const Locator& locate) : collector_(collector), locate_(locate) {}

  // Reads `count` patterns, from `first` on, into the last rows of the collector.
  void read(Feed& feed, int64_t first, int64_t count) {
    block_.resize(std::max<size_t>(block_.size(), count * feed.cells));
    feed.source->read(std::span(block_).first(count * feed.cells));
    for (const Feed::Run& run : feed.runs) put(feed, run, first, count);
    for (int64_t i = 0; feed.sequence_cell && i < count; ++i) {
      note_sequence(block_[i * feed.cells + *feed.sequence_cell], {first + i, feed.first_column + *feed.sequence_cell});
    }
  }

 private:
  void put(const Feed& feed, const Feed::Run& run, int64_t first, int64_t count) {
    const double* values = block_.data() + run.cell;
    const auto place = [&](int64_t i) {
      return Place{first + i / feed.cells, feed.first_column + run.cell + i % feed.cells};
    };
    const TextPool* texts = feed.source->texts();
    if (run.labelled || texts) {
      serials_.resize(block_.size());
      for (int64_t row = 0; row < count; ++row) {
        for (int64_t cell = 0, i = row * feed.cells; cell < run.count; ++cell, ++i) {
          serials_[i] = serial_of(values[i], texts, run, {first + row, feed.first_column + run.cell + cell});
        }
      }
      values = serials_.data();
    }
    RowStore& store = collector_.store();
    if (const std::optional<int64_t> i =
            store.put({store.rows() - count, count, run.slot, run.count}, values, feed.cells)) {
      fail("{}: {} {}", locate_(place(*i)), values[*i], store.why_refused(run.slot + *i % feed.cells, values[*i]));
    }
  }

  double serial_of(double value, const TextPool* texts, const Feed::Run& run, Place place) const {
    if (std::isnan(value)) return value;
    if (!texts) return run.labelled->labels.serial_of(value, place);
    const std::string& text = (*texts)[static_cast<size_t>(value)];
    if (!run.labelled) fail("{}: {} is text, but a number belongs here", locate_(place), quote(text));
    return run.labelled->labels.serial_of(text, place);
  }

  void note_sequence(double key, Place place) {
    if (std::isnan(key)) fail("{}: there is no value, so the row is in no sequence", locate_(place));
    // Beyond 2^53, different integers could round to one number.
    if (std::abs(key) >= 0x1p53) fail("{}: {} is too large to tell sequences apart", locate_(place), key);
    collector_.extend_sequence(sequence_ids_.try_emplace(key, sequence_ids_.size()).first->second, 1);
  }

  Collector& collector_;
  const Locator& locate_;
  std::vector<double> block_, serials_;
  std::unordered_map<double, uint32_t> sequence_ids_;
};

// A row that is scattered over many arrays is slow to fetch, so such data are copied if there is ample room.
std::shared_ptr<MappedRows> map_rows(std::span<Feed> feeds, double bytes) {
  constexpr size_t most_pieces = 8;
  auto rows = std::make_shared<MappedRows>();
  size_t pieces = 0;
  for (Feed& feed : feeds) {
    const std::shared_ptr<const Resident> array = feed.source->resident();
    if (!array) return nullptr;
    pieces += array->source.is_packed() ? 1 : feed.cells;
    for (const Feed::Run& run : feed.runs) rows->runs.push_back({array, run.cell, run.slot, run.count});
  }
  return pieces <= most_pieces || bytes > available_memory() / 4 ? rows : nullptr;
}

}  // namespace

void read_feeds(std::span<Feed> feeds, const Shape& axes, Collector& collector, const Locator& locate) {
  int64_t cells = 1;
  for (const Feed& feed : feeds) cells += feed.cells;
  require_memory(32.0 * cells, "one pattern of the arrays");
  const int64_t patterns = size_of(axes), most = std::clamp<int64_t>(most_cells / cells, 1, most_rows);
  RowStore& store = collector.store();
  check_row_count(patterns, collector.file());
  if (collector.would_map(patterns)) collector.leave_in(map_rows(feeds, collector.matrix_bytes(patterns)));
  if (collector.keeps_rows()) store.reserve(patterns);

  FeedReader reader(collector, locate);
  for (int64_t first = 0; first < patterns; first += most) {
    const int64_t end = std::min(first + most, patterns);
    collector.make_room();
    store.resize(store.rows() + end - first);
    for (Feed& feed : feeds) reader.read(feed, first, end - first);
    for (int64_t row = first; axes.size() == 2 && row < end;) {
      const int64_t steps = std::min(end - row, axes[1] - row % axes[1]);
      collector.extend_sequence(row / axes[1], steps);
      row += steps;
    }
  }
  for (Feed& feed : feeds) feed.source->expect_end();
  collector.finish();
}

}  // namespace netc::reading
