#include <fmt/format.h>
#include <latjit/detail/rewriting.h>
#include <latjit/dsl/colour.h>
#include <latjit/dsl/functions.h>
#include <latjit/dsl/fuse.h>
#include <latjit/dsl/spin.h>
#include <latjit/qdp/site_function.h>

#include <algorithm>

namespace QDP::detail {
namespace {

using latjit::AnyExpr;
using latjit::detail::Op, latjit::detail::Ref, latjit::detail::SiteType;

SiteFunctionBuilder* openBuilder = nullptr;

AnyExpr zeroOf(SiteType type) { return AnyExpr(apply(Op::Zero, type, 0)); }

AnyExpr spinPartOf(const AnyExpr& x, int entry) {
  const auto spin = typeOfNode(x.node()).spin;
  return spin.scalar() ? x : peekSpin(x, entry / spin.columns(), entry % spin.columns());
}

AnyExpr colourPartOf(const AnyExpr& x, int entry) {
  const auto colour = typeOfNode(x.node()).colour;
  return colour.scalar() ? x : peekColor(x, entry / colour.columns(), entry % colour.columns());
}

/// The tensor whose numbers, with spin outside colour, are `numberAt(0)` and so on.
template <class NumberAt>
AnyExpr tensorOf(SiteType type, const NumberAt& numberAt) {
  const int colours = type.colour.count();
  AnyExpr whole = zeroOf(type);
  for (int s = 0; s < type.spin.count(); ++s) {
    AnyExpr part = type.colour.scalar() ? numberAt(s) : zeroOf(type.withSpin({}));
    for (int c = 0; c < colours && !type.colour.scalar(); ++c)
      pokeColor(part, numberAt(s * colours + c), c / type.colour.columns(),
                c % type.colour.columns());
    if (type.spin.scalar()) return part;
    pokeSpin(whole, part, s / type.spin.columns(), s % type.spin.columns());
  }
  return whole;
}

}  // namespace

void SiteFunction::run(const JitArguments& arguments, const latjit::Subset& sites) const {
  const auto alike = [](const Ref& a, const Ref& b) {
    return typeOfNode(a) == typeOfNode(b) && opOf(a) == opOf(b);
  };
  if (!std::ranges::equal(arguments, parameters_, alike)) {
    throw latjit::Error(fmt::format(
        "a site function was built for {} arguments, and got {} or other types; give it the same",
        parameters_.size(), arguments.size()));
  }
  std::vector<Ref> values = arguments;
  values.reserve(values.size() + steps_.size());
  const auto valueAt = [&](int number) { return number < 0 ? Ref() : values[number]; };
  for (const auto& [model, operands] : steps_) {
    values.push_back(
        withOperands(model, {valueAt(operands[0]), valueAt(operands[1]), valueAt(operands[2])}));
  }
  if (results_.size() == 1) {
    const auto [target, value] = *results_.begin();
    return assign(arguments[target], values[value], sites.selection());
  }
  latjit::fuse([&] {
    std::map<int, Ref> copies;
    for (const auto& [target, value] : results_) {
      copies[target] = newField(typeOfNode(values[value]), geometryOf(arguments[target]));
      assign(copies[target], values[value], sites.selection());
    }
    for (const auto& [target, copy] : copies) assign(arguments[target], copy, sites.selection());
  });
}

JitSwitch::JitSwitch(AnyExpr value, JitBlock* otherwise)
    : value_(std::move(value)),
      reached_(SiteFunctionBuilder::current().reached()),
      otherwise_(otherwise),
      otherwiseBranch_(otherwise->branches.size()) {
  SiteFunctionBuilder::branch(reached_, *otherwise);
}

void JitSwitch::addCase(const AnyExpr* constant, JitBlock* block) {
  SiteFunctionBuilder::branch(reached_ && value_ == *constant, *block);
  AnyExpr& otherwise = otherwise_->branches[otherwiseBranch_];
  otherwise = otherwise && value_ != *constant;
}

SiteFunctionBuilder::SiteFunctionBuilder() {
  if (openBuilder != nullptr)
    throw latjit::Error("a JitMainLoop was made while another exists; end that one first");
  openBuilder = this;
}

SiteFunctionBuilder::~SiteFunctionBuilder() { openBuilder = nullptr; }

SiteFunctionBuilder& SiteFunctionBuilder::current() {
  if (openBuilder != nullptr) return *openBuilder;
  throw latjit::Error("code for a site was built outside a function; make a JitMainLoop first");
}

int SiteFunctionBuilder::addParameter(SiteType type, bool isField) {
  const std::vector<double> zeros(type.words());
  parameters_.push_back(isField ? newField(type) : hostValue(type, zeros.data()));
  return static_cast<int>(parameters_.size()) - 1;
}

AnyExpr SiteFunctionBuilder::parameter(int number) const { return AnyExpr(parameters_.at(number)); }

AnyExpr SiteFunctionBuilder::load(JitEntry entry) const {
  if (const auto stores = stored_.find(entry.parameter); stores != stored_.end()) {
    if (stores->second.contains(entry.number)) return stores->second.at(entry.number);
  }
  const AnyExpr whole = parameter(entry.parameter);
  const int colours = typeOfNode(whole.node()).colour.count();
  return colourPartOf(spinPartOf(whole, entry.number / colours), entry.number % colours);
}

AnyExpr SiteFunctionBuilder::store(JitEntry entry, const AnyExpr& value) {
  if (opOf(parameters_.at(entry.parameter)) == Op::Scalar)
    throw latjit::Error("a site function stores into a host value; give it a field for that");
  const AnyExpr held = condition_ ? where(*condition_, value, load(entry)) : value;
  stored_[entry.parameter].insert_or_assign(entry.number, held);
  return held;
}

JitSwitch* SiteFunctionBuilder::newSwitch(const AnyExpr& value, JitBlock* otherwise) {
  return &switches_.emplace_back(value, otherwise);
}

AnyExpr SiteFunctionBuilder::reached() const {
  return condition_.value_or(!zeroOf({latjit::detail::Word::Bool}));
}

void SiteFunctionBuilder::branch(const AnyExpr& condition, JitBlock& block) {
  if (block.entered)
    throw latjit::Error("a site function branches to a block that it has begun; unroll its loop");
  block.branches.push_back(condition);
}

void SiteFunctionBuilder::enter(JitBlock& block) {
  block.entered = true;
  AnyExpr any = zeroOf({latjit::detail::Word::Bool});
  for (const AnyExpr& branch : block.branches) any = any || branch;
  condition_ = any;
}

SiteFunction SiteFunctionBuilder::finish() const {
  SiteFunction function;
  function.parameters_ = parameters_;
  std::map<const void*, int> numbers{{nullptr, -1}};
  const auto number = [&](const Ref& node) {
    return numbers.try_emplace(node.get(), static_cast<int>(numbers.size()) - 1).second;
  };
  for (const Ref& parameter : parameters_) number(parameter);
  const auto addStep = [&](const Ref& node, const std::array<Ref, 3>& operands) {
    const auto of = [&](int k) { return numbers.at(operands[k].get()); };
    if (number(node)) function.steps_.push_back({node, {of(0), of(1), of(2)}});
    return node;
  };
  for (const auto& stores : stored_) {
    const int target = stores.first;
    const AnyExpr value =
        tensorOf(typeOfNode(parameters_[target]), [&](int entry) { return load({target, entry}); });
    function.results_[target] = numbers.at(rewritten(value.node(), addStep).get());
  }
  return function;
}

}  // namespace QDP::detail
