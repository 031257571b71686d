// A set-up as its users see it.
#include <fmt/format.h>
#include <latjit/solver/multigrid.h>

#include "hierarchy.h"
#include "plan.h"

namespace latjit {

MultigridSetup::MultigridSetup(const std::vector<MultigridLevel>& levels,
                               const std::vector<AnyField>& vectors) {
  detail::checkMultigrid({levels});
  if (levels.empty() || vectors.empty() || levels[0].vectors != std::ssize(vectors)) {
    throw Error(fmt::format(
        "a multigrid set-up was given {} vectors: give it levels, the first of which has so many",
        vectors.size()));
  }
  detail::Bases bases{levels};
  for (const AnyField& vector : vectors) {
    bases.vectors.emplace_back(vectors[0].type().withWord(detail::Word::F32),
                               vectors[0].geometry()) = vector;
  }
  bases_ = std::make_shared<const detail::Bases>(std::move(bases));
}

std::vector<MultigridLevel> MultigridSetup::levels() const {
  return bases_ ? bases_->plan : std::vector<MultigridLevel>();
}

Space MultigridSetup::space() const {
  if (empty()) throw Error("a multigrid set-up is empty: first make a solver that uses it");
  if (!bases_->transfers.empty()) return bases_->transfers[0].fine();
  return {bases_->vectors[0].geometry(), all, bases_->vectors[0].type()};
}

AnyField MultigridSetup::vector(int i) const {
  AnyField result = space().vector();
  detail::checkIndex("multigrid vector", i, bases_->plan[0].vectors);
  result = bases_->fineVector(i);
  return result;
}

}  // namespace latjit
