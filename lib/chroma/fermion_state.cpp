#include "fermion_state.h"

#include <fmt/format.h>

#include <algorithm>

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

/// `element` is a <FermState>, a <FermionBC> or a <boundary>.
void readBoundary(const XmlElement& element, FermionState& state) {
  enum class Kind { Simple, Periodic, Twisted, Stout, Hex };
  if (element.name() == "boundary") return readFactors(element, state);
  const bool isState = element.name() == "FermState";
  const Kind kind =
      isState ? element.child("Name").choice<Kind>({{"SIMPLE_FERM_STATE", Kind::Simple},
                                                    {"PERIODIC_FERM_STATE", Kind::Periodic},
                                                    {"STOUT_FERM_STATE", Kind::Stout},
                                                    {"HEX_FERM_STATE", Kind::Hex}})
              : element.child("FermBC").choice<Kind>({{"SIMPLE_FERMBC", Kind::Simple},
                                                      {"PERIODIC_FERMBC", Kind::Periodic},
                                                      {"TWISTED_FERMBC", Kind::Twisted}});
  if (kind == Kind::Periodic) return readPeriodic(element, state);
  if (kind == Kind::Stout) state.smearing = readStoutSmearing(element);
  if (kind == Kind::Hex) state.smearing = readHexSmearing(element);
  if (kind == Kind::Twisted) readTwists(element, state.boundary);
  readBoundary(isState ? oneOf(element, {"FermionBC", "boundary"}) : element.child("boundary"),
               state);
}

const std::vector<std::string_view>& boundaryNames() {
  static const std::vector<std::string_view> names{"FermState", "FermionBC", "boundary"};
  return names;
}

}  // namespace

bool FermionState::sameLinksAs(const FermionState& other) const {
  return smearing == other.smearing && boundary.factors == other.boundary.factors &&
         boundary.twistsByPi == other.boundary.twistsByPi;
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
  readBoundary(element, state);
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
