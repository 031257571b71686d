#include "fermion_state.h"

#include <fmt/format.h>

#include <algorithm>

#include "boundary_input.h"

namespace latjit::detail::chroma {
namespace {

void readFactors(const XmlElement& boundary, FermionState& state) {
  state.statedBoundary = state.boundary.factors = readFour(boundary, -1, {1, 1, 1, 1});
}

/// Chroma leaves the quarks periodic, yet takes the baryons' signs from any <boundary> it finds.
void readPeriodic(const XmlElement& group, FermionState& state) {
  for (const char* path : {"boundary", "FermionBC/boundary"}) {
    const auto boundary = group.optionalChild(path);
    if (!boundary) continue;
    readFactors(*boundary, state);
    if (state.statedBoundary != FermionBoundary().factors) {
      boundary->fail(
          "this contradicts the periodic group that holds it; remove it, or use SIMPLE_FERM_STATE "
          "and SIMPLE_FERMBC");
    }
  }
}

/// `element` is a <FermionBC> or a <boundary>.
void readBoundary(const XmlElement& element, FermionState& state) {
  if (element.name() == "boundary") return readFactors(element, state);
  std::vector<std::string_view> names = quarkEndsNames();
  names.insert(names.begin(), {"SIMPLE_FERMBC", "PERIODIC_FERMBC", "TWISTED_FERMBC"});
  const std::string_view name = names[element.child("FermBC").choiceIndex(names)];
  if (name == "PERIODIC_FERMBC") return readPeriodic(element, state);
  if (const auto withEnds = readQuarkEnds(element)) {
    state.boundary = *withEnds;
    return;
  }
  if (name == "TWISTED_FERMBC") readTwists(element, state.boundary);
  readFactors(element.child("boundary"), state);
}

void readState(const XmlElement& element, FermionState& state) {
  enum class Kind { Simple, Periodic, Stout, Hex };
  const auto kind = element.child("Name").choice<Kind>({{"SIMPLE_FERM_STATE", Kind::Simple},
                                                        {"PERIODIC_FERM_STATE", Kind::Periodic},
                                                        {"STOUT_FERM_STATE", Kind::Stout},
                                                        {"HEX_FERM_STATE", Kind::Hex}});
  if (kind == Kind::Periodic) return readPeriodic(element, state);
  readBoundary(oneOf(element, {"FermionBC", "boundary"}), state);
  if (kind == Kind::Stout) state.smearing = readStoutSmearing(element, state.boundary.ends);
  if (kind == Kind::Hex) state.smearing = readHexSmearing(element, state.boundary.ends);
}

const std::vector<std::string_view>& boundaryNames() {
  static const std::vector<std::string_view> names{"FermState", "FermionBC", "boundary"};
  return names;
}

}  // namespace

bool FermionState::sameLinksAs(const FermionState& other) const {
  return smearing == other.smearing && boundary == other.boundary;
}

bool hasFermionState(const XmlElement& action) {
  return std::ranges::any_of(boundaryNames(), [&](auto name) { return action.has(name); });
}

XmlElement fermionStateOf(const XmlElement& action,
                          const std::optional<XmlElement>& outerBoundary) {
  return oneOf(action, boundaryNames(), outerBoundary);
}

FermionState readFermionState(const XmlElement& element) {
  FermionState state;
  (element.name() == "FermState" ? readState : readBoundary)(element, state);
  return state;
}

void readTwists(const XmlElement& bc, FermionBoundary& boundary) {
  const std::vector<double> phases = bc.child("phases_by_pi").list<double>(Nd - 1);
  const XmlElement element = bc.child("phases_dir");
  const std::vector<int> directions = element.list<int>(phases.size());
  for (std::size_t i = 0; i < phases.size(); ++i) {
    if (directions[i] < 0 || directions[i] >= Nd) {
      element.fail(fmt::format("expected directions from 0 to 3, found {}", directions[i]));
    }
    boundary.twistsByPi[directions[i]] += phases[i];
  }
}

}  // namespace latjit::detail::chroma
