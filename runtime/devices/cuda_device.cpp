// This rank's GPU, through its primary context and streams of our own. It is the one that the
// program has chosen with cudaSetDevice, if any, and the program's choice is never changed.
#include <fmt/format.h>
#include <latjit/error.h>

#include <array>
#include <optional>

#include "codegen/emit/emit.h"
#include "runtime/devices/cuda_driver.h"
#include "runtime/devices/device.h"
#include "runtime/devices/pages.h"
#include "runtime/devices/small_copies.h"
#include "runtime/process/settings.h"
#include "runtime/ranks/communicator.h"
#include "runtime/ranks/placement.h"
#include "runtime/ranks/watchdog.h"

namespace latjit::detail {
namespace {

using Handle = CudaDriver::Handle;

/// Results of these sizes are copied aside on the GPU, and cross to the host beside later kernels.
constexpr std::size_t kLeastStagedBytes = 256 << 10;
constexpr std::size_t kStagingBytes = 8 << 20;

CudaDriver openDriver() {
  try {
    return {};
  } catch (const Error& error) {
    throw NoGpu(error.what(), false);
  }
}

/// The driver, with a context current while this lives. One that was current before comes back.
/// Any call may wait for queued work, and so for another rank.
class InContext {
 public:
  InContext(const CudaDriver& cuda, Handle context) : cuda_(cuda) {
    cuda.contextGetCurrent(&foreign_);
    if (foreign_ == context) {
      foreign_ = nullptr;
    } else {
      cuda.contextSetCurrent(context);
    }
  }
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext() {
    if (foreign_ != nullptr) cuda_.contextSetCurrent(foreign_);
  }

  const CudaDriver* operator->() const { return &cuda_; }

 private:
  const CudaDriver& cuda_;
  Handle foreign_ = nullptr;
  Watched watched_;
};

class CudaDevice : public Device {
 public:
  CudaDevice() : synchronous_(environmentChoice("LATJIT_SYNC", {"on", "off"}) == "on") {
    const auto open = [&](int status) {
      if (status == 0) return;
      throw NoGpu(cuda_.explain(status) + "; check nvidia-smi and CUDA_VISIBLE_DEVICES",
                  status != CudaDriver::kStubLibrary && status != CudaDriver::kNoDevice);
    };
    int device = 0;
    int major = 0;
    int minor = 0;
    std::array<char, 256> name{};
    std::size_t totalBytes = 0;
    open(cuda_.init(0));
    if (cuda_.contextGetDevice(&device) != 0) open(cuda_.deviceGet(&device, nearestGpu()));
    info_.identity.resize(16);
    open(cuda_.deviceGetUuid(info_.identity.data(), device));
    open(cuda_.deviceGetName(name.data(), name.size(), device));
    open(cuda_.deviceGetAttribute(&major, CudaDriver::kCapabilityMajor, device));
    open(cuda_.deviceGetAttribute(&minor, CudaDriver::kCapabilityMinor, device));
    open(cuda_.primaryContextRetain(&context_, device));
    open(driver()->streamCreate(&stream_, CudaDriver::kNonBlockingStream, 0));
    open(driver()->streamCreate(&side_, CudaDriver::kNonBlockingStream, CudaDriver::kUrgent));
    open(driver()->eventCreate(&handover_, CudaDriver::kUntimedEvent));
    open(driver()->eventCreate(&start_, 0));
    open(driver()->eventCreate(&stop_, 0));
    open(driver()->memGetInfo(&info_.freeBytes, &totalBytes));
    int mps = 0;  // an old driver does not say
    cuda_.deviceGetAttribute(&mps, CudaDriver::kMpsEnabled, device);
    info_.takesTurns = mps == 0;
    info_.gpu = true;
    info_.ordinal = device;
    info_.name = name.data();
    info_.processor = fmt::format("sm_{}{}", major, minor);
  }

  int workers() const override { return 1; }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    const int status = driver()->memAlloc(&memory, bytes);
    if (status == CudaDriver::kOutOfMemory) return nullptr;
    check(status, "allocating memory");
    return memory;
  }

  // These two are called from destructors. A fault that they meet shows again in the next call.
  void release(void* memory, std::size_t /*bytes*/) override {
    await(cuda_.streamQuery, cuda_.streamSynchronize, stream_);
    driver()->memFree(memory);
  }
  void releaseHost(void* memory, std::size_t bytes) override {
    await(cuda_.streamQuery, cuda_.streamSynchronize, stream_);
    driver()->memHostUnregister(memory);
    releasePages(memory, bytes);
  }

  /// If pinning is refused the pages stay pageable, which only makes copies slower.
  void* allocateHost(std::size_t bytes) override {
    void* const pages = allocatePages(bytes);
    if (pages != nullptr) driver()->memHostRegister(pages, bytes, 0);
    return pages;
  }

  /// If the driver gives no handle, the others fail to open it and take another way.
  void* allocateShared(std::size_t bytes, SharedHandle& handle) override {
    void* const memory = allocate(bytes);
    if (memory == nullptr) return nullptr;
    clear(memory, bytes);
    if (driver()->ipcGetMemHandle(&handle, memory) != 0) handle = {};
    return memory;
  }
  void* openShared(const SharedHandle& handle, std::size_t /*bytes*/) override {
    if (handle == SharedHandle{}) throw Error("its driver shares no memory");
    void* memory = nullptr;
    const int status = driver()->ipcOpenMemHandle(&memory, handle, CudaDriver::kEnablePeerAccess);
    if (status == 0) return memory;
    throw Error(fmt::format("its GPU is hidden, or not a peer ({})", cuda_.explain(status)));
  }

  void clear(void* memory, std::size_t bytes) override {
    check(driver()->memsetAsync(memory, 0, bytes, stream_), "clearing memory");
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    check(driver()->memcpyAsync(to, from, bytes, stream_), "copying memory");
  }
  void synchronize() override {
    check(await(cuda_.streamQuery, cuda_.streamSynchronize, stream_), "waiting for results");
  }

  void forkSideQueue() override { order(stream_, side_); }
  void copyBeside(void* to, const void* from, std::size_t bytes) override {
    check(driver()->memcpyAsync(to, from, bytes, side_), "copying a message");
  }
  void waitForSideQueue() override {
    check(await(cuda_.streamQuery, cuda_.streamSynchronize, side_), "waiting for a message");
  }
  void joinSideQueue() override { order(side_, stream_); }
  void onQueue(bool beside, const std::function<void(void*)>& work) override {
    const InContext context = driver();
    work(beside ? side_ : stream_);
  }

  std::function<void()> copyToHost(void* to, const void* from, std::size_t bytes) override {
    if (const std::function<bool()> hasCome = smallCopies().start(to, from, bytes))
      return [this, hasCome] { awaitSmallCopy(hasCome); };
    if (bytes >= kLeastStagedBytes && bytes <= kStagingBytes && staging() != nullptr) {
      joinSideQueue();  // which may still be reading the last
      copy(staging(), from, bytes);
      forkSideQueue();
      copyBeside(to, staging(), bytes);
      return mark(side_);
    }
    copy(to, from, bytes);
    return mark(stream_);
  }

  std::function<void()> bundle(std::function<void()> launches) override {
    if (synchronous_) return launches;
    Handle graph = nullptr;
    check(driver()->streamBeginCapture(stream_, CudaDriver::kCaptureThisThread), "making a graph");
    try {
      launches();
    } catch (...) {
      driver()->streamEndCapture(stream_, &graph);
      throw;
    }
    check(driver()->streamEndCapture(stream_, &graph), "making a graph");
    Handle made = nullptr;
    const int status = driver()->graphInstantiate(&made, graph, CudaDriver::kKeepPriorities);
    driver()->graphDestroy(graph);
    check(status, "making a graph");
    return [this, runnable = std::shared_ptr<void>(made, cuda_.graphExecDestroy)] {
      check(driver()->graphLaunch(runnable.get(), stream_), "launching a graph");
    };
  }

  double time(const std::function<void()>& issue) override {
    check(driver()->eventRecord(start_, stream_), "timing");
    issue();
    check(driver()->eventRecord(stop_, stream_), "timing");
    synchronize();
    float milliseconds = 0;
    check(driver()->eventElapsedTime(&milliseconds, start_, stop_), "timing");
    return 1e-3 * milliseconds;
  }

  std::unique_ptr<Code> load(const std::string& binary, const std::string& label) override {
    Handle module = nullptr;
    Handle function = nullptr;
    const int status = driver()->moduleLoadData(&module, binary.c_str());
    if (status != 0) {
      throw Error(
          fmt::format("the GPU cannot load {} ({}): if the driver is older than the "
                      "compiler, set CUDA_HOME to an older toolkit and use a fresh QDP_TEMP",
                      label, cuda_.explain(status)));
    }
    check(driver()->moduleGetFunction(&function, module, kKernelName), "loading a kernel");
    return std::make_unique<CudaCode>(*this, function, label);
  }

 private:
  class CudaCode : public Code {
   public:
    CudaCode(CudaDevice& device, Handle function, std::string label)
        : device_(device), function_(function), label_(std::move(label)) {}

    void launch(const void* arguments, const LaunchShape& shape) const override {
      const unsigned blocks = threadBlocks(shape);
      device_.lastKernel_ = &label_;
      device_.check(device_.driver()->launchKernel(
                        function_, blocks, 1, 1, shape.blockSize, 1, 1, 0,
                        shape.beside ? device_.side_ : device_.stream_, &arguments, nullptr),
                    "launching a kernel");
      if (device_.synchronous_) shape.beside ? device_.waitForSideQueue() : device_.synchronize();
    }

   private:
    CudaDevice& device_;
    Handle function_;
    std::string label_;
  };

  int nearestGpu() const {
    int count = 0;
    if (cuda_.deviceGetCount(&count) != 0 || count < 2) return 0;
    std::vector<int> gpuNodes;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      int device = 0;
      std::array<char, 32> busId{};
      cuda_.deviceGet(&device, ordinal);
      cuda_.deviceGetPciBusId(busId.data(), busId.size(), device);
      gpuNodes.push_back(memoryNodeOfDevice(busId.data()));
    }
    return assignGpus(nodePeers().memoryNodes, gpuNodes)[nodePeers().self];
  }

  /// The GPU may be waiting for a rank that is waiting for our MPI to move.
  int await(int (*query)(Handle), int (*wait)(Handle), Handle subject) const {
    const InContext context = driver();
    if (watchesRanks()) waitUntil([&] { return query(subject) != CudaDriver::kNotReady; });
    return wait(subject);
  }

  /// A function that waits for what is in the queue by now. Nothing else waits for the side queue,
  /// so there the function does when it dies.
  std::function<void()> mark(Handle queue) {
    Handle made = nullptr;
    check(driver()->eventCreate(&made, CudaDriver::kUntimedEvent), "marking its queue");
    const std::shared_ptr<void> event(made, [this, queue](Handle done) {
      if (queue == side_) await(cuda_.eventQuery, cuda_.eventSynchronize, done);
      cuda_.eventDestroy(done);
    });
    check(driver()->eventRecord(made, queue), "marking its queue");
    return [this, event] {
      check(await(cuda_.eventQuery, cuda_.eventSynchronize, event.get()), "waiting for results");
    };
  }

  /// Null if there is no room.
  void* staging() { return staging_ != nullptr ? staging_ : staging_ = allocate(kStagingBytes); }

  SmallCopies& smallCopies() {
    if (smallCopies_) return *smallCopies_;
    void* pinned = nullptr;
    check(driver()->memHostAlloc(&pinned, SmallCopies::kPinnedBytes, 0), "pinning host memory");
    return smallCopies_.emplace(load(SmallCopies::kernelSource(), "the copy of a result"), pinned);
  }

  /// After a fault the words never come, so the queue is asked now and then.
  void awaitSmallCopy(const std::function<bool()>& hasCome) {
    constexpr unsigned kLooksForQuery = 1024;
    unsigned looks = 0;
    waitUntil([&] {
      return hasCome() || (++looks % kLooksForQuery == 0 &&
                           driver()->streamQuery(stream_) != CudaDriver::kNotReady);
    });
    if (hasCome()) return;
    synchronize();
    if (!hasCome()) throw InternalError("the GPU has finished a copy that has not come");
  }

  void order(Handle first, Handle second) {
    check(driver()->eventRecord(handover_, first), "ordering its queues");
    check(driver()->streamWaitEvent(second, handover_, 0), "ordering its queues");
  }

  /// The driver, with our context current in this thread.
  InContext driver() const { return {cuda_, context_}; }

  void check(int status, const char* doing) const {
    if (status == 0) return;
    throw Error(fmt::format("the GPU failed while {} ({}). The last launch was {}{}", doing,
                            cuda_.explain(status), lastKernel_ != nullptr ? *lastKernel_ : "none",
                            synchronous_ ? "" : "; LATJIT_SYNC=on shows which kernel is at fault"));
  }

  CudaDriver cuda_ = openDriver();
  bool synchronous_;
  Handle context_ = nullptr;
  Handle stream_ = nullptr;
  Handle side_ = nullptr;
  Handle handover_ = nullptr;
  Handle start_ = nullptr;
  Handle stop_ = nullptr;
  const std::string* lastKernel_ = nullptr;
  std::optional<SmallCopies> smallCopies_;
  void* staging_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> openGpu() { return std::make_unique<CudaDevice>(); }

}  // namespace latjit::detail
