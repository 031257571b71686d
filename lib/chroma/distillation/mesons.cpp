// MESON_ELEMENTALS and DISTILLED_MESONS. The first rank holds the matrices, and takes the traces.
#include <fmt/format.h>
#include <latjit/measure/spin_matrices.h>

#include <algorithm>

#include "distillation/objects.h"

namespace latjit::detail::chroma {
namespace {

using Numbers = std::vector<std::complex<double>>;

constexpr std::size_t kLongestPath = 64;
constexpr int kLongestHop = 1024;
constexpr std::size_t kMostOperators = 1024;

/// The attributes and the list of momenta, which both files have.
void startMesonFile(CheckedHdf5Writer& file, const ElementalObject& elementals) {
  file.setInteger("decay_dir", elementals.basis->timeDirection);
  file.setInteger("num_vecs", elementals.basis->count);
  file.setInteger("displacement_length", elementals.length);
  std::vector<std::int64_t> components;
  for (const Momentum& p : elementals.momenta)
    components.insert(components.end(), p.begin(), p.end());
  file.write("momenta", components, {elementals.momenta.size(), Nd - 1});
}

/// One a row, filled up with zeros.
void writePaths(CheckedHdf5Writer& file, const std::vector<HopPath>& paths) {
  std::size_t width = 1;
  for (const HopPath& path : paths) width = std::max(width, path.size());
  std::vector<std::int64_t> steps(paths.size() * width);
  for (std::size_t i = 0; i < paths.size(); ++i) std::ranges::copy(paths[i], &steps[i * width]);
  file.write("displacements", steps, {paths.size(), width});
}

void writeElementals(CheckedHdf5Writer& file, const ElementalObject& elementals) {
  startMesonFile(file, elementals);
  writePaths(file, elementals.paths);
  for (std::size_t p = 0; p < elementals.momenta.size(); ++p) {
    for (std::size_t d = 0; d < elementals.paths.size(); ++d) {
      const SliceMatrices& phi = elementals.matrices[p][d];
      const std::uint64_t slices = phi.slices, vectors = phi.rows;
      file.write(fmt::format("phi/{}/{}", p, d), phi.entries, {slices, vectors, vectors});
    }
  }
}

/// Nothing, or a single 0, stays in place.
HopPath readHopPath(const XmlElement& element, int timeDirection) {
  HopPath path = element.list<int>();
  if (path == HopPath{0}) return {};
  if (path.size() > kLongestPath)
    element.fail(fmt::format("expected at most {} steps, but found {}", kLongestPath, path.size()));
  blaming(element, [&] { checkHopPath(path, timeDirection); });
  return path;
}

std::vector<HopPath> readHopPaths(const XmlElement& param, int timeDirection) {
  const auto list = param.optionalChild("displacement_list");
  if (!list) return {{}};
  std::vector<HopPath> paths;
  for (const XmlElement& member : list->elems())
    paths.push_back(readHopPath(member, timeDirection));
  if (paths.empty()) list->fail("expected at least one <elem>; <elem>0</elem> stays in place");
  return paths;
}

struct MesonTask {
  std::shared_ptr<const PerambulatorObject> quark;
  std::shared_ptr<const PerambulatorObject> antiquark;
  std::shared_ptr<const ElementalObject> elementals;
  std::vector<std::int64_t> gammas{};
  std::vector<MesonOperator> operators{};
  int slices = 0;

  bool oneFlavour() const { return quark == antiquark; }
  bool hasEveryLoop() const { return oneFlavour() && std::ssize(quark->sourceTimes) == slices; }
};

/// By source and momentum, and then as the library has them.
struct MesonResults {
  Numbers connected;
  Numbers disconnected;
  Numbers loops;
  Numbers adjointLoops;
};

void readOperators(const XmlElement& list, MesonTask& task) {
  const std::vector<HopPath>& paths = task.elementals->paths;
  for (const XmlElement& member : list.elems()) {
    const auto given = member.optionalChild("displacement");
    const HopPath path =
        given ? readHopPath(*given, task.elementals->basis->timeDirection) : HopPath();
    const auto place = std::ranges::find(paths, path);
    if (place == paths.end()) {
      member.fail(fmt::format(
          "the elementals lack the displacement \"{}\": add it to their <displacement_list>",
          path.empty() ? "0" : fmt::to_string(fmt::join(path, " "))));
    }
    const int gamma = member.child("gamma").inRange(0, Ns * Ns - 1);
    task.gammas.push_back(gamma);
    task.operators.push_back({spinMatrix(gamma), static_cast<int>(place - paths.begin())});
  }
  if (task.operators.empty() || task.operators.size() > kMostOperators) {
    list.fail(fmt::format("expected 1 to {} operators, but found {}", kMostOperators,
                          task.operators.size()));
  }
}

MesonResults contractMesons(const MesonTask& task) {
  const auto append = [](Numbers& to, const Numbers& more) {
    to.insert(to.end(), more.begin(), more.end());
  };
  const auto& matrices = task.elementals->matrices;
  MesonResults results;
  std::vector<std::vector<QuarkLoops>> loops(matrices.size(), std::vector<QuarkLoops>(task.slices));
  for (const int t : task.quark->sourceTimes) {
    const Perambulator quark = task.quark->load(t);
    Perambulator other;
    if (!task.oneFlavour()) other = task.antiquark->load(t);
    Ranks::onFirst([&] {
      for (std::size_t p = 0; p < matrices.size(); ++p) {
        append(results.connected, connectedCorrelators(quark, task.oneFlavour() ? quark : other,
                                                       matrices[p], task.operators)
                                      .entries);
        if (!task.oneFlavour()) continue;
        loops[p][t] = quarkLoops(quark, matrices[p], task.operators);
        append(results.loops, loops[p][t].ofOperator);
        append(results.adjointLoops, loops[p][t].ofAdjoint);
      }
    });
  }
  if (!task.hasEveryLoop()) return results;
  Ranks::onFirst([&] {
    for (const int t : task.quark->sourceTimes) {
      for (const auto& atMomentum : loops)
        append(results.disconnected, disconnectedCorrelators(atMomentum, t).entries);
    }
  });
  return results;
}

/// By which an analysis can tell whether two files measure the same.
std::string descriptionOf(const MesonTask& task) {
  XmlWriter xml;
  xml.push("DistilledMesons");
  xml.write("latt_size", Layout::lattSize().toVector());
  xml.embed(task.quark->basis->linkSmearing);
  for (const auto& [name, flavour] :
       {std::pair{"Quark", task.quark}, {"Antiquark", task.antiquark}}) {
    xml.push(name);
    xml.embed(flavour->action);
    xml.pop();
  }
  xml.pop();
  return xml.snapshot();
}

void writeMesons(CheckedHdf5Writer& file, const MesonTask& task, const MesonResults& results) {
  const std::vector<int>& times = task.quark->sourceTimes;
  const std::uint64_t momenta = task.elementals->momenta.size(), count = task.operators.size();
  const Hdf5Shape matrices{times.size(), momenta, static_cast<std::uint64_t>(task.slices), count,
                           count};
  startMesonFile(file, *task.elementals);
  file.setText("description", descriptionOf(task));
  file.write("t_sources", std::vector<std::int64_t>(times.begin(), times.end()), {times.size()});
  file.write("gammas", task.gammas, {count});
  std::vector<HopPath> paths;
  paths.reserve(count);
  for (const MesonOperator& meson : task.operators)
    paths.push_back(task.elementals->paths[meson.elemental]);
  writePaths(file, paths);
  file.write("connected", results.connected, matrices);
  if (task.hasEveryLoop()) file.write("disconnected", results.disconnected, matrices);
  if (task.oneFlavour()) {
    file.write("loops", results.loops, {times.size(), momenta, count});
    file.write("adjoint_loops", results.adjointLoops, {times.size(), momenta, count});
  }
}

/// One operator with itself, as the mean over the sources, on all ranks.
Numbers meanCorrelator(const MesonTask& task, const Numbers& all, std::size_t p, std::size_t a) {
  const std::size_t sources = task.quark->sourceTimes.size(), count = task.operators.size();
  Numbers mean(task.slices);
  for (std::size_t source = 0; Ranks::primary() && source < sources; ++source) {
    const std::size_t first = (source * task.elementals->momenta.size() + p) * task.slices;
    for (std::size_t dt = 0; dt < mean.size(); ++dt) {
      mean[dt] += all[((first + dt) * count + a) * count + a] / static_cast<double>(sources);
    }
  }
  Ranks::broadcast(mean.data(), mean.size() * sizeof mean[0]);
  return mean;
}

void writeMeanCorrelators(XmlWriter& xml, const MesonTask& task, const MesonResults& results) {
  xml.push("correlators");
  for (std::size_t a = 0; a < task.operators.size(); ++a) {
    for (std::size_t p = 0; p < task.elementals->momenta.size(); ++p) {
      xml.push("elem");
      xml.write("gamma", task.gammas[a]);
      xml.write("displacement", task.elementals->paths[task.operators[a].elemental]);
      xml.write("mom", task.elementals->momenta[p]);
      xml.write("connected", meanCorrelator(task, results.connected, p, a));
      if (task.hasEveryLoop())
        xml.write("disconnected", meanCorrelator(task, results.disconnected, p, a));
      xml.pop();
    }
  }
  xml.pop();
}

/// Empty if there is no <file>.
std::string readResultFile(const XmlElement& input, Job& job) {
  const auto element = input.optionalChild("file");
  return element ? job.readOutputName(*element) : "";
}

}  // namespace

Action readMesonElementals(const XmlElement& input, Job& job) {
  const XmlElement param = input.child("Param");
  const XmlElement ids = input.child("NamedObject");
  const auto vectors = job.objects.get<BasisObject>(ids.child("colorvec_id"));
  const auto length = param.optionalChild("displacement_length");
  const auto made = job.objects.declare(
      ids.child("elemental_id"),
      ElementalObject{vectors,
                      listMomenta({param.child("mom2_max").inRange(0, kMaxMomentumSquared)}),
                      readHopPaths(param, vectors->timeDirection),
                      length ? length->inRange(1, kLongestHop) : 1},
      0);
  job.objects.reserveWork(2 * sizeof(ColorVector) * vectors->count);
  const std::string file = readResultFile(input, job);

  return [=, &job](XmlWriter& xml) {
    made->basisMark = markOf(vectors->basis);
    made->matrices.assign(made->momenta.size(), {});
    for (const HopPath& path : made->paths) {
      auto found =
          mesonElementals(vectors->basis, vectors->links, made->momenta, path, made->length);
      for (std::size_t p = 0; Ranks::primary() && p < found.size(); ++p) {
        made->matrices[p].push_back(std::move(found[p]));
      }
    }
    Ranks::onFirst([&] {
      if (file.empty()) return;
      saveDistillationResults(job.atUpdate(file), "latjit meson elementals",
                              {{"basis_mark", made->basisMark}},
                              [&](CheckedHdf5Writer& out) { writeElementals(out, *made); });
    });
    xml.embed(param);
    xml.write("momenta", made->momenta);
    return fmt::format("{} momenta, {} displacements", made->momenta.size(), made->paths.size());
  };
}

Action readDistilledMesons(const XmlElement& input, Job& job) {
  const XmlElement param = input.child("Param");
  const XmlElement ids = input.child("NamedObject");
  const XmlElement quarkId = ids.child("perambulator_id");
  const XmlElement antiquarkId = ids.optionalChild("antiquark_id").value_or(quarkId);
  MesonTask task{job.objects.get<PerambulatorObject>(quarkId),
                 job.objects.get<PerambulatorObject>(antiquarkId),
                 job.objects.get<ElementalObject>(ids.child("elemental_id"))};
  if (task.quark->basis != task.elementals->basis || task.antiquark->basis != task.quark->basis) {
    ids.fail("these were made from different eigenvectors: give them all one <colorvec_id>");
  }
  for (const int t : task.quark->sourceTimes) {
    if (std::ranges::count(task.antiquark->sourceTimes, t) != 0) continue;
    antiquarkId.fail(fmt::format("the quark has the source time {}, and this has not: add it", t));
  }
  task.slices = job.extents[task.quark->basis->timeDirection];
  readOperators(param.child("operators"), task);
  const std::string file = readResultFile(input, job);

  return [=, &job](XmlWriter& xml) {
    const MesonResults results = contractMesons(task);
    Ranks::onFirst([&] {
      if (file.empty()) return;
      saveDistillationResults(job.atUpdate(file), "latjit distilled mesons",
                              {{"basis_mark", task.elementals->basisMark},
                               {"action_mark", task.quark->origin.actionMark},
                               {"antiquark_action_mark", task.antiquark->origin.actionMark}},
                              [&](CheckedHdf5Writer& out) { writeMesons(out, task, results); });
    });
    xml.embed(param);
    xml.write("t_sources", task.quark->sourceTimes);
    writeMeanCorrelators(xml, task, results);
    return fmt::format("{} operators, {} momenta, {}", task.operators.size(),
                       task.elementals->momenta.size(),
                       task.hasEveryLoop() ? "connected and disconnected" : "connected");
  };
}

}  // namespace latjit::detail::chroma
