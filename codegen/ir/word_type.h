#pragma once

#include <latjit/detail/site_type.h>

namespace latjit::detail {

/// Calls `use` with a zero of the word's C++ type.
template <class Use>
void withWordType(Word word, const Use& use) {
  switch (word) {
    case Word::Bool: return use(bool{});
    case Word::I32: return use(std::int32_t{});
    case Word::I64: return use(std::int64_t{});
    case Word::F32: return use(float{});
    case Word::F64: return use(double{});
  }
}

}  // namespace latjit::detail
