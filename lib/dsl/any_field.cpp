// Formulas and fields whose types are checked at run time.
#include <fmt/format.h>
#include <latjit/detail/typed_operation.h>
#include <latjit/dsl/any_field.h>
#include <latjit/dsl/random.h>
#include <latjit/error.h>

namespace latjit {
namespace detail {
namespace {

const char* nameOfOperation(Op op) {
#define LATJIT_OP_TEXT(name) #name,
  constexpr const char* kNames[]{LATJIT_OPS(LATJIT_OP_TEXT)};
#undef LATJIT_OP_TEXT
  return kNames[static_cast<int>(op)];
}

}  // namespace

Ref applyTyped(Op op, int variant, int imm, const Ref& a, const Ref& b, const Ref& c) {
  const std::array in{&a, &b, &c};
  const std::size_t count = c.get() != nullptr ? 3 : b.get() != nullptr ? 2 : 1;
  const auto typeAt = [&](std::size_t k) { return typeOfNode(*in[std::min(k, count - 1)]); };
  const bool elseZero = op == Op::Where && opOf(c) == Op::Zero;
  const auto [type, objection] =
      resultType(op, variant, {typeAt(0), typeAt(1), typeAt(elseZero ? 1 : 2)});
  if (objection != nullptr) {
    std::vector<std::string> names;
    names.reserve(count);
    for (std::size_t k = 0; k < count; ++k) names.push_back(nameOf(typeAt(k)));
    throw Error(fmt::format("the operation {} has no meaning for {}: it needs {}",
                            nameOfOperation(op), fmt::join(names, " and "), objection));
  }
  if (op == Op::Where)
    return apply(op, type, type.looped() ? 0 : imm, a, converted(b, type),
                 converted(elseZero ? converted(c, typeAt(1)) : c, type));
  if (op >= Op::GammaLeft && op <= Op::PokeSpin && typeAt(0).looped()) {
    const Ref index = hostValue({Word::I32}, &imm);
    return count == 1 ? apply(op, type, 0, a, index) : apply(op, type, 0, a, b, index);
  }
  return apply(op, type, imm, a, b, c);
}

Ref applyTyped(Op op, int variant, int imm, std::initializer_list<Ref> operands) {
  const Ref none;
  const auto at = [&](std::size_t k) -> const Ref& {
    return k < operands.size() ? operands.begin()[k] : none;
  };
  return applyTyped(op, variant, imm, at(0), at(1), at(2));
}

Ref converted(const Ref& value, SiteType type) {
  if (typeOfNode(value) == type) return value;
  if (opOf(value) == Op::Zero) return apply(Op::Zero, type, 0);
  if (assignable(type, typeOfNode(value))) return apply(Op::Convert, type, 0, value);
  throw Error(fmt::format("a {} was given where a {} is needed: it has no such conversion",
                          nameOf(typeOfNode(value)), nameOf(type)));
}

Ref numberIn(Word word, double number) noexcept {
  const auto value = [&](auto cast) { return hostValue({kWordOf<decltype(cast)>}, &cast); };
  if (isFloat(word)) return word == Word::F32 ? value(static_cast<float>(number)) : value(number);
  return word == Word::Bool ? value(number != 0) : value(static_cast<int>(number));
}

void checkBoolean(SiteType type) {
  if (type == SiteType{Word::Bool}) return;
  throw Error(fmt::format("&&, || or ! was given a {}: compare it first", nameOf(type)));
}

}  // namespace detail

std::string nameOf(SiteType type) { return detail::spell(type, true).text; }

AnyField& AnyField::operator=(const AnyField& other) {
  if (node().get() == other.node().get()) return *this;
  if (members() != 0 || other.members() != 0 || type() != other.type()) return set(other);
  assignField(node(), other.node());
  return *this;
}

AnyField AnyField::operator[](int member) const {
  detail::checkIndex("batch member", member, members());
  return AnyField(membersOf(node())[member]);
}

const std::vector<int>& AnyField::active() const { return activeMembers(batch()); }
void AnyField::setActive(std::vector<int> members) {
  setActiveMembers(batch(), std::move(members));
}

const detail::Ref& AnyField::nodeOfType(SiteType wanted, bool batch) const {
  if (type() == wanted && isBatch(node()) == batch) return node();
  const auto describe = [](SiteType type, bool many) {
    return (many ? "a batch of " : "one ") + nameOf(type);
  };
  throw Error(fmt::format("{} was used as {}: assign it to that instead",
                          describe(type(), isBatch(node())), describe(wanted, batch)));
}

void gaussian(AnyField& field, const Subset& sites) {
  if (!isFloat(field.type().word) || field.members() != 0) {
    throw Error(fmt::format("Gaussian numbers were asked for {} {}: give one real or complex field",
                            field.members() != 0 ? "a batch of" : "a", nameOf(field.type())));
  }
  drawField(detail::Op::Gaussian, field.type(), field.node(), sites.selection());
}

}  // namespace latjit
