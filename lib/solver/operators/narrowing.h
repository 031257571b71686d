// Rewrites formulas for a storage: in its precision, and on copies of their fields.
#pragma once

#include <latjit/solver/storage.h>

#include <map>

namespace latjit::detail {

/// Links that are further than this from what a packing needs are stored whole.
inline constexpr double kMostCompressionError = 1e-5;

class Narrowing {
 public:
  /// What is learnt of links is added to `hints`.
  Narrowing(const Storage& storage, std::vector<LinkHint>& hints)
      : storage_(storage), hints_(hints) {}

  SiteType typeFor(SiteType type) const;
  Space spaceFor(Space space) const;
  /// Marks a field as a variable, and gives the one that stands for it in the rewritten formulas.
  Ref variable(const Ref& field, bool compressed);
  Ref operator()(const Ref& formula);

 private:
  Ref imageOf(const Ref& node, const std::array<Ref, 3>& operands);
  Ref constant(const Ref& field);
  Codec codecOfConstant(const Ref& field);
  LinkHint* hintFor(const Ref& field);

  Storage storage_;
  std::vector<LinkHint>& hints_;
  std::map<const Term*, Ref> images_;  // of fields
};

}  // namespace latjit::detail
