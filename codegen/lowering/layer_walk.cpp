// The members of SiteWalk that deal with the layers of an extended lattice.
#include <algorithm>
#include <cstdlib>

#include "codegen/lowering/site_walk.h"

namespace latjit::detail {

using ir::Value;

std::vector<int> outerBands(const Program& kernel) {
  std::vector<bool> read(kernel.nodes.size());
  for (const Statement& statement : kernel.statements) read[statement.root] = true;
  for (const Node& node : kernel.nodes) {
    for (const int operand : node.in) {
      if (operand != kAbsent && node.op != Op::Band) read[operand] = true;
    }
  }
  std::vector<int> bands;
  for (int id = 0; id < std::ssize(read); ++id) {
    if (read[id] && sweeps(kernel.nodes, kernel.nodes[id])) bands.push_back(id);
  }
  return bands;
}

LayerTeam layerTeamOf(const Program& kernel) {
  constexpr int kSitesInLine = 8;  // of the cache
  constexpr int kMostThreads = 256;
  constexpr int kMostSharedBytes = 48 << 10;
  LayerTeam team;
  int siteBytes = 0;
  for (const int id : outerBands(kernel)) {
    const Node& band = kernel.nodes[id];
    team.layers = kernel.nodes[band.in[1]].type.colour.size;
    siteBytes += team.layers * (band.type.words() | 1) * storedBytes(band.type.word);
  }
  if (team.layers == 0) return team;
  team.sites = kSitesInLine;
  while (team.sites > 1 &&
         (team.sites * team.layers > kMostThreads || team.sites * siteBytes > kMostSharedBytes))
    team.sites /= 2;
  return team;
}

Value SiteWalk::takeLayer(Value group) {
  if (!order_.layered || needs_.layersTogether) return group;
  const Division split = divide(group, offsetof(Frame, layers));
  here_.layer = split.remainder;
  return split.quotient;
}

Value SiteWalk::layerAt(const Offset& at) const {
  const int steps = at[kLayerDirection];
  const Value last = here_.layers - 1;
  Value s = here_.layer;
  for (int step = 0; step < std::abs(steps); ++step)
    s = steps > 0 ? select(s == last, ir::i32(0), s + 1) : select(s == 0, last, s - 1);
  return s;
}

ir::Address SiteWalk::addressOf(Value pointer, Value first, Value second) {
  ir::Address address{pointer};
  for (const Value& bytes : {first, second}) {
    if (bytes.isConstant()) address.offset += bytes.bits;
    if (!bytes.isConstant()) address.pointer = builder_.advance(address.pointer, bytes);
  }
  return address;
}

RelatedSite SiteWalk::parentSite(const Offset& at) {
  const Place there = place(at);
  return {.route = {}, .place = Place{there.parity, there.half, there.position}};
}

SiteWalk::Words SiteWalk::overLayers(int argument, const Offset& at, Parities parities, Words sums,
                                     const AddSite& add) {
  RelatedSite site = parentSite(at);
  site.place->layers = frame(argument);
  if (parities != kBothParities) {
    // A site that does not count reads one of the parity that the fields hold.
    site.counts = site.place->parity == parities - 1;
    site.place->parity = ir::i32(parities - 1);
  }
  for (int mu = 0; mu < order_.dimensions; ++mu) site.global.push_back(coordinate(at, mu));
  site.global.emplace_back();
  sums.insert(sums.begin(), ir::i32(0));
  sums = builder_.loop(sums, 1, 1, [&](Words& state) {
    site.global.back() = site.place->layer = state[0];
    std::ranges::copy(add(site, {state.begin() + 1, state.end()}), state.begin() + 1);
    state[0] = state[0] + 1;
    return state[0] < site.place->layers;
  });
  return {sums.begin() + 1, sums.end()};
}

}  // namespace latjit::detail
