// Between a site's value and the words that a codec stores, which form a real vector.
#pragma once

#include <latjit/codec.h>

#include "codegen/rules/tensor_rules.h"

namespace latjit::detail {

/// The constant of an Op::Encode or Op::Decode node.
constexpr int codecCode(Codec codec) {
  return 2 * static_cast<int>(codec.packing) + (codec.sixteenBits ? 1 : 0);
}

/// Whether the words are stored as they are.
constexpr bool isPlain(Codec codec) {
  return codec.packing <= Packing::Unitary && !codec.sixteenBits;
}

/// Throws if the codec does not suit the type.
SiteType encodedType(SiteType type, Codec codec);

/// For Op::Encode and Op::Decode. The spin indices are constants, unless the type is tiled.
Block applyCodecRule(const Node& node, Operands& operands, const Spin& at);

}  // namespace latjit::detail
