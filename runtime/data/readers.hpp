// One reader for each kind of data. Each binds the columns, and hands their cells to a Collector.
#pragma once

#include "runtime/data/collector.hpp"
#include "runtime/data/input_file.hpp"

namespace netc::reading {

void read_text_table(const DataRequest& request, InputFile& file, Delivery delivery);
void read_npy(const DataRequest& request, InputFile& file, Delivery delivery);
void read_npz(const DataRequest& request, Delivery delivery);
void read_views(const DataRequest& request, Delivery delivery);

}  // namespace netc::reading
