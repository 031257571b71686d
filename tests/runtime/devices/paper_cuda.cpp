#include "paper_cuda.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>

namespace {

constexpr int kInvalidContext = 201;

std::array<char, 2> contexts;
int retained = -2;
int launches = 0;

int inContext() { return paperCurrentGpu() == retained ? 0 : kInvalidContext; }

template <class T>
int answer(T* place, T value, int status = 0) {
  *place = value;
  return status;
}

}  // namespace

#define ANYWHERE(name) \
  int name() { return 0; }
#define IN_CONTEXT(name) \
  int name() { return inContext(); }

int& paperCurrentGpu() {
  thread_local int gpu = -1;
  return gpu;
}
int paperLaunches() { return launches; }

extern "C" {

int cuGetErrorName() { return 1; }
int cuDeviceGetCount(int* count) { return answer(count, 2); }
int cuDeviceGet(int* device, int ordinal) { return answer(device, ordinal); }
int cuDeviceGetName(char* name, int size, int device) {
  return std::snprintf(name, size, "paper %d", device) < 0 ? 1 : 0;
}
int cuDeviceGetAttribute(int* value, int which) { return answer(value, which == 75 ? 9 : 0); }
int cuDevicePrimaryCtxRetain(char** context, int device) {
  retained = device;
  return answer(context, &contexts.at(device));
}
int cuCtxGetCurrent(char** context) {
  return answer(context, paperCurrentGpu() < 0 ? nullptr : &contexts.at(paperCurrentGpu()));
}
int cuCtxGetDevice(int* device) {
  return paperCurrentGpu() < 0 ? kInvalidContext : answer(device, paperCurrentGpu());
}
int cuCtxSetCurrent(const char* context) {
  return answer(&paperCurrentGpu(), static_cast<int>(context - contexts.data()));
}
int cuMemGetInfo_v2(std::size_t* free) { return answer(free, std::size_t{1} << 36, inContext()); }
int cuMemAlloc_v2(std::uintptr_t* memory, std::size_t bytes) {
  static std::uintptr_t next = 1 << 20;
  next += bytes;
  return answer(memory, next - bytes, inContext());
}
int cuEventElapsedTime(float* milliseconds) { return answer(milliseconds, 1.0F, inContext()); }
int cuLaunchKernel() { return answer(&launches, launches + 1, inContext()); }

// clang-format off
ANYWHERE(cuInit) ANYWHERE(cuGetErrorString) ANYWHERE(cuDeviceGetPCIBusId) ANYWHERE(cuDeviceGetUuid_v2)
ANYWHERE(cuEventDestroy_v2) ANYWHERE(cuGraphExecDestroy)
IN_CONTEXT(cuStreamWaitEvent) IN_CONTEXT(cuMemFree_v2) IN_CONTEXT(cuMemHostRegister_v2)
IN_CONTEXT(cuMemHostUnregister) IN_CONTEXT(cuMemsetD8Async) IN_CONTEXT(cuMemcpyAsync)
IN_CONTEXT(cuIpcGetMemHandle) IN_CONTEXT(cuIpcOpenMemHandle_v2) IN_CONTEXT(cuStreamQuery)
IN_CONTEXT(cuEventQuery) IN_CONTEXT(cuMemHostAlloc) IN_CONTEXT(cuStreamCreateWithPriority)
IN_CONTEXT(cuStreamSynchronize) IN_CONTEXT(cuEventCreate)
IN_CONTEXT(cuEventRecord) IN_CONTEXT(cuEventSynchronize) IN_CONTEXT(cuStreamBeginCapture_v2)
IN_CONTEXT(cuStreamEndCapture) IN_CONTEXT(cuGraphInstantiateWithFlags) IN_CONTEXT(cuGraphLaunch)
IN_CONTEXT(cuGraphDestroy) IN_CONTEXT(cuModuleLoadData) IN_CONTEXT(cuModuleGetFunction)
// clang-format on
}
