// The untyped run-time graph, which the typed front end builds and runs.
#pragma once

#include <latjit/codec.h>
#include <latjit/detail/op.h>
#include <latjit/detail/site_type.h>
#include <latjit/geometry.h>

#include <cstdint>
#include <vector>

namespace latjit::detail {

struct Term;

/// Shared ownership of a node: a field, a batch of fields, a host value or an operation.
class Ref {
 public:
  constexpr Ref() = default;
  explicit Ref(Term* term) noexcept;
  Ref(const Ref& other) noexcept : Ref(other.term_) {}
  Ref(Ref&& other) noexcept : term_(other.term_) { other.term_ = nullptr; }
  Ref& operator=(Ref other) noexcept;
  ~Ref();

  Term* get() const { return term_; }

 private:
  Term* term_ = nullptr;
};

/// The partitions that every geometry has, and `Custom` for a user's.
enum class Partition : std::uint8_t { Whole, Parity, SpatialParity, ThirtyTwoColours, Custom };

/// One subset of a partition, or with `index` unused, the partition itself.
struct Selection {
  Partition partition = Partition::Whole;
  int index = 0;
  int count = 1;
  Ref colours{};    // Custom: the integer field of subset numbers
  Ref guard{};      // Custom: colours == index
  int parity = -1;  // Custom: if not negative, the subset lies within this parity
};

// Promising not to throw spares every formula its clean-up code, and so compile time.
Ref apply(Op op, SiteType type, int imm) noexcept;
Ref apply(Op op, SiteType type, int imm, const Ref& a) noexcept;
Ref apply(Op op, SiteType type, int imm, const Ref& a, const Ref& b) noexcept;
Ref apply(Op op, SiteType type, int imm, const Ref& a, const Ref& b, const Ref& c) noexcept;

/// Copies the words, in which a Boolean is a C++ bool.
Ref hostValue(SiteType type, const void* words) noexcept;
/// One value for each member of a batch.
Ref hostValues(SiteType type, const void* words, int members);
Ref coordinate(const Geometry& geometry, int direction);

/// A field of zeros that takes its geometry from its first statement. `held` is all sites or one
/// parity.
Ref newField(SiteType type, const Selection& held = {});
Ref newField(SiteType type, const Geometry& geometry, const Selection& held = {});
/// A field or batch with the same sites and values. They share memory until one is written.
Ref copyField(const Ref& field);
/// `target = source` for two fields of one type. A target that holds all sites takes the source's
/// geometry.
void assignField(const Ref& target, const Ref& source);
bool hasOtherOwners(const Ref& field);
void swapFields(const Ref& a, const Ref& b);
Geometry geometryOf(const Ref& field);
/// Of a field, or of every member of a batch. Converts the values that it has.
void setCodec(const Ref& field, Codec codec);
Codec codecOf(const Ref& field);

Ref newBatch(SiteType type, int size, const Selection& held);
bool isBatch(const Ref& field);
const std::vector<Ref>& membersOf(const Ref& batch);
const std::vector<int>& activeMembers(const Ref& batch);
void setActiveMembers(const Ref& batch, std::vector<int> active);

/// `value` has the target's type. Selecting Whole means all the sites that the target holds.
void assign(const Ref& target, const Ref& value, const Selection& sites);

enum class Reduction : std::uint8_t { Sum, SumEachSubset, Max };

/// Starts a reduction of an expression, which is batched if and only if `batched`.
Ref reduce(Reduction kind, const Ref& value, const Selection& sites, bool batched);
/// Waits for it. The words are in the order member, subset, word of the site type.
const std::vector<double>& resultOf(const Ref& reduction);

/// Between these calls, which nest, statements are collected and run together.
void beginFusion();
void endFusion();

/// Of one site on the host, where a Boolean is a C++ bool.
constexpr int hostBytes(SiteType type) {
  return type.word == Word::Bool ? type.words() : type.bytes();
}

/// Host arrays have the sites in rank order, x fastest. `hostWord` may differ from the field's.
void importSites(const Ref& field, const void* words, Word hostWord, std::size_t wordCount);
void exportSites(const Ref& field, void* words, Word hostWord, std::size_t wordCount);
void readSite(const Ref& field, const std::vector<int>& site, void* words);
void writeSite(const Ref& field, const std::vector<int>& site, const void* words);
/// A site in the field's host mirror, by its number in <latjit/detail/site_order.h>.
void* mirroredSite(const Ref& field, int number, bool forWriting);

/// A field that is made once for each geometry and `make` function, and must not be changed.
Ref constantField(const Geometry& geometry, Ref (*make)(const Geometry&));

}  // namespace latjit::detail
