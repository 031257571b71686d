// Only the host can call MPI, so on a GPU it waits for the faces, while the interior runs.
#include <fmt/format.h>

#include "runtime/memory/pool.h"
#include "runtime/transports/carrier.h"

namespace latjit::detail {
namespace {

struct Copy {
  char* to;
  const char* from;
  std::size_t bytes;
};

/// Copies that follow each other in memory become one.
void addCopy(std::vector<Copy>& copies, const Copy& next) {
  Copy* const last = copies.empty() ? nullptr : &copies.back();
  if (last != nullptr && last->to + last->bytes == next.to &&
      last->from + last->bytes == next.from) {
    last->bytes += next.bytes;
  } else {
    copies.push_back(next);
  }
}

class HostDrivenExchange : public Exchange {
 public:
  HostDrivenExchange(Device& device, std::unique_ptr<Exchange> requests,
                     std::vector<Copy> before = {}, std::vector<Copy> after = {})
      : device_(device),
        requests_(std::move(requests)),
        before_(std::move(before)),
        after_(std::move(after)) {}

  void start() override { copy(before_); }
  void wait() override {
    device_.waitForSideQueue();
    requests_->start();
    requests_->wait();
    copy(after_);
  }

 private:
  void copy(const std::vector<Copy>& copies) {
    for (const auto& [to, from, bytes] : copies) device_.copyBeside(to, from, bytes);
  }

  Device& device_;
  std::unique_ptr<Exchange> requests_;
  std::vector<Copy> before_;
  std::vector<Copy> after_;
};

class MpiCarrier : public Carrier {
 public:
  MpiCarrier(Device& device, Communicator& ranks) : device_(device), ranks_(ranks) {}

  std::unique_ptr<Exchange> prepare(const std::vector<Message>& sends,
                                    const std::vector<Message>& receives) override {
    std::unique_ptr<Exchange> requests = ranks_.prepare(sends, receives);
    if (!device_.info().gpu) return requests;
    return std::make_unique<HostDrivenExchange>(device_, std::move(requests));
  }

 private:
  Device& device_;
  Communicator& ranks_;
};

class StagingCarrier : public Carrier {
 public:
  StagingCarrier(Device& device, Communicator& ranks)
      : device_(device), ranks_(ranks), pinned_(pinnedBlock(device)) {}

  std::unique_ptr<Exchange> prepare(const std::vector<Message>& sends,
                                    const std::vector<Message>& receives) override {
    std::size_t bytes = 0;
    for (const auto* messages : {&sends, &receives}) {
      for (const Message& message : *messages) bytes += message.bytes;
    }
    char* next = pinned_.withRoomFor(bytes);
    const auto staged = [&](std::vector<Message> messages, std::vector<Copy>& copies, bool out) {
      for (Message& message : messages) {
        addCopy(copies, {out ? next : message.data, out ? message.data : next, message.bytes});
        message.data = std::exchange(next, next + message.bytes);
      }
      return messages;
    };
    std::vector<Copy> before;
    std::vector<Copy> after;
    const std::vector<Message> outgoing = staged(sends, before, true);
    const std::vector<Message> incoming = staged(receives, after, false);
    return std::make_unique<HostDrivenExchange>(device_, ranks_.prepare(outgoing, incoming), before,
                                                after);
  }

 private:
  Device& device_;
  Communicator& ranks_;
  GrowingBlock pinned_;
};

}  // namespace

GrowingBlock pinnedBlock(Device& device) {
  return GrowingBlock([&device](std::size_t bytes) {
    if (void* const block = device.allocateHost(bytes)) return static_cast<char*>(block);
    throw Error(
        fmt::format("out of host memory: messages need {}; use more nodes", formatBytes(bytes)));
  });
}

std::unique_ptr<Carrier> makeMpiCarrier(Device& device, Communicator& ranks) {
  return std::make_unique<MpiCarrier>(device, ranks);
}

std::unique_ptr<Carrier> makeStagingCarrier(Device& device, Communicator& ranks) {
  return std::make_unique<StagingCarrier>(device, ranks);
}

}  // namespace latjit::detail
