// One reader for each kind of file. Each binds the file's columns, and hands their cells to a Collector.
#pragma once

#include "runtime/data/dataset.hpp"
#include "runtime/data/input_file.hpp"

namespace netc {

Dataset read_text_table(const DataRequest& request, InputFile& file);
Dataset read_npy(const DataRequest& request, InputFile& file);
Dataset read_npz(const DataRequest& request);

}  // namespace netc
