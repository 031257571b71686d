// Lets the program run ahead of the compiler. A launch whose kernel is still being compiled is held
// back, and so is all work after it, so the order stays. Meanwhile later statements start their own
// compilations. Whatever needs a result waits.
//
// If held work fails, the fields behind it are wrong, so every later call throws the same error.
#pragma once

#include <deque>
#include <exception>
#include <future>

#include "runtime/devices/launch_rows.h"

namespace latjit::detail {

class PatientDevice final : public Device {
 public:
  explicit PatientDevice(std::unique_ptr<Device> inner);

  /// The code keeps its place among this device's work, which that from `load` does not.
  std::unique_ptr<Code> loadInOrder(const std::string& binary, const std::string& label,
                                    int argumentBytes);
  std::unique_ptr<Code> loadInOrder(std::shared_future<std::string> binary, std::string label,
                                    int argumentBytes);

  int workers() const override { return inner_->workers(); }
  void* allocate(std::size_t bytes) override { return inner_->allocate(bytes); }
  void* allocateHost(std::size_t bytes) override { return inner_->allocateHost(bytes); }
  void release(void* memory, std::size_t bytes) override;
  void releaseHost(void* memory, std::size_t bytes) override;

  void* allocateShared(std::size_t bytes, SharedHandle& handle) override {
    return inner_->allocateShared(bytes, handle);
  }
  void* openShared(const SharedHandle& handle, std::size_t bytes) override {
    return inner_->openShared(handle, bytes);
  }

  /// While one is open, rows of launches that repeat become bundles. Not for work with messages,
  /// which uses the second queue.
  class Rows {
   public:
    explicit Rows(PatientDevice& device) : device_(device) { device.inRows_ = true; }
    Rows(const Rows&) = delete;
    ~Rows();

   private:
    PatientDevice& device_;
  };

  /// Waits for the compiler, but not for the device.
  void issueHeldWork() { caughtUp(); }

  void clear(void* memory, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void synchronize() override { caughtUp().synchronize(); }

  void forkSideQueue() override { caughtUp().forkSideQueue(); }
  void copyBeside(void* to, const void* from, std::size_t bytes) override {
    inner_->copyBeside(to, from, bytes);
  }
  void waitForSideQueue() override { inner_->waitForSideQueue(); }
  void joinSideQueue() override { caughtUp().joinSideQueue(); }
  void onQueue(bool beside, const std::function<void(void*)>& work) override {
    caughtUp().onQueue(beside, work);
  }

  std::function<void()> copyToHost(void* to, const void* from, std::size_t bytes) override;
  std::function<void()> bundle(std::function<void()> launches) override;
  /// Leaves out the compiling, unless `issue` is the first to need it.
  double time(const std::function<void()>& issue) override;

  std::unique_ptr<Code> load(const std::string& binary, const std::string& label) override {
    return inner_->load(binary, label);
  }

 private:
  class OrderedCode;

  struct Held {
    std::function<void()> work;
    std::shared_future<std::string> needs{};
  };

  void endRow() noexcept;
  /// Issues held work, and waits for compilations until at most `most` items are left.
  void catchUp(std::size_t most) noexcept;
  /// Whether nothing waits for the compiler.
  bool holdsNothing();
  /// Whether new work may go straight to the device.
  bool flows();
  Device& caughtUp();
  template <class Work>
  void inOrder(const Work& work);

  std::unique_ptr<Device> inner_;
  LaunchRows rows_{*inner_};  // comes before all held work
  bool inRows_ = false;
  std::deque<Held> held_;
  std::exception_ptr failure_;
};

}  // namespace latjit::detail
