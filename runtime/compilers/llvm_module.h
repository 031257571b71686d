// The interface of liblatjit_llvm.so, the only part of latjit that links to LLVM.
#pragma once

#include <string>

extern "C" {

const char* latjitLlvmVersion();

/// Compiles LLVM IR: to PTX if the processor is "sm_...", else to a CPU image (compile.h). On
/// failure, returns false and puts the reason in `output`.
bool latjitLlvmCompile(const std::string& source, const std::string& processor,
                       const char* entryName, std::string& output);
}
