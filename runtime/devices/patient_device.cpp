#include "runtime/devices/patient_device.h"

#include <vector>

#include "runtime/profile/profile.h"

namespace latjit::detail {
namespace {

/// Bounds the memory that a long loop with no sums takes.
constexpr std::size_t kMostHeld = 4096;

bool arrived(const std::shared_future<std::string>& binary) {
  return !binary.valid() || binary.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

class PatientDevice::OrderedCode final : public Code {
 public:
  OrderedCode(PatientDevice& device, int argumentBytes) : device_(device), bytes_(argumentBytes) {}

  void launch(const void* arguments, const LaunchShape& shape) const override {
    const char* const first = static_cast<const char*>(arguments);
    const int size = bytes_ * shape.teams.count;
    if (device_.holdsNothing() && (loaded || arrived(binary))) {
      if (device_.inRows_) return device_.rows_.launch(code(), {first, first + size}, shape);
      return code().launch(arguments, shape);
    }
    device_.endRow();
    device_.held_.push_back({[this, shape, kept = std::vector(first, first + size)] {
                               code().launch(kept.data(), shape);
                             },
                             binary});
  }

  mutable std::unique_ptr<Code> loaded;
  mutable std::shared_future<std::string> binary;  // until it is loaded
  std::string label;

 private:
  const Code& code() const {
    if (!loaded) loaded = device_.load(binary.get(), label);
    binary = {};
    return *loaded;
  }

  PatientDevice& device_;
  int bytes_;
};

PatientDevice::PatientDevice(std::unique_ptr<Device> inner) : inner_(std::move(inner)) {
  info_ = inner_->info();
}

std::unique_ptr<Code> PatientDevice::loadInOrder(const std::string& binary,
                                                 const std::string& label, int argumentBytes) {
  auto code = std::make_unique<OrderedCode>(*this, argumentBytes);
  code->loaded = load(binary, label);
  return code;
}

std::unique_ptr<Code> PatientDevice::loadInOrder(std::shared_future<std::string> binary,
                                                 std::string label, int argumentBytes) {
  auto code = std::make_unique<OrderedCode>(*this, argumentBytes);
  code->binary = std::move(binary);
  code->label = std::move(label);
  return code;
}

PatientDevice::Rows::~Rows() {
  device_.inRows_ = false;
  device_.endRow();
}

void PatientDevice::endRow() noexcept try { rows_.endRow(); } catch (...) {
  failure_ = std::current_exception();
}

void PatientDevice::catchUp(std::size_t most) noexcept {
  endRow();
  try {
    for (; !held_.empty(); held_.pop_front()) {
      if (!arrived(held_.front().needs)) {
        if (held_.size() <= most) return;
        waitForCompiler([&] { held_.front().needs.wait(); });
      }
      held_.front().work();
    }
  } catch (...) {
    failure_ = std::current_exception();
    held_.clear();
  }
}

bool PatientDevice::holdsNothing() {
  if (!held_.empty()) catchUp(kMostHeld);
  if (failure_) std::rethrow_exception(failure_);
  return held_.empty();
}

bool PatientDevice::flows() {
  endRow();
  return holdsNothing();
}

Device& PatientDevice::caughtUp() {
  catchUp(0);
  flows();
  return *inner_;
}

template <class Work>
void PatientDevice::inOrder(const Work& work) {
  if (flows()) return work();
  held_.push_back({work});
}

void PatientDevice::release(void* memory, std::size_t bytes) {
  catchUp(0);
  inner_->release(memory, bytes);
}

void PatientDevice::releaseHost(void* memory, std::size_t bytes) {
  catchUp(0);
  inner_->releaseHost(memory, bytes);
}

void PatientDevice::clear(void* memory, std::size_t bytes) {
  inOrder([=, this] { inner_->clear(memory, bytes); });
}

void PatientDevice::copy(void* to, const void* from, std::size_t bytes) {
  inOrder([=, this] { inner_->copy(to, from, bytes); });
}

std::function<void()> PatientDevice::copyToHost(void* to, const void* from, std::size_t bytes) {
  if (flows()) return inner_->copyToHost(to, from, bytes);
  const auto wait = std::make_shared<std::function<void()>>();
  held_.push_back({[=, this] { *wait = inner_->copyToHost(to, from, bytes); }});
  return [this, wait] {
    if (!*wait) caughtUp();
    (*wait)();
  };
}

std::function<void()> PatientDevice::bundle(std::function<void()> launches) {
  return [this, bundled = caughtUp().bundle(std::move(launches))] {
    caughtUp();
    bundled();
  };
}

double PatientDevice::time(const std::function<void()>& issue) {
  return caughtUp().time([&] {
    issue();
    caughtUp();
  });
}

}  // namespace latjit::detail
