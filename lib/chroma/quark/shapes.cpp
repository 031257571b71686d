#include "shapes.h"

#include <algorithm>

#include "named_objects.h"

namespace latjit::detail::chroma {
namespace {

constexpr int kMaxHops = 16'384;
constexpr int kMaxSmearingSteps = 1'000'000;

QuarkSmearing readQuarkSmearing(const XmlElement& group) {
  using enum QuarkSmearing::Kind;
  const auto kind =
      group.child("wvf_kind")
          .choice<std::optional<QuarkSmearing::Kind>>({{"GAUGE_INV_GAUSSIAN", Gaussian},
                                                       {"GAUGE_INV_JACOBI", Jacobi},
                                                       {"MOM_GAUSSIAN", Gaussian},
                                                       {"NONE", {}}});
  if (!kind) return {};
  QuarkSmearing smearing{*kind, group.get<double>("wvf_param"),
                         group.child("wvfIntPar").inRange(0, kMaxSmearingSteps),
                         group.get<int>("no_smear_dir")};
  if (group.get<std::string>("wvf_kind") == "MOM_GAUSSIAN")
    std::ranges::copy(group.child("mom").list<double>(Nd), smearing.momentum.begin());
  return smearing;
}

/// A length of 0 needs no direction.
Displacement readHopsAlong(const XmlElement& length, const std::optional<XmlElement>& direction) {
  const int hops = readHops(length);
  return {hops, hops != 0 && direction ? readDirection(*direction) : 0};
}

/// By the number of directions.
constexpr std::array kTasteNames{"SCALAR_STAG_FLAV", "VECTOR_STAG_FLAV", "TENSOR_STAG_FLAV",
                                 "AXIAL_VECTOR_STAG_FLAV", "PSEUDO_SCALAR_STAG_FLAV"};

std::vector<int> readTaste(const XmlElement& group, std::size_t directions) {
  std::vector<int> taste{0, 1, 2, 3};
  if (directions == 0 || directions == Nd) return {taste.begin(), taste.begin() + directions};
  const int mu = readDirection(group.child("mu"));
  if (directions == 1) return {mu};
  if (directions == 2) return {mu, readDirection(group.child("nu"))};
  taste.erase(taste.begin() + mu);
  if (mu % 2 != 0) std::swap(taste[0], taste[1]);  // so that eps of mu and these three is 1
  return taste;
}

Displacement readDisplacementGroup(const XmlElement& owner) {
  const auto group = owner.optionalChild("Displacement");
  if (!group) return {};
  if (group->has("version")) readVersion(*group, 1, 1);
  const std::vector<std::string_view> derivatives = derivativeNames();
  std::vector<std::string> names{"NONE", "SIMPLE_DISPLACEMENT"};
  for (const std::string_view name : derivatives) names.push_back(std::string(name) + "-DERIV");
  const std::size_t firstTaste = names.size();
  names.insert(names.end(), kTasteNames.begin(), kTasteNames.end());
  const std::size_t index =
      group->child("DisplacementType").choiceIndex({names.begin(), names.end()});
  if (index >= firstTaste) return {.taste = readTaste(*group, index - firstTaste)};
  if (index == 0) return {};
  if (index == 1) {
    const XmlElement length = group->child("disp_length");
    return readHops(length) == 0 ? Displacement{} : readHopsAlong(length, group->child("disp_dir"));
  }
  const std::string name(derivatives[index - 2]);
  const int components = derivativeComponents(name);
  return {readHops(group->child("deriv_length")),
          components == 1 ? 0 : group->child("deriv_dir").inRange(0, components - 1), name};
}

/// Version 1 of the point and shell groups has the displacement's elements directly in it.
Displacement readDisplacementOf(const XmlElement& owner, int version) {
  if (version > 1) return readDisplacementGroup(owner);
  if (!readDisplacementGroup(owner).movesNothing()) {
    owner.child("Displacement")
        .fail("as in Chroma, this is not applied beside <version> 1; write 2, or remove it");
  }
  const auto length = owner.optionalChild("disp_length");
  return length ? readHopsAlong(*length, owner.optionalChild("disp_dir")) : Displacement{};
}

/// Links that nothing would use are not smeared.
Shape withLinks(const QuarkShape& quark, const XmlElement& group, SiteType type, Job& job) {
  const Displacement& displacement = quark.displacement;
  const XmlElement place = group.optionalChild("Displacement").value_or(group);
  blaming(place, [&] { checkDisplacement(displacement, type); });
  if (!displacement.taste.empty()) {
    job.warnings.add(place, "this taste operator has its staggered signs, which Chroma's lacks");
  }
  if (quark.smearing.steps == 0 && displacement.movesNothing()) return {quark};
  const std::int64_t work = displacement.derivative.empty() && displacement.taste.empty() ? 2 : 6;
  job.objects.reserveWork(work * type.bytes() + kGaugeBytes);
  job.objects.reserveShifts(type.bytes());
  if (!group.has("LinkSmearing")) return {quark};
  return {quark, readLinkSmearing(group.child("LinkSmearing"))};
}

Shape readPointShape(const XmlElement& group, SiteType type, Job& job) {
  const int version = readVersion(group, 1, 2);
  return withLinks({{}, readDisplacementOf(group, version)}, group, type, job);
}

/// Unless version 3 says otherwise, a sink smears first and a source last.
Shape readShellShape(const XmlElement& group, bool isSink, SiteType type, Job& job) {
  const int version = readVersion(group, 1, 3);
  const bool usualOrder =
      version < 3 || group.get<bool>(isSink ? "quark_smear_firstP" : "quark_smear_lastP");
  return withLinks({readQuarkSmearing(group.child("SmearingParam")),
                    readDisplacementOf(group, version), usualOrder == isSink},
                   group, type, job);
}

}  // namespace

int readHops(const XmlElement& length) { return length.inRange(-kMaxHops, kMaxHops); }

Shape readSourceShape(const XmlElement& group, SiteType type, Job& job) {
  const auto name = group.get<std::string>("SourceType");
  if (name == "POINT_SOURCE") return readPointShape(group, type, job);
  if (name == "SHELL_SOURCE") return readShellShape(group, false, type, job);
  if (name == "SF_POINT_SOURCE")
    return withLinks({{}, readDisplacementGroup(group)}, group, type, job);
  return withLinks({readQuarkSmearing(group.child("SmearingParam")), readDisplacementGroup(group),
                    name != "SF_SHELL_SOURCE" && !group.get<bool>("quark_smear_lastP")},
                   group, type, job);
}

Shape readDilutedShape(const XmlElement& group, Job& job) {
  if (group.has("SmearingParam"))
    group.child("SmearingParam").fail("a diluted source is not smeared by this; write <Smearing>");
  if (group.has("Smearing")) {
    return withLinks({readQuarkSmearing(group.child("Smearing")), readDisplacementGroup(group)},
                     group, siteTypeOf<LatticeFermion>, job);
  }
  if (!readDisplacementGroup(group).movesNothing()) {
    group.child("Displacement")
        .fail("as in Chroma, this needs a <Smearing>; add one, whose wvf_kind may be NONE");
  }
  return {};
}

std::function<SinkOperator(const AnyGaugeField&)> readSink(const SinkHeader& header, SiteType type,
                                                           Job& job) {
  header.group.child("SinkType").choiceIndex({"POINT_SINK", "SHELL_SINK", "WALL_SINK"});
  if (header.type == "WALL_SINK") {
    readVersion(header.group, 1, 1);
    return [direction = header.decayDirection](const AnyGaugeField&) -> SinkOperator {
      return [direction](const AnyField& s) { return wallSink(s, direction); };
    };
  }
  const Shape shape = header.type == "POINT_SINK" ? readPointShape(header.group, type, job)
                                                  : readShellShape(header.group, true, type, job);
  return [shape](const AnyGaugeField& u) -> SinkOperator {
    return [links = shape.links(u), quark = shape.quark](const AnyField& s) {
      return shapeSink(links, s, quark);
    };
  };
}

}  // namespace latjit::detail::chroma
