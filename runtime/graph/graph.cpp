#include <latjit/detail/graph.h>
#include <latjit/error.h>

#include <cstring>
#include <optional>
#include <utility>

#include "runtime/graph/terms.h"
#include "runtime/process/turn.h"

namespace latjit::detail {
namespace {

/// The memory of dead operations, since a formula makes and frees more at once than malloc keeps at
/// hand. It has no destructor, since static formulas die later than the objects of their thread.
struct SpareTerms {
  struct Spare {
    Spare* next;
  };

  void* take() {
    if (first == nullptr) return fresh();
    ++room;
    return std::exchange(first, first->next);
  }
  void put(void* memory) {
    if (room == 0) return ::operator delete(memory);
    --room;
    first = new (memory) Spare{first};
  }
  static void* fresh();

  Spare* first = nullptr;
  int room = 0;
};

thread_local SpareTerms spareTerms;

void* SpareTerms::fresh() {
  constexpr int kMostSpares = 1 << 14;
  thread_local const struct Keeping {
    Keeping() { spareTerms.room = kMostSpares; }
    ~Keeping() {
      while (spareTerms.first != nullptr) ::operator delete(spareTerms.take());
      spareTerms.room = 0;
    }
  } keeping;
  return ::operator new(sizeof(Term));
}

/// Without recursion, since a loop may have built a very long expression.
void destroy(Term* dead) {
  while (dead != nullptr) {
    Term* next = dead->nextToFree;
    for (Term* operand : dead->in) {
      if (operand == nullptr || !operand->letGo()) continue;
      operand->nextToFree = std::exchange(next, operand);
    }
    if (dead->plain) {
      dead->~Term();
      spareTerms.put(dead);
    } else {
      // Fields, coordinates and reductions may hand memory back to the pool.
      std::optional<Turn> turn;
      if (dead->op == Op::Field || dead->op == Op::Coordinate || dead->op == Op::Zero)
        turn.emplace(Waiting{});
      delete dead;
    }
    dead = next;
  }
}

Ref operation(Op op, SiteType type, int imm, const std::array<Term*, 3>& operands) {
  auto* const term = new (spareTerms.take()) Term(op, type, imm);
  term->plain = true;
  term->in = operands;
  for (Term* operand : operands) {
    if (operand == nullptr) break;
    operand->hold();
    term->batched |= operand->batched;
    term->relates |= operand->relates;
  }
  return Ref(term);
}

}  // namespace

Ref::Ref(Term* term) noexcept : term_(term) {
  if (term_ != nullptr) term_->hold();
}

Ref& Ref::operator=(Ref other) noexcept {
  std::swap(term_, other.term_);
  return *this;
}

Ref::~Ref() {
  if (term_ != nullptr && term_->letGo()) destroy(term_);
}

Ref apply(Op op, SiteType type, int imm) noexcept { return operation(op, type, imm, {}); }

Ref apply(Op op, SiteType type, int imm, const Ref& a) noexcept {
  return operation(op, type, imm, {a.get()});
}

Ref apply(Op op, SiteType type, int imm, const Ref& a, const Ref& b) noexcept {
  return operation(op, type, imm, {a.get(), b.get()});
}

Ref apply(Op op, SiteType type, int imm, const Ref& a, const Ref& b, const Ref& c) noexcept {
  return operation(op, type, imm, {a.get(), b.get(), c.get()});
}

ValueTerm::ValueTerm(SiteType type, const void* words, int count)
    : Term(Op::Scalar, type), members(count) {
  const std::size_t bytes = static_cast<std::size_t>(count) * type.bytes();
  if (bytes > small.size()) large.resize(bytes);
  char* const to = large.empty() ? small.data() : large.data();
  if (type.word != Word::Bool) {
    std::memcpy(to, words, bytes);
    return;
  }
  for (int i = 0; i < count * type.words(); ++i) {
    const std::int32_t word = static_cast<const bool*>(words)[i] ? 1 : 0;
    std::memcpy(to + i * sizeof word, &word, sizeof word);
  }
}

Ref hostValue(SiteType type, const void* words) noexcept {
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): no node at all can be made then
  return Ref(new ValueTerm(type, words, 1));
}

Ref hostValues(SiteType type, const void* words, int members) {
  if (members < 1) throw Error("perMember was given no values: give one for each batch member");
  Ref values(new ValueTerm(type, words, members));
  values.get()->batched = true;
  return values;
}

Ref coordinate(const Geometry& geometry, int direction) {
  auto* const term = new PlacedTerm(Op::Coordinate, {Word::I32}, direction);
  term->lattice = geometry.lattice();
  return Ref(term);
}

}  // namespace latjit::detail
