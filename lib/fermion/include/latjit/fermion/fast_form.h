// What an operator offers a solver to iterate on: itself in less precision and fewer bytes, perhaps
// in another frame, perhaps with a preconditioner. A solver asks for it; users seldom need to.
#pragma once

#include <latjit/dsl.h>

#include <functional>
#include <optional>
#include <vector>

namespace latjit {

enum class Dagger : bool { No, Yes };

/// Half stores 16-bit fractions and computes in single precision.
enum class Precision : std::uint8_t { Double, Single, Half };

template <class Field>
using SingleOf = OLattice<detail::SiteOf<detail::typeOf<Field>().withWord(detail::Word::F32)>>;

/// out = N in, or N^dagger in, for the active members. It must consist of statements alone, so that
/// it can be recorded, and take any codec in `out` and `in`.
template <class Field>
using BatchMap = std::function<void(Batch<Field>& out, const Batch<Field>& in, Dagger dagger)>;

/// The Schwarz alternating procedure: the lattice is cut into blocks, and each is solved on its own
/// by a few steps of MR with even-odd preconditioning.
struct SchwarzParams {
  /// Even extents that divide those of each rank. By default all of x, up to 32 sites, and
  /// otherwise the largest of 16, 8, 4 and 2 that fits an even number of times; less where a rank
  /// is thinner.
  std::vector<int> block{};
  int cycles = 1;
  int steps = 13;
  /// Whether the blocks of one colour see what the others have just gained.
  bool multiplicative = true;
  Precision precision = Precision::Half;  // at most Single is used
  int linkReals = 12;
};

struct FormRequest {
  Precision precision = Precision::Double;
  int linkReals = 12;
  bool symmetric = false;
  bool temporalGauge = false;
  std::optional<SchwarzParams> schwarz{};
};

template <class Vector>
struct InnerOperator {
  BatchMap<Vector> apply{};
  BatchMap<Vector> precondition{};  // roughly the inverse, for a batch of one; never recorded
};

/// N x = b, restated as M y = enter(b) and x = leave(y).
template <class Field>
struct FastForm {
  /// M, approximately: the first if the precision asked for is at least the field's, else the
  /// other.
  InnerOperator<Field> full{};
  InnerOperator<SingleOf<Field>> reduced{};
  /// The relative error that compression leaves in M, apart from that of the precision.
  double error = 0;
  // All three are empty if M is N. They are unitary unless the symmetric form was asked for.
  BatchMap<Field> accurate{};  // M to the field's precision
  std::function<void(Batch<Field>&)> enter{};
  std::function<void(Batch<Field>&)> leave{};
};

}  // namespace latjit
