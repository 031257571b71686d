// From generated source to a binary that loads without any compiler. No device is needed, and
// several threads may compile at once.
#pragma once

#include <string>
#include <vector>

#include "codegen/emit/target.h"

namespace latjit::detail {

/// Name and version. Throws, with the remedy, if the compiler is not installed.
std::string compilerVersion(Compiler compiler);

/// False for a tuning variant that the installed compiler is too old for.
bool compilerKnows(const Target& target);

/// A cubin for the GPU (PTX where the installed tools do not know the GPU), or a CPU image: the
/// entry's offset as 8 bytes, then position-independent code and constants.
std::string compile(const std::string& source, const Target& target);

std::string nvrtcVersion();
bool nvrtcCapsRegisters();
std::string compileWithNvrtc(const std::string& source, const Target& target);

std::string llvmVersion();
std::string compileWithLlvm(const std::string& source, const Target& target);

/// Where a library of CUDA 13 or 12, such as "nvrtc", may be.
std::vector<std::string> cudaLibraryCandidates(const std::string& name);

}  // namespace latjit::detail
