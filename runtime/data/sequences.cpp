#include "runtime/data/sequences.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <unordered_map>

#include "runtime/data/matrix.hpp"

namespace netc::reading {

void arrange_sequences(std::span<const Stretch> stretches, int64_t extra_steps, Precision held, const std::string& file,
                       Dataset& data) {
  std::vector<Sequence>& sequences = data.sequences;
  std::unordered_map<uint32_t, size_t> index_of;
  for (const Stretch& stretch : stretches) {
    const auto [entry, is_new] = index_of.try_emplace(stretch.id, sequences.size());
    if (is_new) sequences.push_back({.id = stretch.id});
    sequences[entry->second].steps += stretch.rows;
  }
  check_row_count(data.rows + 1.0 * extra_steps * sequences.size(), file);
  data.rows = 0;
  for (Sequence& sequence : sequences) {
    sequence.first = data.rows;
    data.rows += sequence.steps += extra_steps;
  }
  const bool interleaved = stretches.size() > sequences.size();
  if (!interleaved && extra_steps == 0) return;

  const int64_t width = data.mapped ? 0 : data.layout.width, row_bytes = width * bytes_of(held);
  require_memory((row_bytes + 4.0) * data.rows, file);
  Pages arranged;
  arranged.resize(data.rows * row_bytes, file);
  std::vector<uint32_t> placed(sequences.size());
  for (const char* source = data.matrix.as<char>(); const Stretch& stretch : stretches) {
    const size_t index = index_of[stretch.id];
    const int64_t first = sequences[index].first + placed[index], end = first + stretch.rows;
    std::memcpy(arranged.as<char>() + first * row_bytes, source, stretch.rows * row_bytes);
    source += stretch.rows * row_bytes;
    placed[index] += stretch.rows;

    const int64_t extra = placed[index] + extra_steps == sequences[index].steps ? extra_steps : 0;
    with_real(held, [&]<class Real>(Real) { std::fill_n(arranged.as<Real>() + end * width, extra * width, NAN); });
    for (int64_t row = first; interleaved && row < end + extra; ++row) data.file_order.push_back(row);
  }
  data.matrix = std::move(arranged);
}

}  // namespace netc::reading
