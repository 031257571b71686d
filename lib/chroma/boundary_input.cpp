#include "boundary_input.h"
#include "colours.h"

#include <fmt/format.h>

#include <algorithm>

namespace latjit::detail::chroma {
namespace {

struct EndsKind {
  std::string_view gaugeName;
  std::string_view quarkName;  // empty if quarks cannot have it
  GaugeBoundary::Kind kind = GaugeBoundary::Kind::Schroedinger;
  SchroedingerField field = SchroedingerField::Trivial;
};

constexpr std::array<EndsKind, 7> kEndsKinds{{
    {"OPEN_GAUGEBC", "OPEN_FERMBC", GaugeBoundary::Kind::Open},
    {"SCHROEDINGER_TRIVIAL_GAUGEBC", "SCHROEDINGER_TRIVIAL_FERMBC"},
    {"SCHROEDINGER_DIRICHLET_GAUGEBC", "SCHROEDINGER_DIRICHLET_FERMBC"},
    {.gaugeName = "SCHROEDINGER_NONPERT_GAUGEBC",
     .quarkName = "SCHROEDINGER_NONPERT_FERMBC",
     .field = SchroedingerField::NonPerturbative},
    {.gaugeName = "SCHROEDINGER_COUPLING_GAUGEBC",
     .quarkName = "SCHROEDINGER_COUPLING_FERMBC",
     .field = SchroedingerField::Coupling},
    {.gaugeName = "SCHROEDINGER_CHROMOMAG_GAUGEBC",
     .quarkName = "SCHROEDINGER_CHROMOMAG_FERMBC",
     .field = SchroedingerField::Chromomagnetic},
    {"SCHROEDINGER_ZERO_GAUGEBC", "", GaugeBoundary::Kind::Zero},
}};

/// The measurements that are right on a lattice with open ends.
constexpr std::array<std::string_view, 24> kMeasurementsOfOpenFields{"APPLY_FERM_STATE",
                                                                     "APPLY_GAUGE_STATE",
                                                                     "BAR3PTFN",
                                                                     "BUILDING_BLOCKS",
                                                                     "HADRON_SPECTRUM",
                                                                     "LAPLACE_EIGENVECTORS",
                                                                     "LINK_SMEAR",
                                                                     "MAKE_SOURCE",
                                                                     "MAKE_SOURCE_FERM",
                                                                     "MESON_ELEMENTALS",
                                                                     "MESON_SPECTRUM",
                                                                     "PERAMBULATORS",
                                                                     "NOISY_BUILDING_BLOCKS",
                                                                     "PLAQUETTE",
                                                                     "PROPAGATOR",
                                                                     "PROPAGATOR_FERM",
                                                                     "QIO_WRITE_ERASE_NAMED_OBJECT",
                                                                     "QIO_WRITE_NAMED_OBJECT",
                                                                     "SCHROEDINGER_FUNCTIONAL_PCAC",
                                                                     "SEQPROP_TEST",
                                                                     "SEQSOURCE",
                                                                     "SINK_SMEAR",
                                                                     "SZIN_WRITE_NAMED_OBJECT",
                                                                     "WILSON_FLOW"};

GaugeBoundary readEnds(const XmlElement& group, const EndsKind& kind, double cG,
                       const GaugeGroup& colours) {
  GaugeBoundary ends;
  if (kind.kind != GaugeBoundary::Kind::Open) {
    const auto strength = group.get<double>("SchrPhiMult");
    ends = blaming(group,
                   [&] { return schroedingerBoundary(kind.field, strength, colours.colours()); });
    ends.depth = group.child("loop_extent").inRange(1, 2);
  }
  ends.kind = kind.kind;
  if (!ends.open() || group.has("decay_dir"))
    ends.direction = readDirection(group.child("decay_dir"));
  ends.cG = cG;
  blaming(group, [&] { checkBoundary(ends, Layout::lattSize().toVector()); });
  return ends;
}

std::array<std::complex<double>, Nd> readComplexFactors(const XmlElement& list) {
  const std::vector<XmlElement> members = list.children();
  if (members.size() != Nd) {
    list.fail(fmt::format("expected 4 <elem>, each with <re> and <im>, found {}", members.size()));
  }
  std::array<std::complex<double>, Nd> factors;
  std::ranges::transform(list.elems(), factors.begin(), [](const XmlElement& member) {
    return std::complex(member.get<double>("re"), member.get<double>("im"));
  });
  return factors;
}

/// The actions and states in an element, each with the ends that it states.
std::vector<std::pair<XmlElement, GaugeBoundary>> statedEnds(const XmlElement& holder) {
  std::vector<std::pair<XmlElement, GaugeBoundary>> found;
  for (const XmlElement& user :
       holder.select("(.//FermionAction | .//GaugeAction | Param/FermState | Param/GaugeState | "
                     "Param/GaugeBC)[not(ancestor::*[starts-with(name(), 'no')])]")) {
    const std::string inUse = "[not(contains(../Name, 'PERIODIC_') or ../GaugeState)]";
    const auto gauge = user.select("descendant-or-self::GaugeBC" + inUse);
    const auto quark = user.select(".//FermionBC" + inUse);
    GaugeBoundary ends;
    if (!gauge.empty()) ends = readGaugeBC(gauge[0]).ends;
    if (!quark.empty()) ends = readQuarkEnds(quark[0]).value_or(FermionBoundary()).ends;
    found.emplace_back(user, ends);
  }
  return found;
}

}  // namespace

bool GaugeBoundaryInput::hasFactors() const { return factors != GaugeBoundaryInput().factors; }

GaugeBoundaryInput readGaugeBC(const XmlElement& group) {
  std::vector<std::string_view> names{"PERIODIC_GAUGEBC", "SIMPLE_GAUGEBC"};
  for (const EndsKind& kind : kEndsKinds) names.push_back(kind.gaugeName);
  const std::size_t index = group.child("Name").choiceIndex(names);
  if (index == 0) return {};
  if (index == 1) return {.factors = readComplexFactors(group.child("boundary"))};
  return {readEnds(group, kEndsKinds[index - 2], group.getOr("cG", 1.0), groupOf(group))};
}

std::vector<std::string_view> quarkEndsNames() {
  std::vector<std::string_view> names;
  for (const EndsKind& kind : kEndsKinds) {
    if (!kind.quarkName.empty()) names.push_back(kind.quarkName);
  }
  return names;
}

std::optional<FermionBoundary> readQuarkEnds(const XmlElement& group,
                                             const std::optional<GaugeGroup>& colours) {
  const auto name = group.get<std::string>("FermBC");
  const auto* const kind = std::ranges::find(kEndsKinds, name, &EndsKind::quarkName);
  if (name.empty() || kind == kEndsKinds.end()) return {};
  FermionBoundary boundary{.ends = readEnds(group, *kind, 1, colours.value_or(groupOf(group))),
                           .cF = group.getOr("cF", 1.0)};
  const bool open = boundary.ends.open();
  boundary.determinantAtEnds = !open && group.getOr("det_at_ends", true);
  if (open && !group.has("theta")) return boundary;
  const std::vector<double> theta = group.child("theta").list<double>(Nd - 1);
  for (int i = 0; i < Nd - 1; ++i)
    boundary.twistsByPi[i < boundary.ends.direction ? i : i + 1] = 2 * theta[i];
  return boundary;
}

GaugeBoundary commonBoundary(const std::vector<XmlElement>& actions) {
  std::optional<std::pair<XmlElement, GaugeBoundary>> first;
  for (const XmlElement& action : actions) {
    for (const auto& [user, ends] : statedEnds(action)) {
      if (!first) first.emplace(user, ends);
      if (freezeAlike(first->second, ends)) continue;
      user.fail(fmt::format("this has {}, but the action on line {} has {}; give all the same",
                            nameOf(ends), first->first.line(), nameOf(first->second)));
    }
  }
  return first ? first->second : GaugeBoundary();
}

void checkMeasurementSuits(const XmlElement& id, const GaugeBoundary& boundary) {
  if (!boundary.open()) return;
  const XmlElement measurement = id.select("ancestor::elem[parent::InlineMeasurements]").at(0);
  const auto name = measurement.get<std::string>("Name");
  const std::string field = fmt::format("\"{}\" has {}", readName(id), nameOf(boundary));
  if (std::ranges::count(kMeasurementsOfOpenFields, name) == 0) {
    id.fail(fmt::format("{}, but {} is for periodic fields; those that know the boundary are {}",
                        field, name, fmt::join(kMeasurementsOfOpenFields, ", ")));
  }
  for (const auto& [user, ends] : statedEnds(measurement)) {
    if (freezeAlike(ends, boundary)) continue;
    user.fail(fmt::format("{}, but {} would measure it with {}; use {} with that <decay_dir>",
                          field, name, nameOf(ends),
                          user.name().starts_with("Ferm") ? "OPEN_FERMBC" : "OPEN_GAUGEBC"));
  }
}

void checkSourceSlice(const XmlElement& element, const GaugeBoundary& ends, int direction,
                      int time) {
  if (ends.periodic() || direction != ends.direction) return;
  const int last = Layout::lattSize()[direction] - 1 - ends.depth;
  if (time >= ends.depth && time <= last) return;
  element.fail(fmt::format(
      "a source is on slice {}, where quarks with {} vanish; put it on a slice from {} to {}", time,
      nameOf(ends), ends.depth, last));
}

void warnOfMendedBoundaries(const XmlElement& root, Warnings& warnings) {
  const auto warnOnce = [&](const std::string& path, const std::string& message) {
    if (const auto found = root.select(path); !found.empty()) warnings.add(found[0], message);
  };
  warnOnce(
      "//FermionBC[contains(FermBC, 'SCHROEDINGER')]/theta[translate(normalize-space(), '0.+- ', "
      "'') != '']",
      "all links along k get the phase exp(2 pi i theta_k / L_k); Chroma gives it only to the "
      "frozen ones, so its results differ");
  warnOnce("//*[self::Name or self::FermBC][contains(., 'SCHROEDINGER_CHROMOMAG')]",
           "this background is diag(exp(i a), exp(-i a), 1); Chroma's is not in SU(3), so its "
           "results differ");
}

}  // namespace latjit::detail::chroma
