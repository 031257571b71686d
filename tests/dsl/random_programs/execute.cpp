#include "execute.h"

#include <latjit/dsl/fuse.h>
#include <latjit/dsl/names.h>
#include <latjit/dsl/random.h>
#include <latjit/dsl/sites.h>

namespace fuzz {
namespace {

using namespace latjit::detail;

Words wordsOf(const std::vector<Tensor>& tensors, SiteType type) {
  Words words;
  for (const Tensor& tensor : tensors) {
    for (const Number& number : tensor) {
      words.push_back(number.value.real());
      if (type.complex) words.push_back(number.value.imag());
    }
  }
  return words;
}

template <class W>
Ref hostNodeOf(const Formula& formula) {
  const Words words = wordsOf(formula.values, formula.type);
  const latjit::multi1d<W> typed = std::vector<W>(words.begin(), words.end());
  if (!formula.batched) return hostValue(formula.type, typed.slice());
  return hostValues(formula.type, typed.slice(), static_cast<int>(formula.values.size()));
}

Ref hostNode(const Formula& formula) {
  switch (formula.type.word) {
    case Word::Bool: return hostNodeOf<bool>(formula);
    case Word::I32: return hostNodeOf<int>(formula);
    case Word::F32: return hostNodeOf<float>(formula);
    default: return hostNodeOf<double>(formula);
  }
}

int codeOf(const Formula& f) {
  if (f.op == Op::Shift) return shiftCode(f.first, f.second);
  if (f.op == Op::GammaLeft || f.op == Op::GammaRight) {
    return gammaCode(f.first, f.op == Op::GammaRight);
  }
  return f.op >= Op::PeekSpin && f.op <= Op::PokeColour ? indexCode(f.first, f.second) : f.first;
}

Selection selectionOf(int parities) {
  return parities == kBothParities ? Selection{} : latjit::rb[parities - 1].selection();
}

class Execution {
 public:
  Execution(const Scenario& scenario, latjit::Geometry geometry)
      : s_(scenario), geometry_(std::move(geometry)) {
    setDefaultGeometry(geometry_);
    latjit::RNG::setrn(s_.generatorState());
    latjit::LatticeInteger numbers(geometry_);
    importField(numbers, s_.customSubsetOfSite);
    custom_.make(numbers, s_.customSubsets);
    for (const Variable& variable : s_.variables) addField(variable);
    for (const Formula& formula : s_.formulas) nodes_.push_back(nodeOf(formula));
  }

  Outcome run() {
    std::vector<Ref> reductions;
    const auto block = [&] {
      for (const Statement& statement : s_.statements) reductions.push_back(start(statement));
    };
    s_.fused ? latjit::fuse(block) : block();

    Outcome outcome;
    for (const Ref& reduction : reductions) {
      outcome.reductions.push_back(reduction.get() == nullptr ? Words() : resultOf(reduction));
    }
    for (std::size_t id = 0; id < fields_.size(); ++id) {
      outcome.variables.push_back(contents(fields_[id], s_.variables[id]));
      outcome.copies.push_back(contents(copies_[id], s_.variables[id]));
    }
    return outcome;
  }

 private:
  static std::vector<Ref> fieldsIn(const Ref& field) {
    if (field.get() == nullptr) return {};
    return isBatch(field) ? membersOf(field) : std::vector{field};
  }

  void addField(const Variable& variable) {
    const Selection held = selectionOf(variable.held);
    const Ref field = variable.batch ? newBatch(variable.type, s_.batchSize, held)
                                     : newField(variable.type, geometry_, held);
    for (int i = 0; const Ref& member : fieldsIn(field)) {
      if (variable.untouched) break;
      const Words words = wordsOf(variable.members[i++], variable.type);
      importSites(member, words.data(), Word::F64, words.size());
    }
    if (variable.batch) setActiveMembers(field, variable.active);
    fields_.push_back(field);
    copies_.push_back(variable.copied ? copyField(field) : Ref());
  }

  std::vector<Words> contents(const Ref& field, const Variable& variable) const {
    std::vector<Words> result;
    for (const Ref& member : fieldsIn(field)) {
      Words& words = result.emplace_back(s_.volume * variable.type.words());
      exportSites(member, words.data(), Word::F64, words.size());
      // What the other parity reads as depends on the layout.
      for (int site = 0; site < s_.volume; ++site) {
        if (s_.holds(variable.held, site)) continue;
        std::fill_n(&words[site * variable.type.words()], variable.type.words(), 0);
      }
    }
    return result;
  }

  const Ref& fieldAt(Place place) const {
    const Ref& field = fields_[place.variable];
    return place.member == kNone ? field : membersOf(field)[place.member];
  }

  Ref nodeOf(const Formula& f) const {
    if (f.op == Op::Field) return fieldAt(f.place);
    if (f.op == Op::Scalar) return hostNode(f);
    if (f.op == Op::Coordinate) return coordinate(geometry_, f.first);
    std::vector<Ref> in;
    in.reserve(f.in.size() + 1);
    for (const int id : f.in) in.push_back(nodes_[id]);
    int code = codeOf(f);
    if (f.op >= Op::GammaLeft && f.op <= Op::PokeSpin && s_.formulas[f.in[0]].type.looped()) {
      in.push_back(hostValue({Word::I32}, &code));
      code = 0;
    }
    switch (in.size()) {
      case 0: return apply(f.op, f.type, code);
      case 1: return apply(f.op, f.type, code, in[0]);
      case 2: return apply(f.op, f.type, code, in[0], in[1]);
      default: return apply(f.op, f.type, code, in[0], in[1], in[2]);
    }
  }

  const Selection& sitesOf(const Statement& statement) const {
    switch (statement.partition) {
      case Partition::Whole: return latjit::all.selection();
      case Partition::Parity: return latjit::rb[statement.subset].selection();
      case Partition::SpatialParity: return latjit::rb3[statement.subset].selection();
      case Partition::ThirtyTwoColours: return latjit::mcb[statement.subset].selection();
      default: return custom_[statement.subset].selection();
    }
  }

  /// Returns the reduction, if the statement is one.
  Ref start(const Statement& statement) const {
    const Selection& sites = sitesOf(statement);
    if (statement.kind == Kind::Uniform || statement.kind == Kind::Gaussian) {
      drawField(statement.kind == Kind::Uniform ? Op::Uniform : Op::Gaussian,
                s_.variables[statement.target.variable].type, fieldAt(statement.target), sites);
      return {};
    }
    const Formula& formula = s_.formulas[statement.formula];
    const Ref& value = nodes_[statement.formula];
    if (statement.kind == Kind::Assign) {
      const Ref& target = fieldAt(statement.target);
      const bool copies = formula.op == Op::Field && statement.partition == Partition::Whole;
      copies && !isBatch(target) ? assignField(target, value) : assign(target, value, sites);
      return {};
    }
    const auto kind = statement.kind == Kind::Sum   ? Reduction::Sum
                      : statement.kind == Kind::Max ? Reduction::Max
                                                    : Reduction::SumEachSubset;
    Ref reduction = reduce(kind, value, sites, formula.batched);
    if (statement.readAtOnce) resultOf(reduction);
    return reduction;
  }

  const Scenario& s_;
  latjit::Geometry geometry_;
  latjit::Set custom_;
  std::vector<Ref> fields_;
  std::vector<Ref> copies_;
  std::vector<Ref> nodes_;
};

}  // namespace

Outcome execute(const Scenario& scenario, const latjit::Geometry& geometry) {
  return Execution(scenario, geometry).run();
}

}  // namespace fuzz
