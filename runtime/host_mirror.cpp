#include "runtime/host_mirror.h"

#include <fmt/format.h>
#include <latjit/detail/site_order.h>
#include <latjit/error.h>

#include <cstring>

#include "runtime/field_memory.h"
#include "runtime/lattice.h"
#include "runtime/observer.h"

namespace latjit::detail {
namespace {

using State = HostMirror::State;

void download(const Ref& ref, HostMirror& mirror) {
  const FieldTerm& field = asField(ref);
  requireNoCodec(field, "elem");
  const Geometry geometry = geometryOf(ref);
  const std::vector<int> numbers = siteNumbers(geometry);
  mirror.siteBytes = hostBytes(field.type);
  const int evens = evenSites(geometry);
  mirror.first = (field.held & 1) != 0 ? 0 : evens;
  mirror.last = ((field.held & 2) != 0 ? static_cast<int>(numbers.size()) : evens) - 1;

  std::vector<char> box(numbers.size() * mirror.siteBytes);
  exportSites(ref, box.data(), field.type.word, numbers.size() * field.type.words());
  mirror.bytes.resize(box.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    std::memcpy(&mirror.bytes[numbers[i] * mirror.siteBytes], &box[i * mirror.siteBytes],
                mirror.siteBytes);
  }
}

HostMirror& mirrorOf(const Ref& ref, State wanted) {
  FieldTerm& field = asField(ref);
  if (HostMirror* const mirror = field.mirror; mirror != nullptr && mirror->state >= wanted) {
    return *mirror;
  }
  const std::scoped_lock lock(hostLoopMutex());
  if (field.mirror == nullptr) field.mirror = new HostMirror;
  HostMirror& mirror = *field.mirror;
  if (mirror.state == State::Stale) download(ref, mirror);
  if (mirror.state < wanted) mirror.state = wanted;
  return mirror;
}

}  // namespace

FieldTerm::~FieldTerm() { delete mirror.load(); }

std::mutex& hostLoopMutex() {
  static std::mutex mutex;
  return mutex;
}

void uploadMirror(FieldTerm& field) {
  HostMirror& mirror = *field.mirror;
  if (mirror.state != State::Ahead) return;
  const std::vector<int> numbers = siteNumbers(Geometry(field.lattice));
  std::vector<char> box(mirror.bytes.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    std::memcpy(&box[i * mirror.siteBytes], &mirror.bytes[numbers[i] * mirror.siteBytes],
                mirror.siteBytes);
  }
  mirror.state = State::Stale;  // or importSites would come back here
  try {
    importSites(Ref(&field), box.data(), field.type.word, numbers.size() * field.type.words());
  } catch (...) {
    mirror.state = State::Ahead;
    throw;
  }
  mirror.state = State::Equal;
}

void* mirroredSite(const Ref& field, int number, bool forWriting) {
  if (observer != nullptr) observer->hostUses(field);
  if (recording()) flush();  // which refuses
  HostMirror& mirror = mirrorOf(field, forWriting ? State::Ahead : State::Equal);
  if (number >= mirror.first && number <= mirror.last) {
    return &mirror.bytes[number * mirror.siteBytes];
  }
  throw Error(
      fmt::format("elem({}) was asked of a field that holds the sites {} to {} on this rank",
                  number, mirror.first, mirror.last));
}

}  // namespace latjit::detail
