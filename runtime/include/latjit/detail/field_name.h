// What a C++ object holds of a field or batch. Formulas and recordings know the field, not the
// object, so a move must decide who keeps it. The two objects share it at first. If the source is
// then destroyed, as when a vector grows, the field has simply moved. If either is used while both
// exist, as in std::swap, the source keeps the field and the other takes a copy.
#pragma once

#include <latjit/detail/graph.h>

#include <atomic>

namespace latjit::detail {

class FieldName {
 public:
  explicit FieldName(Ref field) noexcept;
  FieldName(FieldName&& source) noexcept;
  FieldName& operator=(FieldName&&) = delete;
  ~FieldName();

  const Ref& get() const {
    if (shared_.load(std::memory_order_acquire)) separate();
    return field_;
  }

  /// Makes the copies now, for whatever may write a field without going through its name.
  static void separateAll();

 private:
  void separate() const;
  void unlink() const;

  mutable Ref field_;
  // The objects that share the field, in the order of their moves.
  mutable const FieldName* older_ = nullptr;
  mutable const FieldName* younger_ = nullptr;
  mutable std::atomic<bool> shared_ = false;
};

}  // namespace latjit::detail
