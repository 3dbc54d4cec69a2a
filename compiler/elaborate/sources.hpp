// All the text that a model is made from. A saved model keeps it, and so keeps its meaning.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "grammar/source.hpp"

namespace netc {

struct Sources {
  SourceFile main;
  std::string library = std::string(standard_library());
  std::map<std::string, std::string> imports;  // by normalised path, relative to the main file's folder
  std::map<std::string, std::string> defines;  // -D NAME=VALUE, where VALUE is a constant expression
};

// The text of the import with this key, if there is such a file.
using ImportReader = std::function<std::optional<std::string>(const std::string& key)>;

}  // namespace netc
