// The part of the CUDA driver's interface that is used, opened at run time. Each function returns
// 0 on success. Device addresses are passed as pointers, which have the same size.
#pragma once

#include <cstddef>
#include <string>

#include "runtime/devices/device.h"

namespace latjit::detail {

struct CudaDriver {
  using Handle = void*;
  static constexpr int kOutOfMemory = 2;
  static constexpr int kStubLibrary = 34;
  static constexpr int kNoDevice = 100;
  static constexpr int kNotReady = 600;
  static constexpr int kCapabilityMajor = 75;
  static constexpr int kCapabilityMinor = 76;
  static constexpr int kMpsEnabled = 133;
  static constexpr unsigned kNonBlockingStream = 1;
  static constexpr unsigned kUntimedEvent = 2;
  static constexpr int kCaptureThisThread = 1;
  static constexpr int kUrgent = -1;
  static constexpr unsigned kEnablePeerAccess = 1;
  static constexpr unsigned long long kKeepPriorities = 8;

  CudaDriver();

  /// The driver's name and words for a status.
  std::string explain(int status) const;

  int (*init)(unsigned) = nullptr;
  int (*getErrorName)(int, const char**) = nullptr;
  int (*getErrorString)(int, const char**) = nullptr;
  int (*deviceGetCount)(int*) = nullptr;
  int (*deviceGetPciBusId)(char*, int, int) = nullptr;
  int (*deviceGetUuid)(char*, int) = nullptr;
  int (*streamWaitEvent)(Handle, Handle, unsigned) = nullptr;
  int (*deviceGet)(int*, int) = nullptr;
  int (*deviceGetName)(char*, int, int) = nullptr;
  int (*deviceGetAttribute)(int*, int, int) = nullptr;
  int (*primaryContextRetain)(Handle*, int) = nullptr;
  int (*contextGetCurrent)(Handle*) = nullptr;
  int (*contextGetDevice)(int*) = nullptr;
  int (*contextSetCurrent)(Handle) = nullptr;
  int (*memGetInfo)(std::size_t*, std::size_t*) = nullptr;
  int (*memAlloc)(void**, std::size_t) = nullptr;
  int (*memFree)(void*) = nullptr;
  int (*memHostAlloc)(void**, std::size_t, unsigned) = nullptr;
  int (*memHostRegister)(void*, std::size_t, unsigned) = nullptr;
  int (*memHostUnregister)(void*) = nullptr;
  int (*memsetAsync)(void*, unsigned char, std::size_t, Handle) = nullptr;
  int (*memcpyAsync)(void*, const void*, std::size_t, Handle) = nullptr;
  int (*ipcGetMemHandle)(SharedHandle*, void*) = nullptr;
  int (*ipcOpenMemHandle)(void**, SharedHandle, unsigned) = nullptr;
  int (*streamCreate)(Handle*, unsigned, int) = nullptr;
  int (*streamQuery)(Handle) = nullptr;
  int (*eventQuery)(Handle) = nullptr;
  int (*streamSynchronize)(Handle) = nullptr;
  int (*eventCreate)(Handle*, unsigned) = nullptr;
  int (*eventRecord)(Handle, Handle) = nullptr;
  int (*eventElapsedTime)(float*, Handle, Handle) = nullptr;
  int (*eventSynchronize)(Handle) = nullptr;
  int (*eventDestroy)(Handle) = nullptr;
  int (*streamBeginCapture)(Handle, int) = nullptr;
  int (*streamEndCapture)(Handle, Handle*) = nullptr;
  int (*graphInstantiate)(Handle*, Handle, unsigned long long) = nullptr;
  int (*graphLaunch)(Handle, Handle) = nullptr;
  int (*graphDestroy)(Handle) = nullptr;
  int (*graphExecDestroy)(Handle) = nullptr;
  int (*moduleLoadData)(Handle*, const void*) = nullptr;
  int (*moduleGetFunction)(Handle*, Handle, const char*) = nullptr;
  int (*launchKernel)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                      Handle, const void**, void**) = nullptr;
};

}  // namespace latjit::detail
