// A device that only notes what it is told to do: each launch by its binary, and each clearing.
#pragma once

#include <vector>

#include "runtime/devices/device.h"

namespace latjit::detail {

class PaperDevice : public Device {
 public:
  explicit PaperDevice(std::vector<std::string>& notes) : notes_(notes) {}

  int workers() const override { return 1; }
  void* allocate(std::size_t /*bytes*/) override { return nullptr; }
  void release(void* /*memory*/, std::size_t /*bytes*/) override { notes_.emplace_back("release"); }
  void* allocateHost(std::size_t /*bytes*/) override { return nullptr; }
  void releaseHost(void* /*memory*/, std::size_t /*bytes*/) override {}
  void* allocateShared(std::size_t /*bytes*/, SharedHandle& /*handle*/) override { return nullptr; }
  void* openShared(const SharedHandle& /*handle*/, std::size_t /*bytes*/) override {
    return nullptr;
  }
  void clear(void* /*memory*/, std::size_t /*bytes*/) override { notes_.emplace_back("clear"); }
  void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) override {}
  void synchronize() override {}
  double time(const std::function<void()>& /*issue*/) override { return 0; }
  std::unique_ptr<Code> load(const std::string& binary, const std::string& /*label*/) override {
    if (binary == "refused") throw Error("the driver refuses it");
    return std::make_unique<PaperCode>(notes_, binary);
  }

 private:
  class PaperCode : public Code {
   public:
    PaperCode(std::vector<std::string>& notes, std::string binary)
        : notes_(notes), binary_(std::move(binary)) {}
    /// The arguments are a text.
    void launch(const void* arguments, const LaunchShape& /*shape*/) const override {
      notes_.push_back(binary_ + static_cast<const char*>(arguments));
    }

   private:
    std::vector<std::string>& notes_;
    std::string binary_;
  };

  std::vector<std::string>& notes_;
};

}  // namespace latjit::detail
