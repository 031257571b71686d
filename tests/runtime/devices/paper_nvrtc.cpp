// Calls itself NVRTC 12.2 if PAPER_NVRTC_IS_OLD is set, and otherwise 12.4.
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <cstring>

#include "paper_cuda.h"

namespace {

std::atomic<int> refusals = 0;

int put(int* place, int value) {
  *place = value;
  return 0;
}

}  // namespace

#define EMPTY_TEXT(name)                                 \
  int name##Size(void* /*program*/, std::size_t* size) { \
    *size = 1;                                           \
    return 0;                                            \
  }                                                      \
  int name() { return 0; }

int paperRefusals() { return refusals; }

extern "C" {

int nvrtcVersion(int* major, int* minor) {
  *major = 12;
  return put(minor, std::getenv("PAPER_NVRTC_IS_OLD") != nullptr ? 2 : 4);
}
int nvrtcGetNumSupportedArchs(int* count) { return put(count, 1); }
int nvrtcGetSupportedArchs(int* architectures) { return put(architectures, 90); }
int nvrtcCreateProgram(const char** program, const char* source) {
  *program = source;
  return 0;
}
int nvrtcDestroyProgram() { return 0; }
int nvrtcCompileProgram(const char* source) {
  return std::strstr(source, "__maxnreg__") != nullptr ? ++refusals : 0;
}
EMPTY_TEXT(nvrtcGetProgramLog)
EMPTY_TEXT(nvrtcGetCUBIN)
EMPTY_TEXT(nvrtcGetPTX)
}
