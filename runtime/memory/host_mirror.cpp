#include "runtime/memory/host_mirror.h"

#include <fmt/format.h>
#include <latjit/detail/site_order.h>
#include <latjit/error.h>
#include <sys/mman.h>

#include <csignal>
#include <cstring>
#include <map>
#include <mutex>

#include "runtime/graph/observer.h"
#include "runtime/lattice/lattice.h"
#include "runtime/memory/field_memory.h"
#include "runtime/process/turn.h"

namespace latjit::detail {
namespace {

using State = HostMirror::State;

/// Finds the field behind an address. It has a lock of its own, so that a fault that is none of
/// ours never waits for a turn.
class MirrorIndex {
 public:
  void add(const HostMirror& mirror, FieldTerm& field) {
    const std::scoped_lock lock(mutex_);
    byEnd_[mirror.pages + mirror.bytes] = {mirror.pages, &field};
  }
  void remove(const HostMirror& mirror) {
    const std::scoped_lock lock(mutex_);
    byEnd_.erase(mirror.pages + mirror.bytes);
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
  if (mirror.pages == nullptr) return;
  mirrorIndex().remove(mirror);
  ::munmap(std::exchange(mirror.pages, nullptr), std::exchange(mirror.bytes, 0));
}

void requireMapping(bool succeeded) {
  if (succeeded) return;
  throw Error(
      fmt::format("the host copy behind elem cannot be mapped ({}): use elem on fewer fields",
                  std::strerror(errno)));
}

/// Fills new pages and then puts them in the place of the old, so that no thread sees a part.
void download(const Ref& ref, HostMirror& mirror) {
  FieldTerm& field = asField(ref);
  requireNoCodec(field, "elem");
  const Geometry geometry = geometryOf(ref);
  const std::vector<int> numbers = siteNumbers(geometry);
  mirror.siteBytes = hostBytes(field.type);
  const int evens = evenSites(geometry);
  mirror.first = (field.held & 1) != 0 ? 0 : evens;
  mirror.last = ((field.held & 2) != 0 ? static_cast<int>(numbers.size()) : evens) - 1;

  std::vector<char> box(numbers.size() * mirror.siteBytes);
  exportSites(ref, box.data(), field.type.word, numbers.size() * field.type.words());
  auto* const pages = static_cast<char*>(
      ::mmap(nullptr, box.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  requireMapping(pages != MAP_FAILED);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    std::memcpy(pages + numbers[i] * mirror.siteBytes, &box[i * mirror.siteBytes],
                mirror.siteBytes);
  }
  requireMapping(::mprotect(pages, box.size(), PROT_READ) == 0);
  if (mirror.bytes == box.size()) {
    return requireMapping(::mremap(pages, box.size(), box.size(), MREMAP_MAYMOVE | MREMAP_FIXED,
                                   mirror.pages) != MAP_FAILED);
  }
  releaseMirrorPages(mirror);
  mirror.pages = pages;
  mirror.bytes = box.size();
  mirrorIndex().add(mirror, field);
}

HostMirror& mirrorOf(const Ref& ref, State wanted) {
  FieldTerm& field = asField(ref);
  if (HostMirror* const mirror = field.mirror; mirror != nullptr && mirror->state >= wanted) {
    return *mirror;
  }
  const Turn turn(Waiting{});
  if (field.mirror == nullptr) field.mirror = new HostMirror;
  HostMirror& mirror = *field.mirror;
  if (mirror.state == State::Stale) download(ref, mirror);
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
  requireMapping(::mprotect(pages, bytes, kAccess[static_cast<int>(next)]) == 0);
  state = next;
}

void uploadMirror(FieldTerm& field) {
  HostMirror& mirror = *field.mirror;
  if (mirror.state != State::Ahead) return;
  const std::vector<int> numbers = siteNumbers(Geometry(field.lattice));
  std::vector<char> box(mirror.bytes);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    std::memcpy(&box[i * mirror.siteBytes], mirror.pages + numbers[i] * mirror.siteBytes,
                mirror.siteBytes);
  }
  mirror.state = State::Stale;  // or importSites would come back here
  try {
    importSites(Ref(&field), box.data(), field.type.word, numbers.size() * field.type.words());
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
    return mirror.pages + number * mirror.siteBytes;
  }
  throw Error(
      fmt::format("elem({}) was asked of a field that holds the sites {} to {} on this rank",
                  number, mirror.first, mirror.last));
}

}  // namespace latjit::detail
