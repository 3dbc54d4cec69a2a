// Whole files: reading one, replacing one atomically, and checking beforehand that it can be replaced.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace netc {

// Fails if the file holds more than `limit` bytes.
std::string read_file(const std::string& path, size_t limit);

// The file gets all of the contents or stays as it was. A symbolic link is followed.
void write_file(const std::string& path, std::string_view contents);

// Fails unless write_file could write `path`, and it is none of `inputs` under any name. An input "-" is standard
// input.
void check_output_path(const std::string& path, std::span<const std::string> inputs);

}  // namespace netc
