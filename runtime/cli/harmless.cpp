// Apart from the rest of the command, since the header below has another type named Error than netc.hpp has.
#include "grammar/error.hpp"
#include "runtime/cli/terminal.hpp"

std::string netc::cli::harmless(std::string_view argument) { return abridged(printable(argument)); }
