#pragma once

namespace latjit::detail {

/// A hash of the sources that decide what code a kernel becomes, taken when they are built.
const char* generatorFingerprint();

}  // namespace latjit::detail
