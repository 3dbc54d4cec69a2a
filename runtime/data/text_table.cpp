// Reads a text table or a FANN file: cuts it into pieces, has threads parse them, and joins them in order.
#include <algorithm>
#include <deque>
#include <future>
#include <memory>
#include <thread>

#include "runtime/data/readers.hpp"
#include "runtime/data/text_joiner.hpp"

namespace netc::reading {
namespace {

// These do not depend on the count of threads, so neither does the fault that is found first.
constexpr size_t sample_size = 1 << 17, streamed_piece_size = 1 << 16, piece_size = 1 << 20;

constexpr int most_threads = 8;  // one thread reads and joins, and cannot keep more busy

// The first lines, and enough of them to tell the dialect even if rows are wide or comments long.
std::string read_sample(LineReader& reader, const std::string& file) {
  const auto is_enough = [](std::string_view lines) {
    Scanner scanner(lines, '\t');
    int rows = 0;
    for (Record record; rows < 16 && scanner.next(record);) rows += record.extent() > 0;
    return rows == 16 || (rows >= 2 && lines.size() > longest_cell) || lines.size() > 2 * longest_row;
  };
  std::string sample;
  for (std::string more; !reader.at_end() && !is_enough(sample);) {
    reader.read(more, std::max(sample_size, sample.size()));
    sample += more;
    if (sample.find('\0') < sample.find_first_of("\r\n"))
      fail("{}: this is not a table in UTF-8 text, nor a NumPy file", file);
    require_memory_to_scan(sample, file);
  }
  return sample;
}

// A piece is parsed ahead on the guess that it starts with a row, and with its lines counted from 0. If the guess was
// wrong, or it has a fault to report, it is parsed again in its turn.
class PieceReader {
 public:
  PieceReader(const DataRequest& request, const TablePlan& plan, Collector& collector)
      : request_(request), plan_(plan), collector_(collector), joiner_(request, plan, collector) {}

  void read(std::string_view sample, LineReader& reader) {
    Scanner preamble(sample, plan_.dialect.separator);
    for (Record record; preamble.line() < plan_.dialect.first_line && preamble.next(record);) {
    }
    line_ = preamble.line();
    std::unique_ptr<TextPiece> piece = new_piece();
    piece->lines = preamble.rest();
    join(*piece, false, reader.at_end());

    const size_t threads = reader.at_end() ? 1 : thread_count();
    while (!reader.at_end()) {
      try {
        reader.read(piece->lines, collector_.is_streaming() ? streamed_piece_size : piece_size);
      } catch (const Error&) {
        while (!ahead_.empty()) join_oldest();  // their faults come first
        throw;
      }
      if (threads == 1) {
        join(*piece, false, reader.at_end());
        continue;
      }
      std::future<bool> parsed = std::async(std::launch::async | std::launch::deferred, parse_ahead, piece.get());
      ahead_.push_back({std::move(piece), std::move(parsed), reader.at_end()});
      piece = ahead_.size() > threads ? join_oldest() : new_piece();
    }
    while (!ahead_.empty()) join_oldest();
    joiner_.finish(!unfinished_.empty());
  }

 private:
  struct Ahead {
    std::unique_ptr<TextPiece> piece;
    std::future<bool> parsed;  // it goes first, and waits for its thread
    bool last;
  };

  static bool parse_ahead(TextPiece* piece) {
    try {
      piece->parse(0);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  int thread_count() const {
    if (plan_.dialect.fann || collector_.is_streaming()) return 1;
    const int wanted = request_.threads > 0 ? request_.threads : static_cast<int>(std::thread::hardware_concurrency());
    return std::clamp(wanted, 1, most_threads);
  }

  std::unique_ptr<TextPiece> new_piece() const {
    return std::make_unique<TextPiece>(plan_, RowStore(request_, collector_.layout(), plan_.columns.file));
  }

  std::unique_ptr<TextPiece> join_oldest() {
    Ahead oldest = std::move(ahead_.front());
    ahead_.pop_front();
    join(*oldest.piece, oldest.parsed.get(), oldest.last);
    return std::move(oldest.piece);
  }

  void join(TextPiece& piece, bool parsed_ahead, bool last) {
    if (!unfinished_.empty()) {
      unfinished_ += piece.lines;
      if (unfinished_.size() < retry_at_ && !last) return;
      piece.lines = std::move(unfinished_);
      parsed_ahead = false;
    }
    if (!parsed_ahead) piece.parse(line_);
    const int64_t shift = parsed_ahead ? line_ : 0;
    joiner_.add(piece, shift);

    const Findings& found = piece.found;
    line_ = found.rest_line + shift;
    unfinished_ = piece.lines.substr(piece.lines.size() - found.rest);
    retry_at_ = std::min(2 * found.rest, longest_row + 1);
    if (found.rest > longest_row) {
      fail("{}:{}: the row is longer than {} MiB; is a quote left open?", plan_.columns.file, line_, longest_row >> 20);
    }
    if (last && found.rest > 0 && !found.rest_is_unpaired) {
      fail("{}:{}:{}: the quote is never closed", plan_.columns.file, line_, found.rest_cells + 1);
    }
  }

  const DataRequest& request_;
  const TablePlan& plan_;
  Collector& collector_;
  TextJoiner joiner_;
  std::deque<Ahead> ahead_;
  std::string unfinished_;  // the start of a row that goes on in a later piece
  size_t retry_at_ = 0;     // it doubles, so that a long row is not scanned once for each piece
  int64_t line_ = 1;        // where the next row starts
};

void plan_sources(const Binding& binding, Collector& collector, TablePlan& plan) {
  for (size_t f = 0; f < binding.columns.size(); ++f) {
    std::optional<size_t> labelled;
    if (Collector::LabelledSlots* slots = collector.class_of(f)) {
      labelled = std::ranges::find(plan.classes, slots) - plan.classes.begin();
      if (labelled == plan.classes.size()) plan.classes.push_back(slots);
    }
    for (const int64_t column : binding.columns[f]) plan.sources.push_back({column, labelled});
  }
}

}  // namespace

void read_text_table(const DataRequest& request, InputFile& file, Delivery delivery) {
  LineReader reader(file);
  const std::string sample = read_sample(reader, file.name());
  TablePlan plan = {detect_dialect(sample, reader.at_end(), WantedNames(request))};
  Dialect& dialect = plan.dialect;
  if (dialect.width == 0) fail("{}: there are no rows of data", file.name());
  // An empty last column looks like a trailing separator, unless the training file was just that wide.
  const auto as_wide = [&](const Coding& coding) { return coding.table_width == dialect.padded_width; };
  if (dialect.names.empty() && std::ranges::any_of(request.known, as_wide)) dialect.width = dialect.padded_width;
  plan.columns = {file.name(), static_cast<int64_t>(dialect.width), dialect.names};

  Binding binding = bind_columns(request, plan.columns);
  Collector collector(request, plan.columns, binding, [&](Place place) { return plan.locate(place); }, delivery);
  plan_sources(binding, collector, plan);
  if (request.recurrent) plan.sequence_column = binding.sequence_column;
  PieceReader(request, plan, collector).read(sample, reader);
}

}  // namespace netc::reading
