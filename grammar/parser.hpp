// Tokens to a syntax tree, by the rules of net.ebnf.
#pragma once

#include "grammar/diagnostic.hpp"
#include "grammar/syntax.hpp"

namespace netc {

// A statement with a syntax error adds one fault, and is left out. A file that is not text raises the faults at once.
// The file holds at most limits::source_bytes. The operations of earlier files count towards their limit.
SyntaxTree parse(const SourceFile& file, Faults& faults, size_t earlier_operations = 0);

// A file that is one expression, which `tree` then owns. Throws Diagnostic.
const Expr& parse_expression(const SourceFile& file, SyntaxTree& tree);

}  // namespace netc
