#include "runtime/data/dataset.hpp"

#include "runtime/data/npy.hpp"
#include "runtime/data/readers.hpp"

namespace netc {

Dataset load_dataset(const DataRequest& request) {
  InputFile file(request.path);
  if (file.starts_with(npy_magic)) return read_npy(request, file);
  if (file.starts_with("PK\3\4") || file.starts_with("PK\5\6")) return read_npz(request);
  return read_text_table(request, file);
}

}  // namespace netc
