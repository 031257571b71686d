// Makes a scenario from a seed. A formula grows from its result type: an operation is drawn, and
// then operand types, until the rules of typing.h give that result.
#include <algorithm>
#include <array>
#include <random>

#include "typing.h"

namespace fuzz {
namespace {

/// Tables and `fma` have tests of their own, so products stand in for them.
Op numberedOperation(int number) {
  const auto op = static_cast<Op>(number);
  constexpr std::array kTestedElsewhere{Op::Lookup, Op::Total,   Op::Fma,     Op::Lift,
                                        Op::Fold,   Op::Reshape, Op::Project, Op::Expand};
  const bool onLayers = op >= Op::LiftLayers && op <= Op::Band;
  return onLayers || std::ranges::count(kTestedElsewhere, op) != 0 ? Op::Mul : op;
}

constexpr int kTypeAttempts = 400;

int acrossOneStep(int parities) { return parities == kBothParities ? parities : parities ^ 3; }

bool isLeaf(Op op) { return op <= Op::Coordinate || op == Op::Uniform || op == Op::Gaussian; }

/// Integers and Booleans are real scalars.
bool exists(SiteType type) { return type.valid() && (isFloat(type.word) || type.realScalar()); }

class Inventor {
 public:
  explicit Inventor(std::uint64_t seed) : engine_(seed) { s_.seed = seed; }

  Scenario run() {
    chooseLattice();
    crowded_ = chance(40);
    if (chance(crowded_ ? 50 : 20)) {
      s_.batchSize = s_.volume < 100 && chance(70) ? 17 + below(4) : 1 + below(4);
    }
    s_.fused = crowded_ || chance(60);
    commonSites_ = anySites();
    const Op featured = numberedOperation(static_cast<int>(s_.seed % kOperations));
    const int count = crowded_ ? 4 + below(6) : 1 + below(4);
    const int place = below(count);
    for (int i = 0; i < count; ++i) {
      if (i == place) {
        feature(featured);
      } else if (chance(30)) {
        addReduction();
      } else {
        const SiteType type = familiarType();
        addAssignment(type, [&](int need) { return rightSide(type, need); });
      }
    }
    return std::move(s_);
  }

 private:
  int below(std::size_t count) { return static_cast<int>(engine_() % count); }
  bool chance(int percent) { return below(100) < percent; }
  template <class Choices>
  auto oneOf(const Choices& choices) {
    return choices[below(choices.size())];
  }

  void chooseLattice() {
    const std::vector<std::vector<int>> lattices{
        {2, 2, 2, 2}, {6, 4, 10, 2}, {3, 5, 3, 7}, {4, 4, 4, 8},    {4, 4, 4, 8}, {64},
        {7},          {8, 12},       {6, 5},       {4, 2, 2, 4, 6}, {3, 1, 2, 4}};
    s_.extents = oneOf(lattices);
    for (const int extent : s_.extents) s_.volume *= extent;
    evenOdd_ = std::ranges::all_of(s_.extents, [](int extent) { return extent % 2 == 0; });
    const bool slices = chance(50);
    s_.customSubsets = slices ? s_.extents.back() : 1 + below(40);
    for (int site = 0; site < s_.volume; ++site) {
      s_.customSubsetOfSite.push_back(slices ? s_.coordinates(site).back()
                                             : below(s_.customSubsets));
    }
  }

  Statement anySites() {
    using enum Partition;
    Statement sites;
    sites.partition = oneOf(std::array{Whole, Whole, Whole, Parity, Parity, Parity, SpatialParity,
                                       Custom, s_.extents.size() == 4 ? ThirtyTwoColours : Custom});
    sites.subset = below(s_.subsetCount(sites.partition));
    return sites;
  }

  /// Statements share a kernel only if they share their sites.
  Statement likelySites() { return chance(70) ? commonSites_ : anySites(); }

  static int paritiesOf(const Statement& sites) {
    return sites.partition == Partition::Parity ? 1 << sites.subset : kBothParities;
  }

  SiteType anyType() {
    using enum Rank;
    if (chance(25)) return {oneOf(std::array{Word::Bool, Word::I32, Word::F32, Word::F64})};
    const Level spin =
        chance(85)
            ? oneOf(std::array{Level{}, Level{Vector, 4}, Level{Matrix, 4}})
            : oneOf(std::array<Level, 4>{{{Vector, 2}, {Matrix, 2}, {Vector, 1}, {Matrix, 1}}});
    const Level colour = oneOf(std::array<Level, 4>{{{}, {Vector, 3}, {Matrix, 3}, {Matrix, 3}}});
    return {chance(40) ? Word::F32 : Word::F64, chance(90), spin, colour};
  }

  SiteType familiarType() {
    if (s_.variables.empty() || chance(crowded_ ? 5 : 30)) return anyType();
    return s_.variables[crowded_ ? 0 : below(s_.variables.size())].type;
  }

  SiteType typeNear(SiteType type) {
    if (crowded_ && chance(70)) return type;
    const SiteType other = anyType();
    const SiteType mixed{
        chance(75) ? type.word : other.word, chance(75) ? type.complex : other.complex,
        chance(60) ? type.spin : other.spin, chance(60) ? type.colour : other.colour};
    return exists(mixed) ? mixed : other;
  }

  /// Empty if none were found.
  std::vector<SiteType> operandTypes(Op op, SiteType result) {
    std::vector<SiteType> types(operandCount(op));
    if (op == Op::Where) return {{Word::Bool}, result, result};
    for (int attempt = 0; attempt < kTypeAttempts; ++attempt) {
      types[0] = typeNear(result);
      for (std::size_t i = 1; i < types.size(); ++i) {
        types[i] = typeNear(chance(50) ? result : types[0]);
      }
      if (op == Op::Convert ? assignable(result, types[0])
                            : resultType(op, below(kVariants), types) == result) {
        return types;
      }
    }
    return {};
  }

  Tensor anyTensor(SiteType type) {
    const auto word = [&]() -> double {
      if (!isFloat(type.word)) return type.word == Word::Bool ? below(2) : below(19) - 9;
      const double x = static_cast<double>(engine_() >> 11) * 0x1p-52 - 1;
      return type.word == Word::F32 ? static_cast<float>(x) : x;
    };
    Tensor tensor = zeroTensor(type);
    for (Number& number : tensor) number.value = {word(), type.complex ? word() : 0};
    return tensor;
  }

  int addVariable(SiteType type, int need) {
    Variable variable;
    variable.type = type;
    if (evenOdd_ && chance(40)) variable.held = need;
    variable.batch = s_.batchSize > 0 && chance(50);
    variable.copied = chance(20);
    variable.untouched = chance(5);
    variable.members.resize(variable.batch ? s_.batchSize : 1, Sites(s_.volume));
    const bool allActive = chance(60);
    for (int i = 0; Sites & member : variable.members) {
      if (allActive || chance(80)) variable.active.push_back(i);
      ++i;
      for (Tensor& site : member) site = variable.untouched ? zeroTensor(type) : anyTensor(type);
    }
    s_.variables.push_back(std::move(variable));
    return static_cast<int>(s_.variables.size()) - 1;
  }

  /// Often the statement's own target.
  Place anyPlace(SiteType type, int need) {
    std::vector<int> fitting;
    for (int id = 0; id < std::ssize(s_.variables); ++id) {
      if (s_.variables[id].type != type || (s_.variables[id].held & need) != need) continue;
      fitting.insert(fitting.end(), id == target_ ? 2 : 1, id);
    }
    const bool fresh = fitting.empty() || (fitting.size() < (crowded_ ? 4 : 8) && chance(25));
    Place place{fresh ? addVariable(type, need) : oneOf(fitting)};
    if (s_.isBatch(place) && (!mayBatch_ || chance(25))) place.member = below(s_.batchSize);
    return place;
  }

  int add(Formula formula) {
    for (const int id : formula.in) {
      const Formula& operand = s_.formulas[id];
      formula.batched |= operand.batched;
      formula.onLattice |= operand.onLattice;
      formula.parities &= operand.parities;
    }
    if (formula.op == Op::Shift) formula.parities = acrossOneStep(formula.parities);
    s_.formulas.push_back(std::move(formula));
    return static_cast<int>(s_.formulas.size()) - 1;
  }

  int field(SiteType type, int need) {
    const Place place = anyPlace(type, need);
    return add({.op = Op::Field,
                .type = type,
                .place = place,
                .batched = s_.isBatch(place),
                .onLattice = true,
                .parities = s_.variables[place.variable].held});
  }

  int leaf(SiteType type, int need) {
    if (chance(3)) return add({.op = Op::Zero, .type = type});
    if (type == SiteType{Word::I32} && chance(40)) return coordinate();
    if (chance(85)) return field(type, need);
    // Sixteen large values would not fit a kernel's arguments.
    const bool perMember = mayBatch_ && s_.batchSize > 0 && type.bytes() <= 48 && chance(60);
    Formula value{.op = Op::Scalar, .type = type, .batched = perMember};
    value.values.resize(perMember ? s_.batchSize : 1);
    for (Tensor& tensor : value.values) tensor = anyTensor(type);
    return add(value);
  }

  int coordinate() {
    return add({.op = Op::Coordinate,
                .type = {Word::I32},
                .first = below(s_.extents.size()),
                .onLattice = true});
  }

  /// A step or two, or a walk that goes right round the lattice.
  int shifted(SiteType type, int depth, int need) {
    int direction = below(s_.extents.size());
    int sign = chance(50) ? 1 : -1;
    const bool far = chance(10) && s_.extents[direction] < 20;
    const int steps = far ? s_.extents[direction] + below(3) : 1 + below(5) / 3;
    int id = grow(type, depth - 1, steps % 2 == 0 ? need : acrossOneStep(need));
    for (int step = 0; step < steps; ++step) {
      id = add({.op = Op::Shift, .type = type, .in = {id}, .first = direction, .second = sign});
      if (far) continue;
      direction = below(s_.extents.size());
      sign = chance(50) ? 1 : -1;
    }
    return id;
  }

  int unary(Op op, int id) { return add({.op = op, .type = s_.formulas[id].type, .in = {id}}); }

  int plusConstant(int id, double constant) {
    const SiteType type = s_.formulas[id].type;
    const int value = add({.op = Op::Scalar, .type = {type.word}, .values = {{{constant}}}});
    return add({.op = Op::Add, .type = type, .in = {id, value}});
  }

  /// An operand that mostly stays within the operation's domain.
  int firstOperand(Op op, SiteType type, int depth, int need) {
    if (op == Op::InverseHermitian) return plusConstant(leaf(type, need), 16);
    const int id = grow(type, depth, need);
    if (!isFloat(type.word)) return id;
    if (op == Op::Sqrt || op == Op::Log || op == Op::Log10 || op == Op::Pow) {
      return plusConstant(unary(Op::Fabs, id), 0.25);
    }
    return op == Op::Asin || op == Op::Acos ? unary(Op::Sin, id) : id;
  }

  void chooseConstants(Formula& formula, SiteType operand) {
    const Op op = formula.op;
    if (op == Op::GammaLeft || op == Op::GammaRight) formula.first = below(16);
    if (op == Op::QuarkContract) formula.first = oneOf(std::array{12, 13, 14, 23, 24, 34});
    if (op == Op::SpinHalf) formula.first = below(2);
    if (op >= Op::PeekSpin && op <= Op::PokeColour) {
      const Level level = op <= Op::PokeSpin ? operand.spin : operand.colour;
      formula.first = below(level.rows());
      formula.second = below(level.columns());
    }
  }

  int operation(Op op, SiteType type, const std::vector<SiteType>& types, int depth, int need) {
    if (op == Op::Shift) return shifted(type, depth, need);
    Formula formula{.op = op, .type = type, .in = {firstOperand(op, types[0], depth - 1, need)}};
    for (std::size_t i = 1; i < types.size(); ++i) {
      formula.in.push_back(grow(types[i], depth - 1, need));
    }
    chooseConstants(formula, types[0]);
    return add(formula);
  }

  /// A formula that can be read on the parities `need`.
  int grow(SiteType type, int depth, int need) {
    if (chance(15)) {
      std::vector<int> known;
      for (int id = 0; id < std::ssize(s_.formulas); ++id) {
        const Formula& f = s_.formulas[id];
        const bool fits = f.type == type && (f.parities & need) == need;
        if (fits && (mayBatch_ || !f.batched)) known.push_back(id);
      }
      if (!known.empty()) return oneOf(known);
    }
    if (depth <= 0 || chance(10)) return leaf(type, need);
    constexpr std::array kCommon{Op::Shift, Op::Shift, Op::Shift, Op::Mul,       Op::Mul,
                                 Op::Add,   Op::Sub,   Op::Adj,   Op::GammaLeft, Op::GammaRight};
    for (;;) {
      const Op op =
          chance(crowded_ ? 85 : 25) ? oneOf(kCommon) : numberedOperation(below(kOperations));
      if (isLeaf(op) || (op >= Op::Less && !type.realScalar())) continue;
      const std::vector<SiteType> types = operandTypes(op, type);
      if (!types.empty()) return operation(op, type, types, depth, need);
    }
  }

  /// Now and then a sum too long for one kernel.
  int rightSide(SiteType type, int need) {
    int id = grow(type, crowded_ ? below(3) : 1 + below(4), need);
    if (type.word == Word::Bool || crowded_ || s_.batchSize > 0 || !chance(6)) return id;
    for (int terms = 30 + below(30); terms > 0; --terms) {
      id = add({.op = Op::Add, .type = type, .in = {id, grow(type, 2, need)}});
    }
    return id;
  }

  /// Chooses the target, and returns the parities that are written.
  int aim(Statement& statement, SiteType type) {
    const int need = paritiesOf(statement);
    statement.target = anyPlace(type, need);
    target_ = statement.target.variable;
    mayBatch_ = s_.isBatch(statement.target);
    // A field of one parity needs no subset to say so.
    if (s_.variables[target_].held != kBothParities && chance(50)) {
      statement.partition = Partition::Whole;
      statement.subset = 0;
    }
    return need;
  }

  template <class Make>
  void addAssignment(SiteType type, Make make) {
    Statement statement = likelySites();
    mayBatch_ = true;
    statement.formula = make(aim(statement, type));
    s_.statements.push_back(statement);
  }

  void addDraw(Kind kind) {
    SiteType type = familiarType();
    while (!isFloat(type.word)) type = anyType();
    Statement statement = likelySites();
    statement.kind = kind;
    mayBatch_ = false;
    aim(statement, type);
    s_.statements.push_back(statement);
  }

  void addReduction() {
    Statement statement = likelySites();
    statement.kind = oneOf(std::array{Kind::Sum, Kind::Sum, Kind::SumEachSubset, Kind::Max});
    statement.readAtOnce = chance(20);
    SiteType type = familiarType();
    if (statement.kind == Kind::Max) type = {type.word};
    if (statement.kind == Kind::SumEachSubset && statement.partition == Partition::Whole) {
      statement.partition = Partition::Custom;
    }
    mayBatch_ = statement.kind != Kind::Max;
    const bool cancels = statement.kind == Kind::Sum && isFloat(type.word) && chance(30);
    const bool everywhere = cancels || statement.kind == Kind::SumEachSubset;
    const int need = everywhere ? kBothParities : paritiesOf(statement);
    int id = grow(type, below(4), need);
    if (!s_.formulas[id].onLattice) id = field(type, need);
    if (cancels) {
      const int neighbour = add({.op = Op::Shift, .type = type, .in = {id}, .second = 1});
      id = add({.op = Op::Sub, .type = type, .in = {id, neighbour}});
    }
    statement.formula = id;
    s_.statements.push_back(statement);
  }

  void feature(Op op) {
    if (op == Op::Uniform) return addDraw(Kind::Uniform);
    if (op == Op::Gaussian) return addDraw(Kind::Gaussian);
    if (op == Op::Coordinate) return addAssignment({Word::I32}, [&](int) { return coordinate(); });
    SiteType type = familiarType();
    if (op == Op::Zero) return addAssignment(type, [&](int) { return add({.type = type}); });
    if (isLeaf(op)) return addAssignment(type, [&](int need) { return leaf(type, need); });
    std::vector<SiteType> types;
    while ((types = operandTypes(op, type)).empty()) type = anyType();
    addAssignment(type, [&](int need) { return operation(op, type, types, 1 + below(3), need); });
  }

  std::mt19937_64 engine_;
  Scenario s_;
  bool evenOdd_ = false;
  bool crowded_ = false;  // many short statements on few fields, which get in each other's way
  Statement commonSites_;
  int target_ = kNone;
  bool mayBatch_ = false;
};

}  // namespace

Scenario invent(std::uint64_t seed) { return Inventor(seed).run(); }

}  // namespace fuzz
