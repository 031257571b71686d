// A thread works on a tile of a few fields, in registers. The members of a batch are neighbouring
// tiles, which find one another's fields in the cache.
#include <fmt/format.h>
#include <latjit/detail/threads.h>
#include <latjit/dsl/batch.h>
#include <latjit/dsl/layout.h>
#include <latjit/dsl/many.h>
#include <latjit/dsl/table.h>
#include <latjit/error.h>

#include <algorithm>
#include <bit>
#include <deque>

#include "codegen/lowering/arguments.h"
#include "runtime/devices/pages.h"
#include "runtime/graph/terms.h"

namespace latjit {
namespace detail {
namespace {

using Index = Expr<Integer::Site>;

constexpr int kCombinedAtOnce = 8;
/// With so few fields on one side, sums wait for memory anyway, and bounds would cost another pass.
constexpr int kTooFewForTiles = 2;
/// Launches whose results the host has not yet taken.
constexpr std::size_t kLaunchesAhead = 64;
/// From this many sums for each member on, threads place them in the result.
constexpr int kParallelSums = 1024;
/// Covers the rounding of terms and norms, in single precision too.
constexpr double kBoundMargin = 1.001;

int wholeTiles(std::size_t count, int tile) { return (static_cast<int>(count) + tile - 1) / tile; }

/// The sites that all the fields hold.
Selection heldByAll(const std::vector<Ref>& fields) {
  for (const Ref& field : fields) {
    const Parities held = asField(field).held;
    if (held != kBothParities) return {Partition::Parity, held - 1, 2};
  }
  return {};
}

/// The last field stands for those past the end. Each has a name of its own, since kernels differ
/// by which of their operands are the same.
Ref sharingBatch(const std::vector<Ref>& fields, const std::vector<int>& numbers,
                 const Selection& held) {
  Ref batch = newBatch(fields[0].get()->type, static_cast<int>(numbers.size()), held);
  for (std::size_t m = 0; m < numbers.size(); ++m) {
    assignField(membersOf(batch)[m], fields[std::min<std::size_t>(numbers[m], fields.size() - 1)]);
  }
  return batch;
}

Index numberOfMember(const std::vector<int>& numbers) {
  return Index(hostValues({Word::I32}, numbers.data(), static_cast<int>(numbers.size())));
}

/// A colour vector of values that have no colour.
Ref packed(const std::vector<Ref>& values) {
  const Level colours{Rank::Vector, static_cast<std::uint8_t>(values.size())};
  const SiteType type = values[0].get()->type.withColour(colours);
  Ref pack = apply(Op::Zero, type, 0);
  for (int k = 0; k < colours.size; ++k) {
    pack = apply(Op::PokeColour, type, indexCode(k, 0), pack, values[k]);
  }
  return pack;
}

class TiledProducts {
 public:
  TiledProducts(const std::vector<Ref>& left, const std::vector<Ref>& right, int direction,
                const Subset& sites)
      : slices_(sliceCount(geometryOf(left[0]), direction)),
        slice_(sliceNumber(geometryOf(left[0]), direction)),
        sites_(sites.selection()),
        left_{left, heldByAll(left)},
        right_{right, heldByAll(right)} {
    const SiteType type = right[0].get()->type;
    product_ = {type.word, true, type.spin == left[0].get()->type.spin ? Level{} : type.spin};
    if (std::min(left.size(), right.size()) <= kTooFewForTiles) {
      (left.size() < right.size() ? right_ : left_).tilesAtOnce = kMaxMembers;
      return;
    }
    // At most 64 sums in registers, and about as many bytes from either side in a launch.
    left_.tile = product_.spin.scalar() ? 4 : 8;
    right_.tile = product_.spin.scalar() ? 4 : 1;
    for (Side* side : {&left_, &right_}) {
      side->tilesAtOnce = 4;
      side->squaredNorms = squaredNorms(*side);
    }
  }

  SliceMatrices run() {
    for (int j = 0; j < right_.tiles(); j += right_.tilesAtOnce) {
      for (int i = 0; i < left_.tiles(); i += left_.tilesAtOnce) {
        launches_.push_back(launch(i, j));
        if (launches_.size() > kLaunchesAhead) takeOldest();
      }
    }
    while (!launches_.empty()) takeOldest();
    return std::move(result_);
  }

 private:
  struct Side {
    const std::vector<Ref>& fields;
    Selection held;
    int tile = 1;
    int tilesAtOnce = 1;
    Ref squaredNorms{};  // by field and slice

    int size() const { return static_cast<int>(fields.size()); }
    int tiles() const { return wholeTiles(fields.size(), tile); }
  };

  struct Operands {
    std::vector<Ref> batches;  // one for each place in a tile
    std::vector<Expr<Real::Site>> norms;
  };

  struct Launch {
    std::vector<int> firstLeft;  // by member
    std::vector<int> firstRight;
    Ref sums;  // by member, slice, spin, left field and right field
  };

  Ref sumBySlice(const Ref& value, int members) const {
    const Index entry = memberNumber(members) * slices_ + slice_;
    return sumIntoTable(value, entry.node(), members * slices_, sites_, true);
  }

  Ref squaredNorms(const Side& side) const {
    std::vector<int> numbers(static_cast<std::size_t>(side.tiles()) * side.tile);
    for (int i = 0; i < std::ssize(numbers); ++i) numbers[i] = i;
    const Ref batch = sharingBatch(side.fields, numbers, side.held);
    // In double precision, where the squares of small single-precision numbers do not vanish.
    const Ref wide = apply(Op::Convert, batch.get()->type.withWord(Word::F64), 0, batch);
    return sumBySlice(apply(Op::Inner, {Word::F64}, 0, wide, wide),
                      static_cast<int>(numbers.size()));
  }

  Operands operands(const Side& side, std::vector<int> numbers) const {
    Operands all;
    const Index first = numberOfMember(numbers);
    for (int place = 0; place < side.tile; ++place) {
      all.batches.push_back(sharingBatch(side.fields, numbers, side.held));
      for (int& number : numbers) ++number;
      if (side.squaredNorms.get() == nullptr) continue;
      const Index entry = (first + place) * slices_ + slice_;
      all.norms.push_back(sqrt(Expr<Real::Site>(lookUp(side.squaredNorms, entry.node()))));
    }
    return all;
  }

  Launch launch(int leftTile, int rightTile) const {
    Launch started;
    for (int i = leftTile; i < std::min(leftTile + left_.tilesAtOnce, left_.tiles()); ++i) {
      for (int j = rightTile; j < std::min(rightTile + right_.tilesAtOnce, right_.tiles()); ++j) {
        started.firstLeft.push_back(i * left_.tile);
        started.firstRight.push_back(j * right_.tile);
      }
    }
    const Operands a = operands(left_, started.firstLeft);
    const Operands b = operands(right_, started.firstRight);
    std::vector<Ref> products;
    for (const Ref& x : a.batches) {
      for (const Ref& y : b.batches) products.push_back(apply(Op::Inner, product_, 0, x, y));
    }
    Ref value = packed(products);
    if (!a.norms.empty()) {
      std::vector<Ref> bounds;  // by the Cauchy-Schwarz inequality
      for (const auto& x : a.norms) {
        const auto wider = kBoundMargin * x;
        for (const auto& y : b.norms) bounds.push_back((wider * y).node());
      }
      value = apply(Op::Rounded, value.get()->type.withWord(Word::F64), 0, value, packed(bounds));
    }
    started.sums = startReading(sumBySlice(value, static_cast<int>(started.firstLeft.size())));
    return started;
  }

  void takeOldest() {
    const int spins = product_.spin.size;
    // Only now, so that the device works while the memory is cleared.
    if (result_.slices == 0) result_ = {slices_, left_.size(), spins * right_.size()};
    const Launch& done = launches_.front();
    const double* const words = resultOf(done.sums).data();
    const int tileSize = left_.tile * right_.tile;
    forEachInThreads(slices_, slices_ * tileSize * spins >= kParallelSums, [&](int t) {
      for (int member = 0; member < std::ssize(done.firstLeft); ++member) {
        const double* sum = words + 2 * (member * slices_ + t) * spins * tileSize;
        for (int s = 0; s < spins; ++s) {
          for (int i = done.firstLeft[member], iEnd = i + left_.tile; i < iEnd; ++i) {
            for (int j = done.firstRight[member], jEnd = j + right_.tile; j < jEnd; ++j, sum += 2) {
              if (i >= left_.size() || j >= right_.size()) continue;
              result_(t, i, s * right_.size() + j) = {sum[0], sum[1]};
            }
          }
        }
      }
    });
    launches_.pop_front();
  }

  int slices_;
  Index slice_;
  Selection sites_;
  Side left_;
  Side right_;
  SiteType product_;
  std::deque<Launch> launches_;
  SliceMatrices result_;
};

/// Some columns, by column, slice and row. Rows of zeros fill the last tile. Tables have few sizes,
/// since each size is a geometry.
Ref columnsOnDevice(const SliceMatrices& matrices, int first, int count, int rows,
                    Backend backend) {
  std::vector<std::complex<double>> entries(
      std::bit_ceil(static_cast<std::size_t>(count) * matrices.slices * rows));
  for (int t = 0; t < matrices.slices; ++t) {
    for (int i = 0; i < matrices.rows; ++i) {
      for (int j = 0; j < count; ++j) {
        entries[(j * matrices.slices + t) * rows + i] = matrices(t, i, first + j);
      }
    }
  }
  return newTable({Word::F64, true}, static_cast<int>(entries.size()), backend, entries.data());
}

}  // namespace

SliceMatrices productsOfMany(const std::vector<Ref>& left, const std::vector<Ref>& right,
                             int direction, const Subset& sites) {
  if (left.empty() || right.empty()) {
    throw Error(fmt::format("inner products of {} fields with {} were asked for: give at least one",
                            left.size(), right.size()));
  }
  return TiledProducts(left, right, direction, sites).run();
}

std::vector<Ref> combineMany(const std::vector<Ref>& fields, const SliceMatrices& coefficients,
                             int direction) {
  if (fields.empty()) throw Error("linear combinations of no fields were asked for: give some");
  const Geometry geometry = geometryOf(fields[0]);
  const int slices = sliceCount(geometry, direction);
  if (coefficients.slices != slices || coefficients.rows != std::ssize(fields)) {
    throw Error(fmt::format(
        "{} fields on {} slices were combined by {} matrices of {} rows: give a matrix for each "
        "slice, with a row for each field",
        fields.size(), slices, coefficients.slices, coefficients.rows));
  }
  const SiteType type = fields[0].get()->type;
  const Selection held = heldByAll(fields);
  const int rows = wholeTiles(fields.size(), kCombinedAtOnce) * kCombinedAtOnce;

  std::vector<Ref> results;
  for (int first = 0; first < coefficients.columns; first += kMaxMembers) {
    const int members = std::min(kMaxMembers, coefficients.columns - first);
    const Ref table = columnsOnDevice(coefficients, first, members, rows, geometry.backend());
    const Index column = (memberNumber(members) * slices + sliceNumber(geometry, direction)) * rows;
    Ref sums = newBatch(type, members, held);
    for (int tile = 0; tile < rows; tile += kCombinedAtOnce) {
      Ref value = sums;
      for (int i = tile; i < tile + kCombinedAtOnce; ++i) {
        const Ref factor =
            apply(Op::Convert, {type.word, true}, 0, lookUp(table, (column + i).node()));
        const Ref field = copyField(fields[std::min<std::size_t>(i, fields.size() - 1)]);
        value = apply(Op::Add, type, 0, value, apply(Op::Mul, type, 0, factor, field));
      }
      assign(sums, value, {});
    }
    for (const Ref& member : membersOf(sums)) results.push_back(copyField(member));
  }
  return results;
}

}  // namespace detail

SliceMatrices::SliceMatrices(int sliceCount, int rowCount, int columnCount)
    : slices(sliceCount), rows(rowCount), columns(columnCount) {
  if (std::min({slices, rows, columns}) < 0) {
    throw Error(fmt::format("{} matrices of {} by {} were asked for: sizes cannot be negative",
                            slices, rows, columns));
  }
  const std::size_t count = static_cast<std::size_t>(slices) * rows * columns;
  entries.reserve(count);
  detail::takePageFaults(entries.data(), count * sizeof entries[0]);
  entries.resize(count);
}

int sliceCount(const Geometry& geometry, int direction) {
  if (direction == kWholeLattice) return 1;
  detail::checkIndex("the direction of slices", direction, geometry.dimensions());
  return geometry.extents()[direction];
}

Expr<Integer::Site> sliceNumber(const Geometry& geometry, int direction) {
  if (direction != kWholeLattice) return latticeCoordinate(geometry, direction);
  return Expr<Integer::Site>(detail::nodeAs<Integer::Site>(zero));
}

}  // namespace latjit
