// The members of SiteWalk that find the sites of a related geometry.
#include "codegen/lowering/messages.h"
#include "codegen/lowering/relation.h"
#include "codegen/lowering/site_walk.h"

namespace latjit::detail {

using ir::Value;

Value SiteWalk::blockExtent(int relation, int direction) {
  return frame(relation + offsetof(Relation, block) + direction * sizeof(Divisor));
}

Value SiteWalk::ownCoordinate(const Route& route, const Offset& at, int direction) {
  if (!route.gathers) return localCoordinate(direction, at[direction]);
  return coordinate(at, direction) - frame(offsetof(Frame, origin) + direction * sizeof(int));
}

RelatedSite SiteWalk::coarserSite(const Route& route, const Offset& at) {
  RelatedSite site{route};
  for (int mu = 0; mu < order_.dimensions; ++mu) {
    const std::size_t block = route.relation + offsetof(Relation, block) + mu * sizeof(Divisor);
    site.local.push_back(divide(ownCoordinate(route, at, mu), block).quotient);
    site.parity = site.parity ^ (site.local.back() & 1);
  }
  return site;
}

SiteWalk::Words SiteWalk::overFinerSites(const Route& route, const Offset& at, Parities parities,
                                         Words sums, const AddSite& add) {
  const int relation = route.relation;
  const auto skips = [&](int mu) {
    if (parities == kBothParities) return ir::i32(0);
    return frame(relation + offsetof(Relation, skipping) + mu * sizeof(int));
  };
  sums.insert(sums.begin(), ir::i32(0));
  sums = builder_.loop(sums, 1, 1, [&](Words& state) {
    RelatedSite site{route};
    Words within;  // the block
    Value rest = state[0];
    for (int mu = 0; mu < order_.dimensions; ++mu) {
      const Division step =
          divide(rest, relation + offsetof(Relation, steps) + mu * sizeof(Divisor));
      rest = step.quotient;
      within.push_back(step.remainder << skips(mu));
      site.local.push_back(ownCoordinate(route, at, mu) * blockExtent(relation, mu) + within[mu]);
      site.parity = site.parity ^ (site.local.back() & 1);
    }
    const Value wanted = parities == kBothParities ? site.parity : ir::i32(parities - 1);
    const Value wrong = parities == kBothParities ? ir::i32(0) : site.parity ^ wanted;
    Value mended = ir::i32(0);
    for (int mu = 0; mu < order_.dimensions; ++mu) {
      const Value step = wrong & skips(mu);
      mended = mended | step;
      site.local[mu] = site.local[mu] + step;
      site.global.push_back(coordinate(at, mu) * blockExtent(relation, mu) + within[mu] + step);
    }
    // A site that does not count reads its neighbour, which a field of that parity holds.
    site.counts = mended == wrong;
    site.parity = wanted;
    const Words next = add(site, {state.begin() + 1, state.end()});
    std::ranges::copy(next, state.begin() + 1);
    state[0] = state[0] + 1;
    return state[0] < frame(relation + offsetof(Relation, trips));
  });
  return {sums.begin() + 1, sums.end()};
}

Place SiteWalk::placeOf(const RelatedSite& site, const Words& inSubLattice) {
  const int relation = site.route.relation;
  Value rank = inSubLattice[0];
  for (int mu = 1; mu < order_.dimensions; ++mu)
    rank =
        rank + inSubLattice[mu] * frame(relation + offsetof(Relation, stride) + mu * sizeof(int));
  const Value evenOdd = frame(relation + offsetof(Relation, evenOdd));
  return {site.parity & evenOdd, ir::i32(0), rank >> evenOdd};
}

SiteWalk::Words SiteWalk::load(const FieldAccess& field, const RelatedSite& site, Value block) {
  if (site.place) return loadAt(field, *site.place, ownParitySites(), block);
  const int relation = site.route.relation;
  const Value paritySites = frame(relation + offsetof(Relation, paritySites));
  if (!site.route.gathers) return loadAt(field, placeOf(site, site.local), paritySites, block);

  Words inSubLattice;
  Value lane = ir::i32(0);
  Value half = ir::i32(0);
  for (int mu = 0; mu < order_.dimensions; ++mu) {
    const Division cut =
        divide(site.local[mu], relation + offsetof(Relation, extent) + mu * sizeof(Divisor));
    const Value halved = frame(relation + offsetof(Relation, halved) + mu * sizeof(int));
    inSubLattice.push_back(cut.remainder);
    half = half | (cut.quotient & halved);
    lane = lane + (cut.quotient >> halved) *
                      frame(relation + offsetof(Relation, laneStride) + mu * sizeof(int));
  }
  const Place there = placeOf(site, inSubLattice);
  const Value halves = frame(relation + offsetof(Relation, halves));
  Value lanes = frame(relation + offsetof(Relation, halfLanes));
  Value part = there.parity;
  const int wordBytes = storedBytes(field.type.word);
  if (wordBytes == 8) {
    part = part * halves + half;
  } else {
    lane = lane + half * lanes;
    lanes = lanes * halves;
  }
  const auto wide = [](Value x) { return convert(x, ir::Type::I64); };
  const Value firstWord = wide(part * paritySites + there.position) * field.type.words() +
                          wide(block * field.type.blockWords());
  const Value bytes = (firstWord * wide(lanes) + wide(lane)) * wordBytes;
  Words words(field.type.blockWords());
  for (int i = 0; i < std::ssize(words); ++i) {
    const Value word = builder_.advance(field.base, lanes * (i * wordBytes));
    words[i] = builder_.gather(storedType(field.type.word), {word}, bytes);
  }
  return words;
}

}  // namespace latjit::detail
