#include "runtime/transports/inbox.h"

#include <fmt/format.h>

#include <atomic>
#include <cstddef>
#include <span>

#include "codegen/emit/emit.h"
#include "runtime/ranks/watchdog.h"

namespace latjit::detail {
namespace {

constexpr int kSides = std::tuple_size_v<Sides>;

/// What comes before the halves.
struct Doorstep {
  struct alignas(128) Flag {
    std::int64_t meetings;  // to which the neighbour on this side has come
  };

  MessageTurns turns;
  std::int64_t meetings;
  std::array<Flag, kSides> flags;
};

constexpr std::size_t kDoorstepBytes = 2048;
static_assert(sizeof(Doorstep) <= kDoorstepBytes);

struct Meeting {
  struct Partner {
    std::int64_t* told;
    std::int64_t* heard;
  };

  Doorstep* own;
  int turnChange;
  int count;
  std::array<Partner, kSides> partners;
};

void meetOnHost(const Meeting& meeting) {
  Doorstep& own = *meeting.own;
  const std::int64_t number = ++own.meetings;
  own.turns = {own.turns.send ^ meeting.turnChange, own.turns.send};
  const auto partners = std::span(meeting.partners).first(meeting.count);
  for (const auto& partner : partners)
    std::atomic_ref(*partner.told).store(number, std::memory_order_release);
  for (const auto& partner : partners) {
    const std::atomic_ref heard(*partner.heard);
    waitUntil([&] { return heard.load(std::memory_order_acquire) >= number; });
  }
}

std::vector<int> ranksOn(const Sides& sides) {
  std::vector<int> ranks(sides.begin(), sides.end());
  std::erase(ranks, kAbsent);
  return ranks;
}

}  // namespace

// As `meetOnHost`, with a thread for each partner. The driver compiles PTX itself, so messages need
// neither a compiler nor the cache.
std::string meetingKernel() {
  return fmt::format(R"(.version 6.3
.target sm_70
.address_size 64
.visible .entry {name}(.param .align 8 .b8 meeting[{bytes}]) {{
  .reg .b32 thread, count, send, next;
  .reg .b64 own, number, partner, told, heard, seen;
  .reg .pred first, idle, early;
  mov.u32 thread, %tid.x;
  ld.param.u64 own, [meeting + {own}];
  ld.param.u32 next, [meeting + {turnChange}];
  ld.param.u32 count, [meeting + {count}];
  ld.global.u64 number, [own + {meetings}];
  ld.global.u32 send, [own + {send}];
  add.u64 number, number, 1;
  xor.b32 next, next, send;
  bar.sync 0;
  setp.ge.u32 idle, thread, count;
  @idle ret;
  mov.u64 partner, meeting;
  mad.wide.u32 partner, thread, {partnerBytes}, partner;
  ld.param.u64 told, [partner + {told}];
  ld.param.u64 heard, [partner + {heard}];
  st.release.sys.global.u64 [told], number;
  setp.eq.u32 first, thread, 0;
  @first st.global.u64 [own + {meetings}], number;
  @first st.global.u32 [own + {send}], next;
  @first st.global.u32 [own + {receive}], send;
WAIT:
  ld.acquire.sys.global.u64 seen, [heard];
  setp.lt.u64 early, seen, number;
  @early bra WAIT;
}}
)",
                     fmt::arg("name", kKernelName), fmt::arg("bytes", sizeof(Meeting)),
                     fmt::arg("own", offsetof(Meeting, own)),
                     fmt::arg("turnChange", offsetof(Meeting, turnChange)),
                     fmt::arg("count", offsetof(Meeting, count)),
                     fmt::arg("partnerBytes", sizeof(Meeting::Partner)),
                     fmt::arg("told", offsetof(Meeting, partners)),
                     fmt::arg("heard", offsetof(Meeting, partners) + sizeof(std::int64_t*)),
                     fmt::arg("meetings", offsetof(Doorstep, meetings)),
                     fmt::arg("send", offsetof(MessageTurns, send)),
                     fmt::arg("receive", offsetof(MessageTurns, receive)));
}

Inbox::Inbox(Device& device, Pool& pool, Communicator& ranks, const Sides& sides,
             std::size_t halfBytes)
    : device_(device),
      sides_(sides),
      halfBytes_(halfBytes),
      block_(device, pool, ranks, kDoorstepBytes + 2 * halfBytes, ranksOn(sides)) {}

char* Inbox::own() const { return block_.own() + kDoorstepBytes; }

char* Inbox::at(int side) const {
  char* const theirs = block_.of(sides_[side]);
  return theirs != nullptr ? theirs + kDoorstepBytes : nullptr;
}

void Inbox::meet(bool last, bool beside) const {
  auto* const own = reinterpret_cast<Doorstep*>(block_.own());
  Meeting meeting{own, last ? MessageTurns::kSecondTurn : 0, 0, {}};
  for (int side = 0; side < kSides; ++side) {
    auto* const theirs = reinterpret_cast<Doorstep*>(block_.of(sides_[side]));
    if (theirs == nullptr) continue;
    meeting.partners[meeting.count++] = {&theirs->flags[side ^ 1].meetings,
                                         &own->flags[side].meetings};
  }
  if (meeting.count == 0) return;
  if (!device_.info().gpu) return meetOnHost(meeting);
  static const Code* const kernel =
      device_.load(meetingKernel(), "the meeting with neighbours").release();
  kernel->launch(&meeting, {.groups = 1, .blockSize = kWarpSites, .beside = beside});
}

}  // namespace latjit::detail
