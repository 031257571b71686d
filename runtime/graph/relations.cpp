#include "runtime/graph/relations.h"

#include <fmt/format.h>
#include <latjit/detail/relations.h>
#include <latjit/detail/rewriting.h>
#include <latjit/error.h>

#include <algorithm>
#include <map>
#include <utility>

#include "codegen/lowering/relation.h"
#include "runtime/graph/selections.h"
#include "runtime/graph/survey.h"
#include "runtime/lattice/lattice.h"
#include "runtime/process/turn.h"

namespace latjit::detail {
namespace {

std::vector<int> blockBetween(const Lattice& fine, const Lattice& coarse) {
  bool related =
      fine.backend == coarse.backend && fine.grid == coarse.grid && !fine.parent && !coarse.parent;
  std::vector<int> block;
  for (std::size_t mu = 0; related && mu < fine.extents.size(); ++mu) {
    related = fine.extents[mu] % coarse.extents[mu] == 0;
    block.push_back(fine.extents[mu] / coarse.extents[mu]);
  }
  if (related) return block;
  throw Error(fmt::format(
      "a lift or fold was asked to join a fine lattice of {} with a coarse one of {}, whose sites "
      "are not blocks of it on the same back end and ranks: make the coarse one with coarsened, "
      "or the fine one with extended",
      fine.name(), coarse.name()));
}

Relation relationOf(const std::vector<int>& block, Parities parities, const Lattice& own,
                    const Lattice& other) {
  const SiteOrder& order = other.map.order();
  const Frame& frame = other.map.frame();
  const bool halves = order.halvedDirection != kAbsent;
  const SiteOrder half = halves ? order.half() : order;
  Relation relation;
  relation.trips = 1;
  relation.halfLanes = 1;
  bool mustSkip = parities != kBothParities;
  for (int mu = 0; mu < order.dimensions; ++mu) {
    relation.block[mu] = Divisor(block[mu]);
    relation.skipping[mu] = block[mu] % 2 == 0 && std::exchange(mustSkip, false) ? 1 : 0;
    relation.steps[mu] = Divisor(block[mu] >> relation.skipping[mu]);
    relation.trips *= relation.steps[mu].value;
    relation.extent[mu] = Divisor(frame.extent[mu]);
    relation.halved[mu] = mu == order.halvedDirection ? 1 : 0;
    relation.laneStride[mu] =
        std::exchange(relation.halfLanes, relation.halfLanes * half.lanes[mu]);
  }
  relation.stride = frame.stride;
  relation.evenOdd = order.evenOdd ? 1 : 0;
  relation.paritySites = frame.paritySites;
  relation.sameLanes = order.lanes == own.map.order().lanes ? 1 : 0;
  relation.halves = halves ? 2 : 1;
  return relation;
}

Ref relating(Op op, const Ref& value, const Geometry& from, const Geometry& to, Parities parities) {
  const Lattice& own = *to.lattice();
  const Lattice& other = *from.lattice();
  const Lattice& fine = op == Op::Lift ? own : other;
  const Lattice& coarse = op == Op::Lift ? other : own;
  RelationTerm* term = nullptr;
  if (fine.parent.get() == &coarse) {
    const int layers = fine.layers();
    term = new RelationTerm({Word::I32}, &layers, 1);
    op = op == Op::Lift ? Op::LiftLayers : Op::FoldLayers;
  } else {
    const Relation relation = relationOf(blockBetween(fine, coarse), parities, own, other);
    term = new RelationTerm(kRelationType, &relation, 1);
  }
  term->relates = true;
  term->own = to.lattice();
  term->other = from.lattice();
  return apply(op, typeOfNode(value), parities, value, Ref(term));
}

Survey surveyOf(const Ref& formula) {
  Survey survey;
  survey.start();
  survey.add(formula.get());
  survey.finish();
  return survey;
}

}  // namespace

Geometry geometryOfOperands(const Ref& formula) {
  const Turn turn;
  return Geometry(*surveyOf(formula).lattice);
}

int shiftCodeOn(const Lattice& lattice, int code) {
  const int direction = directionOfShiftCode(code);
  const bool amongLayers = lattice.parent && direction == lattice.map.order().dimensions;
  return amongLayers ? code + 2 * (kLayerDirection - direction) : code;
}

Ref withLayerShifts(const Ref& formula, const Geometry& geometry) {
  if (!geometry.lattice()->parent && !formula.get()->relates) return formula;
  std::map<std::pair<const Term*, const Lattice*>, Ref> known;
  const std::function<Ref(const Ref&, const Lattice&)> image = [&](const Ref& node,
                                                                   const Lattice& lattice) {
    const Term& term = *node.get();
    if (term.op < Op::Shift) return node;
    Ref& made = known[{&term, &lattice}];
    if (made.get() != nullptr) return made;
    const int imm = term.op == Op::Shift ? shiftCodeOn(lattice, term.imm) : term.imm;
    bool same = imm == term.imm;
    std::array<Ref, 3> in;
    for (int k = 0; k < 3 && term.in[k] != nullptr; ++k) {
      in[k] = image(Ref(term.in[k]), joinsGeometries(term.op) ? *relationIn(term).other : lattice);
      same = same && in[k].get() == term.in[k];
    }
    return made = same ? node : apply(term.op, term.type, imm, in[0], in[1], in[2]);
  };
  return image(formula, *geometry.lattice());
}

Ref lifted(const Ref& value, const Geometry& from, const Geometry& to) {
  return relating(Op::Lift, value, from, to, kBothParities);
}

Ref folded(const Ref& value, const Geometry& from, const Geometry& to, const Selection& sites) {
  const SiteType type = typeOfNode(value);
  if (type.word == Word::Bool) throw Error("fold was given Booleans: convert them to numbers");
  const Turn turn;
  const Sites range = sitesOf(sites, *from.lattice());
  const Ref term =
      range == Sites::Masked || sites.partition == Partition::Custom
          ? apply(Op::Where, type, 0, guardOf(sites, from), value, apply(Op::Zero, type, 0))
          : value;
  return relating(Op::Fold, term, from, to, paritiesOf(range));
}

Ref withStoredOperands(const Ref& formula, const StoreOperand& store) {
  return rewritten(formula, [&](const Ref& node, std::array<Ref, 3> operands) {
    if (!node.get()->relates) return node;
    const Op op = opOf(node);
    if (!joinsGeometries(op) || opOf(operands[0]) == Op::Field) return withOperands(node, operands);
    const Survey survey = surveyOf(operands[0]);
    const auto leavesSite = [](const Term* term) {
      return term->op == Op::Shift || term->op == Op::Band || term->relates;
    };
    if (!lifts(op) && std::ranges::none_of(survey.terms, leavesSite))
      return withOperands(node, operands);
    const Selection sites = selectionOf(immOf(node));
    const Ref field = newFields(typeOfNode(node), survey.batchSize,
                                Geometry(relationIn(*node.get()).other), sites);
    if (survey.batchSize != 0) setActiveMembers(field, survey.active);
    store(field, std::exchange(operands[0], field), sites);
    return withOperands(node, operands);
  });
}

}  // namespace latjit::detail
