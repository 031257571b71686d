#include "shapes.h"

#include "named_objects.h"

namespace latjit::detail::chroma {
namespace {

constexpr int kMaxHops = 16'384;
constexpr int kMaxSmearingSteps = 1'000'000;

int readHops(const XmlElement& length) { return length.inRange(-kMaxHops, kMaxHops); }

QuarkSmearing readQuarkSmearing(const XmlElement& group) {
  using enum QuarkSmearing::Kind;
  const auto kind =
      group.child("wvf_kind")
          .choice<std::optional<QuarkSmearing::Kind>>(
              {{"GAUGE_INV_GAUSSIAN", Gaussian}, {"GAUGE_INV_JACOBI", Jacobi}, {"NONE", {}}});
  if (!kind) return {};
  return {*kind, group.get<double>("wvf_param"),
          group.child("wvfIntPar").inRange(0, kMaxSmearingSteps), group.get<int>("no_smear_dir")};
}

/// A length of 0 needs no direction.
Displacement readHopsAlong(const XmlElement& length, const std::optional<XmlElement>& direction) {
  const int hops = readHops(length);
  return {hops, hops != 0 && direction ? readDirection(*direction) : 0};
}

Displacement readDisplacementGroup(const XmlElement& owner) {
  const auto group = owner.optionalChild("Displacement");
  if (!group) return {};
  if (group->has("version")) readVersion(*group, 1, 1);
  const std::vector<std::string_view> derivatives = derivativeNames();
  std::vector<std::string> names{"NONE", "SIMPLE_DISPLACEMENT"};
  for (const std::string_view name : derivatives) names.push_back(std::string(name) + "-DERIV");
  const std::size_t index =
      group->child("DisplacementType").choiceIndex({names.begin(), names.end()});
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
Shape withLinks(const QuarkShape& quark, const XmlElement& group, Job& job) {
  const bool displaces = !quark.displacement.movesNothing();
  const bool acts = quark.smearing.steps > 0 || displaces;
  const int work = !quark.displacement.derivative.empty() ? 6 : 2;
  if (acts) job.objects.reserveWork(work * kPropagatorBytes + kGaugeBytes);
  if (acts && group.has("LinkSmearing")) {
    return {quark, readLinkSmearing(group.child("LinkSmearing"))};
  }
  return {quark, [](const GaugeField& u) { return u; }};
}

Shape readPointShape(const XmlElement& group, Job& job) {
  const int version = readVersion(group, 1, 2);
  return withLinks({{}, readDisplacementOf(group, version)}, group, job);
}

/// Unless version 3 says otherwise, a sink smears first and a source last.
Shape readShellShape(const XmlElement& group, bool isSink, Job& job) {
  const int version = readVersion(group, 1, 3);
  const bool usualOrder =
      version < 3 || group.get<bool>(isSink ? "quark_smear_firstP" : "quark_smear_lastP");
  return withLinks({readQuarkSmearing(group.child("SmearingParam")),
                    readDisplacementOf(group, version), usualOrder == isSink},
                   group, job);
}

}  // namespace

Shape readSourceShape(const XmlElement& group, Job& job) {
  const auto type = group.get<std::string>("SourceType");
  if (type == "POINT_SOURCE") return readPointShape(group, job);
  if (type == "SHELL_SOURCE") return readShellShape(group, false, job);
  return withLinks({readQuarkSmearing(group.child("SmearingParam")), readDisplacementGroup(group),
                    !group.get<bool>("quark_smear_lastP")},
                   group, job);
}

std::function<SinkOperator(const GaugeField&)> readSink(const SinkHeader& header, Job& job) {
  header.group.child("SinkType").choiceIndex({"POINT_SINK", "SHELL_SINK", "WALL_SINK"});
  if (header.type == "WALL_SINK") {
    readVersion(header.group, 1, 1);
    return [direction = header.decayDirection](const GaugeField&) -> SinkOperator {
      return [direction](const LatticePropagator& s) { return wallSink(s, direction); };
    };
  }
  const Shape shape = header.type == "POINT_SINK" ? readPointShape(header.group, job)
                                                  : readShellShape(header.group, true, job);
  return [shape](const GaugeField& u) -> SinkOperator {
    return [links = shape.links(u), quark = shape.quark](const LatticePropagator& s) {
      return shapeSink(links, s, quark);
    };
  };
}

}  // namespace latjit::detail::chroma
