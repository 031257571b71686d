#include "hypercubic.h"

#include <map>

namespace latjit::detail {
namespace {

/// Computes each link once.
struct DecoratedLinks {
  /// The link along mu, smeared with the staples of `across`.
  const AnyField& link(int mu, Directions across) {
    across[mu] = false;
    if (across == Directions{}) return thin[mu];
    if (const auto found = known.find({mu, across}); found != known.end()) return found->second;
    std::vector<StapleSides> sides;
    for (int nu = 0; nu < Nd; ++nu) {
      if (!across[nu]) continue;
      Directions rest = across;
      rest[nu] = false;
      sides.push_back({link(mu, rest), link(nu, rest), nu});
    }
    AnyField& made = known.emplace(std::pair{mu, across}, decorate(mu, sides)).first->second;
    imposeBoundary(made, mu, boundary);
    return made;
  }

  const AnyGaugeField& thin;
  const GaugeBoundary& boundary;
  const Decoration& decorate;
  std::map<std::pair<int, Directions>, AnyField> known{};
};

}  // namespace

AnyGaugeField hypercubicStep(const AnyGaugeField& u, const Directions& directions,
                             const GaugeBoundary& boundary, const Decoration& decorate) {
  DecoratedLinks decorated{u, boundary, decorate};
  AnyGaugeField smeared = u;
  for (int mu = 0; mu < Nd; ++mu) {
    if (directions[mu]) smeared[mu] = decorated.link(mu, directions);
  }
  return smeared;
}

}  // namespace latjit::detail
