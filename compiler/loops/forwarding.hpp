// Takes values that were just stored from their registers. That is twice as quick as the way through memory, and four
// times where a load would span several stores.
#pragma once

#include "compiler/loops/builder.hpp"

namespace netc {

// `count` elements, `stride` apart, or one in every lane; none, unless the code so far has them all at hand.
Vector just_stored(Builder& builder, const Address& from, int count, int64_t stride = 1);

}  // namespace netc
