#include "runtime/devices/cuda_driver.h"

#include <fmt/format.h>

#include "runtime/process/shared_library.h"

namespace latjit::detail {

CudaDriver::CudaDriver() {
  const SharedLibrary library({"libcuda.so.1"}, "a GPU needs the NVIDIA driver");
  // Each symbol is the version whose signature the header declares.
  library.bind(init, "cuInit");
  library.bind(getErrorName, "cuGetErrorName");
  library.bind(getErrorString, "cuGetErrorString");
  library.bind(deviceGetCount, "cuDeviceGetCount");
  library.bind(deviceGetPciBusId, "cuDeviceGetPCIBusId");
  library.bind(deviceGetUuid, "cuDeviceGetUuid_v2");
  library.bind(streamWaitEvent, "cuStreamWaitEvent");
  library.bind(deviceGet, "cuDeviceGet");
  library.bind(deviceGetName, "cuDeviceGetName");
  library.bind(deviceGetAttribute, "cuDeviceGetAttribute");
  library.bind(primaryContextRetain, "cuDevicePrimaryCtxRetain");
  library.bind(contextGetCurrent, "cuCtxGetCurrent");
  library.bind(contextGetDevice, "cuCtxGetDevice");
  library.bind(contextSetCurrent, "cuCtxSetCurrent");
  library.bind(memGetInfo, "cuMemGetInfo_v2");
  library.bind(memAlloc, "cuMemAlloc_v2");
  library.bind(memFree, "cuMemFree_v2");
  library.bind(memHostAlloc, "cuMemHostAlloc");
  library.bind(memHostRegister, "cuMemHostRegister_v2");
  library.bind(memHostUnregister, "cuMemHostUnregister");
  library.bind(memsetAsync, "cuMemsetD8Async");
  library.bind(memcpyAsync, "cuMemcpyAsync");
  library.bind(ipcGetMemHandle, "cuIpcGetMemHandle");
  library.bind(ipcOpenMemHandle, "cuIpcOpenMemHandle_v2");
  library.bind(streamCreate, "cuStreamCreateWithPriority");
  library.bind(streamQuery, "cuStreamQuery");
  library.bind(eventQuery, "cuEventQuery");
  library.bind(streamSynchronize, "cuStreamSynchronize");
  library.bind(eventCreate, "cuEventCreate");
  library.bind(eventRecord, "cuEventRecord");
  library.bind(eventElapsedTime, "cuEventElapsedTime");
  library.bind(eventSynchronize, "cuEventSynchronize");
  library.bind(eventDestroy, "cuEventDestroy_v2");
  library.bind(streamBeginCapture, "cuStreamBeginCapture_v2");
  library.bind(streamEndCapture, "cuStreamEndCapture");
  library.bind(graphInstantiate, "cuGraphInstantiateWithFlags");
  library.bind(graphLaunch, "cuGraphLaunch");
  library.bind(graphDestroy, "cuGraphDestroy");
  library.bind(graphExecDestroy, "cuGraphExecDestroy");
  library.bind(moduleLoadData, "cuModuleLoadData");
  library.bind(moduleGetFunction, "cuModuleGetFunction");
  library.bind(launchKernel, "cuLaunchKernel");
}

std::string CudaDriver::explain(int status) const {
  const char* name = nullptr;
  const char* text = nullptr;
  if (getErrorName(status, &name) != 0 || getErrorString(status, &text) != 0) {
    return fmt::format("CUDA error {}", status);
  }
  return fmt::format("{}: {}", name, text);
}

}  // namespace latjit::detail
