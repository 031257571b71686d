#include "runtime/memory/host_mirror.h"

#include <fmt/format.h>
#include <latjit/detail/site_order.h>
#include <latjit/error.h>
#include <sys/mman.h>

#include <chrono>
#include <csignal>
#include <map>
#include <mutex>

#include "runtime/graph/observer.h"
#include "runtime/lattice/lattice.h"
#include "runtime/memory/field_memory.h"
#include "runtime/memory/host_access.h"
#include "runtime/memory/settled_fields.h"
#include "runtime/process/turn.h"
#include "runtime/profile/profile.h"

namespace latjit::detail {
namespace {

using State = HostMirror::State;

/// Finds the field behind an address. It has a lock of its own, so that a fault that is none of
/// ours never waits for a turn.
class MirrorIndex {
 public:
  void add(const MirrorPages& pages, FieldTerm& field) {
    const std::scoped_lock lock(mutex_);
    byEnd_[pages.guarded + pages.bytes] = {pages.guarded, &field};
  }
  void remove(const MirrorPages& pages) {
    const std::scoped_lock lock(mutex_);
    byEnd_.erase(pages.guarded + pages.bytes);
  }
  FieldTerm* fieldAt(const void* address) {
    const std::scoped_lock lock(mutex_);
    const auto entry = byEnd_.upper_bound(address);
    const bool inside = entry != byEnd_.end() && !std::less()(address, entry->second.first);
    return inside ? entry->second.second : nullptr;
  }

 private:
  std::mutex mutex_;
  std::map<const void*, std::pair<const void*, FieldTerm*>> byEnd_;
};

MirrorIndex& mirrorIndex() {
  static auto* const index = new MirrorIndex;
  return *index;
}

void releaseMirrorPages(HostMirror& mirror) {
  if (mirror.pages.bytes == 0) return;
  mirrorIndex().remove(mirror.pages);
  giveBack(std::exchange(mirror.pages, {}));
}

/// The time leaves out the kernels that were still running.
template <class Copy>
void countedCopy(const FieldTerm& field, const Copy& copy) {
  field.lattice->device().synchronize();
  const auto start = std::chrono::steady_clock::now();
  copy();
  Statistics& totals = counters();
  ++totals.elemCopies;
  totals.elemBytes += static_cast<double>(field.mirror.load()->pages.bytes);
  totals.elemSeconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void download(const Ref& ref, HostMirror& mirror, State wanted) {
  requireNoCodec(asField(ref), "elem");
  FieldTerm& field = settledField(ref);
  const auto sites = static_cast<int>(field.lattice->localVolume);
  const int evens = evenSites(Geometry(field.lattice));
  mirror.siteBytes = hostBytes(field.type);
  mirror.first = (field.held & 1) != 0 ? 0 : evens;
  mirror.last = ((field.held & 2) != 0 ? sites : evens) - 1;
  countedCopy(field, [&] {
    if (mirror.pages.bytes != sites * mirror.siteBytes) {
      releaseMirrorPages(mirror);
      mirror.pages = takeMirrorPages(sites * mirror.siteBytes);
      mirrorIndex().add(mirror.pages, field);
    }
    exportByNumber(field, mirror.pages.open);
    mirror.become(wanted);
  });
}

HostMirror& mirrorOf(const Ref& ref, State wanted) {
  FieldTerm& field = asField(ref);
  if (HostMirror* const mirror = field.mirror; mirror != nullptr && mirror->state >= wanted) {
    return *mirror;
  }
  const Turn turn(Waiting{});
  if (field.mirror == nullptr) field.mirror = new HostMirror;
  HostMirror& mirror = *field.mirror;
  if (mirror.state == State::Stale) download(ref, mirror, wanted);
  if (mirror.state < wanted) mirror.become(wanted);
  return mirror;
}

struct sigaction earlierFaultAction{};

/// The fault comes from a plain load or store of the program, so this may do all that `elem` does.
/// A store to a stale mirror faults twice.
void onFault(int number, siginfo_t* fault, void* /*context*/) {
  const bool sent = fault->si_code <= 0;
  FieldTerm* const field = sent ? nullptr : mirrorIndex().fieldAt(fault->si_addr);
  if (field == nullptr) {  // it happens again, under the handler that was there before
    ::sigaction(number, &earlierFaultAction, nullptr);
    earlierFaultAction = {};
    if (sent) static_cast<void>(::raise(number));
    return;
  }
  const int programsErrno = errno;
  try {
    if (recording()) flush();  // which refuses
    mirrorOf(Ref(field), field->mirror.load()->state == State::Stale ? State::Equal : State::Ahead);
  } catch (const std::exception& error) {
    fmt::print(stderr, "latjit: error: a reference from elem was used, but {}\n", error.what());
    std::abort();
  }
  errno = programsErrno;
}

/// Each time, since the program or MPI may have set a handler since the last.
void catchFaults() {
  struct sigaction ours{};
  ours.sa_sigaction = onFault;
  ours.sa_flags = SA_SIGINFO | SA_NODEFER;
  struct sigaction found{};
  ::sigaction(SIGSEGV, &ours, &found);
  if (found.sa_sigaction != onFault) earlierFaultAction = found;
}

}  // namespace

FieldTerm::~FieldTerm() {
  const std::unique_ptr<HostMirror> own(mirror.load());
  if (own) releaseMirrorPages(*own);
}

void HostMirror::become(State next) {
  if (state == next) return;
  constexpr int kAccess[]{PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
  catchFaults();
  allow(pages, kAccess[static_cast<int>(next)]);
  state = next;
}

void uploadMirror(FieldTerm& field) {
  HostMirror& mirror = *field.mirror;
  if (mirror.state != State::Ahead) return;
  mirror.state = State::Stale;  // or the import would come back here
  try {
    flushedField(Ref(&field));
    countedCopy(field, [&] { importByNumber(field, mirror.pages.open); });
  } catch (...) {
    mirror.state = State::Ahead;
    throw;
  }
  mirror.become(State::Equal);
}

void openMirrorAt(const void* address, State wanted) {
  if (FieldTerm* const field = mirrorIndex().fieldAt(address)) mirrorOf(Ref(field), wanted);
}

void* mirroredSite(const Ref& field, int number, bool forWriting) {
  if (observer != nullptr) observer->hostUses(field);
  if (recording()) flush();  // which refuses
  const HostMirror& mirror = mirrorOf(field, forWriting ? State::Ahead : State::Equal);
  if (number >= mirror.first && number <= mirror.last) {
    return mirror.pages.guarded + number * mirror.siteBytes;
  }
  throw Error(
      fmt::format("elem({}) was asked of a field that holds the sites {} to {} on this rank",
                  number, mirror.first, mirror.last));
}

}  // namespace latjit::detail
