#include "transfer.h"

#include <fmt/format.h>
#include <latjit/solver/storage.h>

namespace latjit::detail {
namespace {

constexpr int kChiralities = 2;
constexpr int kMostLevelSize = 255;
/// If a pass of Gram and Schmidt leaves less of a squared length, rounding is much of the rest.
constexpr double kLeastRest = 1e-3;

Level vectorOf(int size) {
  return size == 1 ? Level{} : Level{Rank::Vector, static_cast<std::uint8_t>(size)};
}

/// The type with all its numbers as colours, unless it is tiled.
SiteType flat(SiteType type) {
  if (type.tiled()) return type;
  return type.withSpin({}).withColour(vectorOf(type.spin.count() * type.colour.count()));
}

AnyExpr reshaped(const AnyExpr& x, SiteType type) {
  return typeOfNode(x.node()) == type ? x : AnyExpr(apply(Op::Reshape, type, 0, x.node()));
}

AnyExpr flattened(const AnyExpr& x) { return reshaped(x, flat(typeOfNode(x.node()))); }

std::vector<int> withFirst(std::vector<int> block, int first) {
  block[0] = first;
  return block;
}

SiteType coarseType(SiteType fine, int vectors) {
  const int tile = tileFor(fine, vectors);
  return {Word::F32, true, vectorOf(kChiralities * vectors / tile), vectorOf(tile)};
}

SiteType basisType(SiteType fine, SiteType coarse) {
  return {Word::F32, true, vectorOf(coarse.spin.size * flat(fine).spin.size),
          vectorOf(coarse.colour.size / kChiralities * flat(fine).colour.size)};
}

}  // namespace

AnyExpr unitVector(SiteType type, int index) {
  std::vector<float> words(type.words());
  words.at(2 * static_cast<std::size_t>(index)) = 1;
  return AnyExpr(hostValue(type, words.data()));
}

AnyExpr complexNumber(std::complex<double> z) {
  const std::complex<float> single(z);
  return AnyExpr(hostValue({Word::F32, true}, &single));
}

AnyExpr upperChirality(const AnyExpr& x) {
  const SiteType type = typeOfNode(x.node());
  const int size = flat(type).colour.size;
  const AnyExpr none(apply(Op::Zero, flat(type).withColour({}), 0));
  AnyExpr upper = flattened(x);
  for (int i = size / kChiralities; i < size; ++i)
    upper = operate<Op::PokeColour>(indexCode(i, 0), upper, none);
  return reshaped(upper, type);
}

int tileFor(SiteType fine, int vectors) {
  const SiteType pieces = flat(fine);
  // Deeper levels have fewer sites, so they want more tiles for their threads.
  for (const int tile : {fine.tiled() ? 4 : 6, 4, 6, 2, 8}) {
    const int tiles = kChiralities * vectors / tile;
    if (tiles * tile == kChiralities * vectors && tiles > 4 &&
        tiles * pieces.spin.size <= kMostLevelSize && tile * pieces.colour.size <= kMostLevelSize &&
        pieces.colour.size % kChiralities == 0) {
      return tile;
    }
  }
  throw Error(fmt::format(
      "multigrid cannot make a level from {} vectors of the type {}: it needs a site with two "
      "chiralities, and from 6 to 64 vectors. Try 24",
      vectors, nameOf(fine)));
}

Transfer::Transfer(const Space& fine, const std::vector<int>& block, int vectors)
    : fine_(fine),
      block_(block),
      lines_(fine.geometry.coarsened(withFirst(block, 1))),
      coarse_{fine.geometry.coarsened(block), all, coarseType(fine.type, vectors)},
      basis_(basisType(fine.type, coarse_.type), fine.geometry) {
  basis_.storeAs({.sixteenBits = true});
}

AnyExpr Transfer::projected(const AnyExpr& x) const {
  return operate<Op::Project, kChiralities>(kChiralities, basis_, flattened(x));
}

AnyExpr Transfer::restricted(const AnyExpr& x, const Subset& sites) const {
  return fold(fold(projected(x), lines_, sites), coarse_.geometry);
}

AnyExpr Transfer::restrictedFromFace(const AnyExpr& x, int code) const {
  const int mu = directionOfShiftCode(code);
  const int face = code == shiftCode(mu, FORWARD) ? block_[mu] - 1 : 0;
  return fold(
      fold(where(latticeCoordinate(fine_.geometry, mu) % block_[mu] == face, projected(x), zero),
           lines_),
      coarse_.geometry);
}

AnyExpr Transfer::prolonged(const AnyExpr& c) const {
  return reshaped(operate<Op::Expand, kChiralities>(kChiralities, basis_, lift(c, fine_.geometry)),
                  fine_.type);
}

AnyField Transfer::normalised(const AnyField& vector) const {
  const AnyExpr upper = upperChirality(vector);
  const AnyExpr lower = vector - upper;
  const AnyField squares =
      fold(fold(cmplx(localNorm2(upper), localNorm2(lower)), lines_), coarse_.geometry);
  const auto scale = [&](const AnyExpr& squared) {
    return lift(inPrecisionOf(fine_.type, 1 / sqrt(squared)), fine_.geometry);
  };
  return scale(real(squares)) * upper + scale(imag(squares)) * lower;
}

void Transfer::append(AnyField vector, bool roughly) {
  const double before = toDouble(norm2(vector));
  for (int pass = 0; pass < 2 && appended_ > 0; ++pass) {
    vector -= prolonged(restricted(vector));
    if (toDouble(norm2(vector)) > kLeastRest * before && roughly) break;
  }
  const int perTile = coarse_.type.colour.size / kChiralities;
  unfinished_.push_back(normalised(vector));

  const SiteType pieces = flat(fine_.type);
  const SiteType rows = pieces.withSpin({Rank::Vector, static_cast<std::uint8_t>(perTile)});
  for (int piece = 0; piece < pieces.spin.size; ++piece) {
    AnyExpr block(apply(Op::Zero, rows, 0));
    for (int row = 0; row < std::ssize(unfinished_); ++row) {
      const AnyExpr x = flattened(unfinished_[row]);
      block =
          operate<Op::PokeSpin>(indexCode(row, 0), block, pieces.tiled() ? peekSpin(x, piece) : x);
    }
    pokeSpin(basis_, reshaped(block, basis_.type().withSpin({})),
             appended_ / perTile * pieces.spin.size + piece);
  }
  if (++appended_ % perTile == 0) unfinished_.clear();
}

}  // namespace latjit::detail
