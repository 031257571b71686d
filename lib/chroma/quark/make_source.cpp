// MAKE_SOURCE: point, shell, wall, noise and momentum sources.
#include <fmt/format.h>
#include <latjit/measure/source.h>

#include "common_groups.h"
#include "configuration.h"
#include "measurements.h"
#include "shapes.h"

namespace latjit::detail::chroma {
namespace {

using SourceMaker = std::function<LatticePropagator(const GaugeField&)>;
using SourceReader = SourceMaker(const SourceHeader&, Job&);

FixedCoordinate readSourceSlice(const SourceHeader& header, const Job& job) {
  const int last = job.extents[header.decayDirection] - 1;
  return {header.decayDirection, header.group.child("t_source").inRange(0, last)};
}

SourceMaker readPointOrShell(const SourceHeader& header, Job& job) {
  return [site = header.site, shape = readSourceShape(header.group, job)](const GaugeField& u) {
    return quarkSource(pointProfile(site), shape.links(u), shape.quark);
  };
}

SourceMaker readWall(const SourceHeader& header, Job& job) {
  return [slice = readSourceSlice(header, job)](const GaugeField&) {
    return quarkSource(wallProfile({slice}));
  };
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
  return [fixed](const GaugeField&) { return quarkSource(wallProfile(fixed)); };
}

SourceMaker readZ2Wall(const SourceHeader& header, Job& job) {
  return [slice = readSourceSlice(header, job),
          seed = readSeed(header.group.child("ran_seed"))](const GaugeField&) {
    return quarkSource(z2NoiseProfile(seed) * wallProfile({slice}));
  };
}

SourceMaker readZnWall(const SourceHeader& header, Job& job) {
  std::vector<FixedCoordinate> slice;  // a time off the lattice asks for all slices
  if (header.statedTime == header.time()) slice.push_back(readSourceSlice(header, job));
  return [slice, n = header.group.child("N").positive<int>(),
          seed = readSeed(header.group.child("ran_seed")),
          shape = readSourceShape(header.group, job)](const GaugeField& u) {
    return quarkSource(zNNoiseProfile(n, seed) * wallProfile(slice), shape.links(u), shape.quark);
  };
}

SourceMaker readMomentumVolume(const SourceHeader& header, Job& job) {
  PerDirection waves{};
  std::ranges::copy(header.group.child("mom").list<int>(Nd), waves.begin());
  const XmlElement average = header.group.child("av_mom");
  if (!average.as<bool>()) {
    return [waves, origin = header.site](const GaugeField&) {
      return quarkSource(planeWaveProfile(waves, origin));
    };
  }
  PerDirection inTime{};
  inTime[header.decayDirection] = waves[header.decayDirection];
  if (inTime != waves) {
    job.warnings.add(average, "as in Chroma, true drops the spatial part of <mom>");
  }
  return [inTime](const GaugeField&) { return quarkSource(real(planeWaveProfile(inTime, {}))); };
}

}  // namespace

Action readMakeSource(const XmlElement& input, Job& job) {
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
                                   });
  const SourceHeader header = readSourceHeader(input.child("Param"), job.extents);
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

}  // namespace latjit::detail::chroma
