#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/ranks/communicator.h"

namespace latjit::detail {
namespace {

class Copies : public Exchange {
 public:
  Copies(std::vector<Message> sends, std::vector<Message> receives)
      : sends_(std::move(sends)), receives_(std::move(receives)) {}

  void start() override {}
  void wait() override {
    for (const Message& to : receives_) {
      std::copy_n(std::ranges::find(sends_, to.tag, &Message::tag)->data, to.bytes, to.data);
    }
  }

 private:
  std::vector<Message> sends_;
  std::vector<Message> receives_;
};

class LoneCommunicator : public Communicator {
 public:
  void barrier() override {}
  void broadcast(void* /*data*/, std::size_t /*bytes*/, int /*root*/) override {}
  void gather(const void* mine, std::size_t bytes, void* all) override {
    std::memcpy(all, mine, bytes);
  }
  void mergeOnAll(void* /*items*/, std::size_t /*count*/, std::size_t /*itemBytes*/,
                  Merge /*merge*/) override {}
  std::unique_ptr<Exchange> prepare(const std::vector<Message>& sends,
                                    const std::vector<Message>& receives) override {
    return std::make_unique<Copies>(sends, receives);
  }
  std::unique_ptr<SharedFile> makeFile() override { return makePosixFile(); }
  bool allArriveWithin(double /*seconds*/) override { return true; }
  void abort(int /*status*/) override {}
  void finish() override {}
};

}  // namespace

std::unique_ptr<Communicator> makeLoneCommunicator() {
  return std::make_unique<LoneCommunicator>();
}

}  // namespace latjit::detail
