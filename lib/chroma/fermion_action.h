// <FermionAction>. To add a family of actions, write a function like `wilsonActionKinds` in the
// folder actions, and name it in fermion_action.cpp.
#pragma once

#include <latjit/fermion/domain_wall.h>
#include <latjit/fermion/staggered.h>
#include <latjit/fermion/wilson.h>

#include <optional>

#include "fermion_state.h"

namespace latjit::detail::chroma {

/// What the user of an action can work with.
enum class QuarkField : std::uint8_t { Dirac, Doublet, Staggered, DomainWall };

struct ActionInput {
  /// Of Dirac fermions, on the links before the state's smearing.
  LinearSystem<LatticeFermion> systemOn(const GaugeField& u, Preconditioning form) const;

  FermionAction fermions;  // without the state's smearing
  FermionState state;
  Preconditioning preconditioning = Preconditioning::None;
  /// What other groups repeat or record. Each family sets what it has.
  WilsonParams params;
  StaggeredParams staggered;
  /// The mu of a monomial's N + i mu g5 in the symmetric form.
  double symmetricTwist = 0;
  std::optional<DomainWallParams> walls;
};

struct ActionKind {
  std::string name;
  /// Is given the input with its state and preconditioning, and adds the rest.
  std::function<void(const XmlElement& action, ActionInput& input)> read;
  Preconditioning preconditioning = Preconditioning::EvenOdd;
  QuarkField field = QuarkField::Dirac;
  bool needsState = true;  // or else it may be left out
};

std::vector<ActionKind> wilsonActionKinds();
std::vector<ActionKind> staggeredActionKinds();
std::vector<ActionKind> domainWallActionKinds();

/// From <Mass> or <Kappa>.
double readQuarkMass(const XmlElement& action);

/// Nothing unless there is an <AnisoParam> that is switched on.
std::optional<Anisotropy> readAnisotropy(const XmlElement& action);

/// Of an action for one of `fields`. `outerBoundary` is the <boundary> that old inputs keep beside
/// it.
ActionInput readFermionAction(const XmlElement& action, const PerDirection& extents,
                              const std::optional<XmlElement>& outerBoundary = {},
                              const std::vector<QuarkField>& fields = {QuarkField::Dirac});

}  // namespace latjit::detail::chroma
