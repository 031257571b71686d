// NCCL, which is opened at run time. Its calls are queued on the GPU like launches.
#include <fmt/format.h>

#include <array>

#include "runtime/process/shared_library.h"
#include "runtime/transports/carrier.h"

namespace latjit::detail {
namespace {

/// The part of nccl.h that is used. Each function returns 0 on success.
struct Nccl {
  using Handle = void*;
  struct Id {
    std::array<char, 128> bytes;
  };
  static constexpr int kInProgress = 7;
  static constexpr int kByte = 1;
  static constexpr int kInt64 = 4;
  static constexpr int kUint64 = 5;
  static constexpr int kSum = 0;
  static constexpr int kMax = 2;
  static constexpr int kFirstWithGraphs = 20906;

  Nccl() {
    const SharedLibrary library({"libnccl.so.2"}, "install NCCL, or add it to LD_LIBRARY_PATH");
    int (*getVersion)(int*) = nullptr;
    library.bind(getVersion, "ncclGetVersion");
    int version = 0;
    getVersion(&version);
    if (version < kFirstWithGraphs)
      throw Error(fmt::format("its version is {}: install NCCL 2.9.6 or later", version));
    library.bind(errorText, "ncclGetErrorString");
    library.bind(getId, "ncclGetUniqueId");
    library.bind(join, "ncclCommInitRank");
    library.bind(getLateError, "ncclCommGetAsyncError");
    library.bind(startGroup, "ncclGroupStart");
    library.bind(endGroup, "ncclGroupEnd");
    library.bind(send, "ncclSend");
    library.bind(receive, "ncclRecv");
    library.bind(allReduce, "ncclAllReduce");
  }

  std::string explain(int status) const {
    return fmt::format("NCCL has failed ({}): NCCL_DEBUG=WARN shows why", errorText(status));
  }
  void check(int status) const {
    if (status != 0) throw Error(explain(status));
  }

  const char* (*errorText)(int) = nullptr;
  int (*getId)(Id*) = nullptr;
  int (*join)(Handle*, int, Id, int) = nullptr;
  int (*getLateError)(Handle, int*) = nullptr;
  int (*startGroup)() = nullptr;
  int (*endGroup)() = nullptr;
  int (*send)(const void*, std::size_t, int, int, Handle, Handle) = nullptr;
  int (*receive)(void*, std::size_t, int, int, Handle, Handle) = nullptr;
  int (*allReduce)(const void*, void*, std::size_t, int, int, Handle, Handle) = nullptr;
};

class NcclCarrier : public Carrier {
 public:
  NcclCarrier(Device& device, Communicator& ranks, const Nccl& nccl)
      : device_(device), nccl_(nccl) {
    Nccl::Id id{};
    onFirst(ranks, [&] { nccl_.check(nccl_.getId(&id)); });
    ranks.broadcast(&id, sizeof id, 0);
    together(ranks, [&] {
      device.onQueue(false, [&](Nccl::Handle /*stream*/) {
        nccl_.check(nccl_.join(&job_, ranks.size, id, ranks.rank));
      });
    });
  }

  std::unique_ptr<Exchange> prepare(const std::vector<Message>& sends,
                                    const std::vector<Message>& receives) override {
    return std::make_unique<Group>(*this, sends, receives);
  }

  bool queues() const override { return true; }

  void reduce(std::span<std::uint64_t> maxima, std::span<std::int64_t> sums) override {
    inGroup(false, [&](Nccl::Handle stream) {
      nccl_.check(nccl_.allReduce(maxima.data(), maxima.data(), maxima.size(), Nccl::kUint64,
                                  Nccl::kMax, job_, stream));
      nccl_.check(nccl_.allReduce(sums.data(), sums.data(), sums.size(), Nccl::kInt64, Nccl::kSum,
                                  job_, stream));
    });
  }

  std::string failure() const override {
    int status = 0;
    nccl_.getLateError(job_, &status);
    return status == 0 || status == Nccl::kInProgress ? "" : nccl_.explain(status);
  }

 private:
  class Group : public Exchange {
   public:
    Group(NcclCarrier& carrier, std::vector<Message> sends, std::vector<Message> receives)
        : carrier_(carrier), sends_(std::move(sends)), receives_(std::move(receives)) {}

    void start() override {
      const Nccl& nccl = carrier_.nccl_;
      carrier_.inGroup(true, [&](Nccl::Handle stream) {
        for (const Message& out : sends_)
          nccl.check(nccl.send(out.data, out.bytes, Nccl::kByte, out.peer, carrier_.job_, stream));
        for (const Message& in : receives_)
          nccl.check(nccl.receive(in.data, in.bytes, Nccl::kByte, in.peer, carrier_.job_, stream));
      });
    }
    void wait() override {}

   private:
    NcclCarrier& carrier_;
    std::vector<Message> sends_;
    std::vector<Message> receives_;
  };

  void inGroup(bool beside, const std::function<void(Nccl::Handle)>& calls) {
    device_.onQueue(beside, [&](Nccl::Handle stream) {
      nccl_.check(nccl_.startGroup());
      calls(stream);
      nccl_.check(nccl_.endGroup());
    });
  }

  Device& device_;
  Nccl nccl_;
  Nccl::Handle job_ = nullptr;
};

}  // namespace

std::unique_ptr<Carrier> makeNcclCarrier(Device& device, Communicator& ranks) {
  std::unique_ptr<Nccl> nccl;
  together(ranks, [&] { nccl = std::make_unique<Nccl>(); });
  return std::make_unique<NcclCarrier>(device, ranks, *nccl);
}

}  // namespace latjit::detail
