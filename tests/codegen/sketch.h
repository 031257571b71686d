// Writes programs for the code generator in the language's notation, with no runtime behind them.
#pragma once

#include <memory>
#include <vector>

#include "codegen/plan/planner.h"

namespace sketch {

using namespace latjit::detail;

inline constexpr SiteType kReal{};
inline constexpr SiteType kComplex{Word::F64, true};
inline constexpr SiteType kLink = kComplex.withColour({Rank::Matrix, 3});
inline constexpr SiteType kFermion{Word::F64, true, {Rank::Vector, 4}, {Rank::Vector, 3}};
inline constexpr SiteType kPropagator = kLink.withSpin({Rank::Matrix, 4});

struct Tree;
using Value = std::shared_ptr<const Tree>;

struct Tree {
  Op op;
  SiteType type;
  int imm;
  std::vector<Value> in;
};

Value node(Op op, SiteType type, int imm, std::vector<Value> in = {});
Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator*(const Value& a, const Value& b);
Value adj(const Value& x);
Value trace(const Value& x);
Value shift(const Value& x, int sign, int direction);
Value gamma(int n, const Value& fermion);

class Sketch {
 public:
  Value field(SiteType type) { return node(Op::Field, type, fields_++); }
  Value scalar(SiteType type) { return node(Op::Scalar, type, scalars_++); }

  void assign(const Value& target, const Value& value, Sites sites = Sites::All);
  void assignWhere(const Value& guard, const Value& target, const Value& value);
  void reduce(Action action, const Value& value, const Value& groups = {},
              Sites sites = Sites::All);
  /// Nothing reads these fields after the statements so far.
  void drop(const std::vector<Value>& fields);

  const Program& program() const { return program_; }
  Plan plan() const { return makePlan(program_); }

 private:
  void add(Statement statement, const Value& root, const Value& guard, const Value& groups);

  Program program_;
  int fields_ = 0;
  int scalars_ = 0;
  int reductions_ = 0;
};

/// The Wilson hopping term, as a user writes it.
Value hopping(Sketch& sketch, const Value& psi);

}  // namespace sketch
