// The node behind a Ref.
#pragma once

#include <latjit/detail/graph.h>

#include <array>
#include <atomic>

namespace latjit::detail {

struct Term {
  Term(Op op, SiteType type, int imm = 0) : op(op), type(type), imm(imm) {}
  Term(const Term&) = delete;
  Term& operator=(const Term&) = delete;
  virtual ~Term() = default;

  // No other thread knows a term that is new or has one owner, which spares locked instructions.
  void hold() {
    if (owners_.load(std::memory_order_relaxed) != 0) {
      owners_.fetch_add(1, std::memory_order_relaxed);
    } else {
      owners_.store(1, std::memory_order_relaxed);
    }
  }
  /// Whether that was the last owner.
  bool letGo() { return owners_.load(std::memory_order_acquire) == 1 || owners_.fetch_sub(1) == 1; }

  int owners() const { return owners_.load(std::memory_order_acquire); }

  Op op;
  SiteType type;
  bool batched = false;
  bool relates = false;  // it holds a lift or a fold
  bool plain = false;    // and of no derived class
  int imm;
  std::array<Term*, 3> in{};  // owned
  Term* nextToFree = nullptr;

  // Marks: `index` holds in the pass `visit`, and `slot` in the block `block`.
  std::uint64_t visit = 0;
  std::uint64_t block = 0;
  int index = 0;
  int slot = 0;

 private:
  std::atomic<int> owners_ = 0;  // formulas are built without a turn
};

/// A mark that no term has yet, for one pass over a graph.
inline std::uint64_t newVisit() {
  static std::uint64_t last = 0;
  return ++last;
}

}  // namespace latjit::detail
