// The limits of the language. Past one of them, the answer is a quick error that names it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace netc::limits {

inline constexpr size_t source_bytes = 64 << 20;  // with imports
inline constexpr size_t nesting = 256;            // of brackets, of calls, of loops and of imports
inline constexpr size_t operator_nesting = 1024;  // of `if`, `not`, unary `-` and `^`
inline constexpr size_t chain_terms = 100'000;
inline constexpr size_t axes = 16;
inline constexpr int64_t array_elements = 2'147'483'647;
inline constexpr int64_t constant_elements = 100'000'000;
inline constexpr size_t operations = 10'000'000;
inline constexpr size_t nested_derivatives = 8;
inline constexpr size_t reported_faults = 50;

}  // namespace netc::limits
