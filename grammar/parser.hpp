// Tokens to a syntax tree, by the rules of net.ebnf.
#pragma once

#include "grammar/diagnostic.hpp"
#include "grammar/syntax.hpp"

namespace netc {

// A statement with a syntax error adds one fault, and is left out. A file that is not text raises the faults at once.
// The file holds at most limits::source_bytes.
Module parse(const SourceFile& file, Faults& faults);

// A file that is one expression, which `module` then owns. Throws Diagnostic.
const Expr& parse_expression(const SourceFile& file, Module& module);

}  // namespace netc
