#include "runtime/graph/packing.h"

#include <fmt/format.h>
#include <latjit/detail/device_graph.h>
#include <latjit/detail/known_to_fit.h>
#include <latjit/error.h>

#include <algorithm>
#include <span>
#include <utility>

#include "codegen/rules/codec_rules.h"
#include "runtime/graph/recorder.h"

namespace latjit::detail {
namespace {

constexpr SiteType kDouble{Word::F64};

thread_local int fitsKnown = 0;

std::vector<RecordedFitTest>& recordedFitTests() {
  static auto* const tests = new std::vector<RecordedFitTest>;
  return *tests;
}

/// Of a site's norm. It leaves room for the rounding that earlier statements have gathered.
double fitTolerance(Word word, Codec codec) {
  return codec.sixteenBits ? 5e-4 : word == Word::F32 ? 1e-5 : 1e-12;
}

/// A formula that is 0 where the value fits, and positive elsewhere.
Ref misfitOf(const Ref& value, Codec codec, const FieldTerm& target) {
  const SiteType type = value.get()->type;
  const auto number = [](double x) { return hostValue(kDouble, &x); };
  const auto squaredNorm = [&](const Ref& x) {
    const Ref wide = apply(Op::Convert, type.withWord(Word::F64), 0, x);
    return apply(Op::Inner, kDouble, 0, wide, wide);
  };
  const Ref encoded = apply(Op::Encode, encodedType(type, codec), codecCode(codec), value);
  const Ref decoded = apply(Op::Decode, type, codecCode(codec), encoded);
  // Unitary has fractions of 1, however small the value is.
  const Ref size = apply(Op::Add, kDouble, 0, squaredNorm(value),
                         number(codec.packing == Packing::Unitary ? 1 : 0));
  const double tolerance = fitTolerance(type.word, codec);
  // A difference, so that infinity fails as NaN does.
  const Ref excess =
      apply(Op::Sub, kDouble, 0, squaredNorm(apply(Op::Sub, type, 0, decoded, value)),
            apply(Op::Mul, kDouble, 0, number(tolerance * tolerance), size));
  const Ref nothing = apply(Op::Zero, kDouble, 0);
  Ref positive = number(1);
  if (target.lattice) {  // the value may have no geometry of its own
    const Ref x = apply(Op::Convert, kDouble, 0, coordinate(Geometry(target.lattice), 0));
    positive = apply(Op::Add, kDouble, 0, positive, x);
  }
  return apply(Op::Where, kDouble, 0, apply(Op::LessEqual, {Word::Bool}, 0, excess, nothing),
               nothing, positive);
}

bool noneMisfits(const Ref& sums, const std::vector<int>& members) {
  const std::vector<double>& misfits = resultOf(sums);
  return rehearsing() ||
         std::ranges::all_of(members, [&](int member) { return misfits.at(member) == 0; });
}

Error misfitError(Codec codec) {
  constexpr const char* kHeld[]{
      "",
      "Unitary holds finite reals from -1 to 1",
      "TwoRows holds SU(3) matrices",
      "EightReals holds SU(3) matrices",
      "Hermitian holds finite Hermitian matrices",
      "Clover holds finite Hermitian matrices whose diagonal blocks add up to a multiple of 1",
      "TwoRowsAndPhase holds U(3) matrices",
      "TwoRowsAndFactor holds finite multiples of U(3) matrices"};
  return Error(fmt::format(
      "a compressed field was given values that do not fit its packing, as {}: use a plain field, "
      "which storeAs({{}}) makes of it. If they only miss by the rounding of a lower precision, "
      "project them first with reunitarise or hermitian",
      kHeld[static_cast<int>(codec.packing)]));
}

}  // namespace

KnownToFit::KnownToFit() { ++fitsKnown; }
KnownToFit::~KnownToFit() { --fitsKnown; }
bool KnownToFit::exists() { return fitsKnown != 0; }

void admitToPacking(const Ref& target, const Ref& value, const Selection& sites, bool whole) {
  const FieldTerm& first = memberOf(target, 0);
  const Codec codec = first.codec;
  const bool packedAlike = value.get()->op == Op::Field && codecOf(value) == codec;
  if (fitsKnown == 0 && !packedAlike) {
    const Ref misfit = misfitOf(value, codec, first);
    std::vector<int> members = isBatch(value) ? activeMembers(target) : std::vector{0};
    if (recording()) {
      recordedFitTests().push_back(
          {sumIntoTable(misfit, {}, 0, sites, true), std::move(members), codec});
    } else if (!noneMisfits(reduce(Reduction::Sum, misfit, sites, isBatch(value)), members)) {
      if (!first.codecIsCopied) throw misfitError(codec);
      return setCodec(target, {});
    }
  }
  const std::span fields = isBatch(target) ? std::span(membersOf(target)) : std::span(&target, 1);
  if (!whole || (isBatch(target) && activeMembers(target).size() != fields.size())) return;
  for (const Ref& field : fields) asField(field).blank = false;
}

void requireFit(const Ref& field, Codec codec, const Selection& sites) {
  if (fitsKnown != 0 || codec.packing == Packing::Full || codec == codecOf(field)) return;
  const Ref misfit = misfitOf(field, codec, asField(field));
  if (!noneMisfits(reduce(Reduction::Sum, misfit, sites, false), {0})) throw misfitError(codec);
}

void RecordedFitTest::require() const {
  if (!noneMisfits(startReading(misfits), members)) throw misfitError(codec);
}

std::vector<RecordedFitTest> takeRecordedFitTests() {
  return std::exchange(recordedFitTests(), {});
}

}  // namespace latjit::detail
