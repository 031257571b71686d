#include <latjit/detail/field_name.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "runtime/process/turn.h"

namespace latjit::detail {
namespace {

/// The names that were moved from one that still exists. They are in the order of their moves, so
/// that all ranks copy in one order.
std::vector<const FieldName*>& heirs() {
  static auto* const names = new std::vector<const FieldName*>;
  return *names;
}

bool separating = false;

}  // namespace

FieldName::FieldName(Ref field) noexcept : field_(std::move(field)) {}

FieldName::FieldName(FieldName&& source) noexcept {
  const Turn turn(Waiting{});
  field_ = source.field_;
  older_ = &source;
  while (older_->younger_ != nullptr) older_ = older_->younger_;
  older_->younger_ = this;
  older_->shared_ = shared_ = true;
  heirs().push_back(this);
}

FieldName::~FieldName() {
  if (!shared_) return;
  const Turn turn(Waiting{});
  unlink();
}

void FieldName::unlink() const {
  const FieldName* const noLongerHeir = older_ != nullptr ? this : younger_;
  std::erase(heirs(), noLongerHeir);
  if (older_ != nullptr) older_->younger_ = younger_;
  if (younger_ != nullptr) younger_->older_ = older_;
  for (const FieldName* other : {older_, younger_}) {
    if (other != nullptr) other->shared_ = other->older_ != nullptr || other->younger_ != nullptr;
  }
  older_ = younger_ = nullptr;
  shared_ = false;
}

void FieldName::separate() const {
  const Turn turn(Waiting{});
  separating = true;  // a copy may be a statement, which would come back here
  const std::unique_ptr<bool, void (*)(bool*)> done(&separating, [](bool* flag) { *flag = false; });
  while (shared_) {
    const FieldName& heir = younger_ != nullptr ? *younger_ : *this;
    heir.field_ = copyField(heir.field_);
    heir.unlink();
  }
}

void FieldName::separateAll() {
  while (!heirs().empty() && !separating) heirs().front()->separate();
}

}  // namespace latjit::detail
