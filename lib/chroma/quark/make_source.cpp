// MAKE_SOURCE and MAKE_SOURCE_STAG: point, shell, wall, noise, momentum and boundary sources.
// MAKE_SOURCE_FERM: diluted noise and grids.
#include <fmt/format.h>
#include <latjit/measure/schroedinger.h>
#include <latjit/measure/source.h>

#include <algorithm>

#include "boundary_input.h"
#include "colours.h"
#include "common_groups.h"
#include "configuration.h"
#include "measurements.h"
#include "shapes.h"

namespace latjit::detail::chroma {
namespace {

using SourceMaker = std::function<AnyField(const AnyGaugeField&)>;
using SourceReader = SourceMaker(const SourceHeader&, Job&);

FixedCoordinate readSourceSlice(const SourceHeader& header, const Job& job) {
  const int last = job.extents[header.decayDirection] - 1;
  return {header.decayDirection, header.group.child("t_source").inRange(0, last)};
}

SourceMaker fromProfile(const SourceHeader& header, const std::function<LatticeComplex()>& profile,
                        const Shape& shape = {}) {
  return [type = header.fieldType(), profile, shape](const AnyGaugeField& u) {
    return quarkSource(u.group().fundamental(type), profile(), shape.links(u), shape.quark);
  };
}

SourceMaker readPointOrShell(const SourceHeader& header, Job& job) {
  const auto profile = [site = header.site] { return pointProfile(site); };
  return fromProfile(header, profile, readSourceShape(header.group, header.fieldType(), job));
}

SourceMaker readWall(const SourceHeader& header, Job& job) {
  return fromProfile(header,
                     [slice = readSourceSlice(header, job)] { return wallProfile({slice}); });
}

SourceMaker readPartialWall(const SourceHeader& header, Job& job) {
  readSourceSlice(header, job);
  std::vector<FixedCoordinate> fixed;
  for (const XmlElement& member : listMembers(header.group.child("FixedDirs"), job.warnings)) {
    const int direction = readDirection(member.child("dir"));
    const int value = member.child("coord").inRange(0, job.extents[direction] - 1);
    for (const FixedCoordinate& earlier : fixed) {
      if (earlier.direction != direction || earlier.value == value) continue;
      member.fail(fmt::format("direction {} is already fixed at {}, so no site is left; remove one",
                              direction, earlier.value));
    }
    fixed.push_back({direction, value});
  }
  return fromProfile(header, [fixed] { return wallProfile(fixed); });
}

SourceMaker readZ2Wall(const SourceHeader& header, Job& job) {
  const FixedCoordinate slice = readSourceSlice(header, job);
  const Seed seed = readSeed(header.group.child("ran_seed"));
  return fromProfile(
      header, [=]() -> LatticeComplex { return z2NoiseProfile(seed) * wallProfile({slice}); });
}

SourceMaker readZnWall(const SourceHeader& header, Job& job) {
  std::vector<FixedCoordinate> slice;  // a time off the lattice asks for all slices
  if (header.statedTime == header.time()) slice.push_back(readSourceSlice(header, job));
  const int n = header.group.child("N").positive<int>();
  const Seed seed = readSeed(header.group.child("ran_seed"));
  const auto profile = [=]() -> LatticeComplex {
    return zNNoiseProfile(n, seed) * wallProfile(slice);
  };
  return fromProfile(header, profile, readSourceShape(header.group, header.fieldType(), job));
}

PerDirection readWaves(const XmlElement& group) {
  PerDirection waves{};
  std::ranges::copy(group.child("mom").list<int>(Nd), waves.begin());
  return waves;
}

SourceMaker readMomentumVolume(const SourceHeader& header, Job& /*job*/) {
  const PerDirection waves = readWaves(header.group);
  const XmlElement average = header.group.child("av_mom");
  if (!average.as<bool>()) {
    return fromProfile(header,
                       [waves, origin = header.site] { return planeWaveProfile(waves, origin); });
  }
  PerDirection inTime{};
  inTime[header.decayDirection] = waves[header.decayDirection];
  if (inTime != waves) {
    average.fail(
        "as in Chroma, true would drop the spatial part of <mom>; write false, or make that part "
        "0");
  }
  return fromProfile(header,
                     [inTime]() -> LatticeComplex { return real(planeWaveProfile(inTime, {})); });
}

/// A quark on one end of the lattice.
SourceMaker readBoundarySource(const SourceHeader& header, Job& job) {
  const XmlElement& group = header.group;
  if (header.staggered) group.fail("staggered quarks have no boundary sources; use MAKE_SOURCE");
  group.child("FermionBC/FermBC").choiceIndex(quarkEndsNames());
  const GaugeBoundary ends = readQuarkEnds(group.child("FermionBC"))->ends;
  if (header.decayDirection != ends.direction)
    group.child("j_decay").fail(fmt::format("the quarks have {}; write that", nameOf(ends)));
  const auto end =
      group.child("direction")
          .choice<LatticeEnd>({{"PLUS", LatticeEnd::Lower}, {"MINUS", LatticeEnd::Upper}});
  requireThreeColours(group.child("SourceType"), header.type);
  const bool wave = header.type == "SF_WAVE_SOURCE";
  const bool wall = wave || header.type == "SF_WALL_SOURCE";
  const PerDirection waves = wave ? readWaves(group) : PerDirection{};
  const XmlElement place = group.child(wall ? "t_source" : "t_srce");
  const int slice = sliceOfBoundaryLink(ends, end, Layout::lattSize().toVector());
  if (header.statedTime != slice) {
    place.fail(fmt::format("expected the time {} for this <direction>, found {}", slice,
                           header.statedTime));
  }
  const Shape shape = wall ? Shape() : readSourceShape(group, header.fieldType(), job);
  return [=, site = header.site](const AnyGaugeField& u) {
    const LatticeComplex profile = wall ? planeWaveProfile(waves, {}) : pointProfile(site);
    const LatticePropagator source = boundarySource(profile, withFrozenLinks(u, ends), ends, end);
    return shapeSource(shape.links(u), AnyField(source), shape.quark);
  };
}

/// Spin or colour indices.
std::vector<int> readMask(const XmlElement& element, int size) {
  std::vector<int> indices = element.list<int>();
  if (indices.empty() || std::ranges::min(indices) < 0 || std::ranges::max(indices) >= size) {
    element.fail(fmt::format(R"(expected one index or more from 0 to {}, found "{}")", size - 1,
                             fmt::join(indices, " ")));
  }
  return indices;
}

Dilution withSitesOf(const XmlElement& group, Dilution dilution) {
  const auto readThree = [](const XmlElement& element) {
    const std::vector<int> values = element.list<int>(Nd - 1);
    return std::array{values[0], values[1], values[2]};
  };
  dilution.cell = readThree(group.child("spatial_mask_size"));
  const XmlElement list = group.child("spatial_mask");
  dilution.sitesInCell.clear();
  for (const XmlElement& member : list.elems()) dilution.sitesInCell.push_back(readThree(member));
  blaming(list, [&] { checkDilution(dilution, groupOf(group)); });
  return dilution;
}

using FermionMaker = std::function<AnyField(const GaugeGroup&)>;

FermionMaker readDilutedNoise(const SourceHeader& header, const Job& job) {
  const XmlElement& group = header.group;
  const Dilution dilution =
      withSitesOf(group, {.slice = readSourceSlice(header, job),
                          .colours = readMask(group.child("color_mask"), groupOf(group).colours()),
                          .spins = readMask(group.child("spin_mask"), Ns)});
  const int n = group.child("N").positive<int>();
  const Seed seed = readSeed(group.child("ran_seed"));
  return [=](const GaugeGroup& colours) { return dilutedZNSource(n, seed, dilution, colours); };
}

/// The noise of Z_1, which is 1. A spin or a time of -1 stands for all.
FermionMaker readGrid(const SourceHeader& header, const Job& job) {
  const XmlElement& group = header.group;
  const int extent = job.extents[header.decayDirection];
  const int time = group.child("t_source").inRange(-1, extent - 1);
  Dilution first = withSitesOf(
      group, {.slice = {header.decayDirection, std::max(time, 0)},
              .colours = {group.child("color").inRange(0, groupOf(group).colours() - 1)}});
  if (const int spin = group.child("spin").inRange(-1, Ns - 1); spin >= 0) first.spins = {spin};
  return [first, last = time < 0 ? extent - 1 : time](const GaugeGroup& colours) {
    const Seed anySeed = 1;
    Dilution part = first;
    AnyField field = dilutedZNSource(1, anySeed, part, colours);
    while (++part.slice.value <= last) field += dilutedZNSource(1, anySeed, part, colours);
    return field;
  };
}

}  // namespace

Action readMakeSource(bool staggered, const XmlElement& input, Job& job) {
  readVersion(input.child("Param"), 6, 6);
  SourceReader* const reader = input.child("Param/Source/SourceType")
                                   .choice<SourceReader*>({
                                       {"POINT_SOURCE", readPointOrShell},
                                       {"SHELL_SOURCE", readPointOrShell},
                                       {"WALL_SOURCE", readWall},
                                       {"PARTIAL_WALL_SOURCE", readPartialWall},
                                       {"RAND_Z2_WALL_SOURCE", readZ2Wall},
                                       {"RAND_ZN_WALL_SOURCE", readZnWall},
                                       {"MOMENTUM_VOLUME_SOURCE", readMomentumVolume},
                                       {"SF_POINT_SOURCE", readBoundarySource},
                                       {"SF_SHELL_SOURCE", readBoundarySource},
                                       {"SF_WALL_SOURCE", readBoundarySource},
                                       {"SF_WAVE_SOURCE", readBoundarySource},
                                   });
  SourceHeader header = readSourceHeader(input.child("Param"), job.extents);
  header.staggered = staggered;
  if (reader != readPointOrShell) readVersion(header.group, 1, 1);
  const SourceMaker make = reader(header, job);
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const auto source = job.objects.declare(ids.child("source_id"), {gauge->record, header});

  return [=](XmlWriter& xml) {
    source->fill(make(gauge->links));
    writeProgramInfo(xml);
    writeRandomState(xml);
    writeInput(xml, header, ids);
    writeConfigInfo(xml, gauge->record);
    writeObservables(xml, gauge->observables);
    writeInGroup(xml, "Source_correlator", "source_corr", source->correlator);
    return fmt::format("{} at {}", source->id, fmt::join(header.site, " "));
  };
}

Action readFermionSource(const XmlElement& input, Job& job) {
  const auto reader =
      input.child("Param/Source/SourceType")
          .choice<FermionMaker (*)(const SourceHeader&, const Job&)>(
              {{"RAND_DILUTE_ZN_SOURCE", readDilutedNoise}, {"DILUTE_GRID_SOURCE", readGrid}});
  const SourceHeader header = readSourceHeader(input.child("Param"), job.extents);
  readVersion(header.group, 1, 1);
  const FermionMaker make = reader(header, job);
  const Shape shape = readDilutedShape(header.group, job);
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const auto source = job.objects.declareField(ids.child("source_id"), FieldKind::Fermion,
                                               ObjectRecord::of({gauge->record, header}));

  return [=](XmlWriter& xml) {
    const AnyField field = shapeSource(shape.links(gauge->links), make(groupOf(ids)), shape.quark);
    source->field.emplace(field);
    writeProgramInfo(xml);
    writeRandomState(xml);
    writeInput(xml, header, ids);
    writeConfigInfo(xml, gauge->record);
    writeObservables(xml, gauge->observables);
    writeSliceNorms(xml, "Source_correlator", "source_corr", field, header.decayDirection);
    return fmt::format("{} on slice {}", ids.get<std::string>("source_id"), header.statedTime);
  };
}

}  // namespace latjit::detail::chroma
