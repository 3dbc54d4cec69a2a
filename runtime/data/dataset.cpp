#include "runtime/data/dataset.hpp"

#include <cstring>

#include "runtime/data/mapped_rows.hpp"
#include "runtime/data/npy.hpp"
#include "runtime/data/readers.hpp"

namespace netc {
namespace {

using namespace reading;

void read(const DataRequest& request, Delivery delivery) {
  if (!request.arrays.empty()) return read_views(request, delivery);
  InputFile file(request.path);
  if (file.starts_with(npy_magic)) return read_npy(request, file, delivery);
  if (file.starts_with("PK\3\4") || file.starts_with("PK\5\6")) return read_npz(request, delivery);
  read_text_table(request, file, delivery);
}

}  // namespace

Dataset load_dataset(const DataRequest& request) {
  Dataset whole;
  read(request, {[&](Dataset& data) { whole = std::move(data); }, false});
  return whole;
}

void copy_rows(const Dataset& data, std::span<const uint32_t> rows, void* cells) {
  if (data.mapped) return data.mapped->fetch(rows, data.precision, cells);
  const int64_t bytes = data.layout.width * bytes_of(data.precision);
  for (size_t k = 0; k < rows.size() && bytes > 0; ++k)
    std::memcpy(static_cast<char*>(cells) + k * bytes, data.matrix.as<char>() + rows[k] * bytes, bytes);
}

void prefetch_rows(const Dataset& data, std::span<const uint32_t> rows) {
  if (data.mapped) return data.mapped->prefetch(rows);
  const int64_t bytes = data.layout.width * bytes_of(data.precision);
  const int64_t reach = (bytes + cache_line - 1) / cache_line * cache_line;  // a masked load fetches what it skips too
  for (const uint32_t row : rows) prefetch_bytes(data.matrix.as<char>() + row * bytes, reach);
}

void require_unchanged(const Dataset& data) {
  if (data.mapped) data.mapped->require_unchanged();
}

void stream_dataset(const DataRequest& request, const std::function<void(Dataset& block)>& take) {
  read(request, {take, true});
}

}  // namespace netc
