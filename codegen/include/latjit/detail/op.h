// The operations of the expression graph. `imm` is the constant that a node carries.
#pragma once

#include <cstdint>

namespace latjit::detail {

// clang-format off
#define LATJIT_OPS(X)                                                                              \
  X(Field)        /* imm: field slot */                                                            \
  X(Scalar)       /* imm: scalar slot */                                                           \
  X(Lookup)       /* imm: the field slot of a table; the entry, or else the first */               \
  X(Total)        /* imm: the accumulators' slot; their entries, copies, and if they are reused */ \
  X(Zero)                                                                                          \
  X(Coordinate)   /* imm: direction */                                                             \
  X(Uniform)      /* imm: the generator, whose operands random_rules.h names */                    \
  X(Gaussian)     /* likewise */                                                                   \
  X(Shift)        /* imm: a shift code */                                                          \
  X(Lift) X(Fold) /* a value on a related geometry, and the relation. imm: its parities */        \
  X(LiftLayers) X(FoldLayers) /* likewise with an extended one, and its number of layers */        \
  X(Band)         /* a value, and the coefficients for it or for each half. imm: see BandCode */   \
  X(Convert)      /* as assignment does: word, real to complex, scalar to unit matrix */           \
  X(Neg) X(Add) X(Sub) X(Mul) X(Div)                                                               \
  X(Where)        /* imm: kRarely, to skip the first value where it can */                         \
  X(Adj) X(Conj) X(TransposeSpin) X(TransposeColour)                                               \
  X(Trace)        /* over the levels that the result lacks */                                      \
  X(Inner)        /* sum conj(a) b over colour, and over spin if the result has none */            \
  X(Outer) X(RealPart) X(ImagPart) X(Cmplx) X(TimesI) X(TimesMinusI)                               \
  X(GammaLeft) X(GammaRight)  /* a gamma code, as imm or as one more operand */                    \
  X(PeekSpin) X(PokeSpin)     /* an index code, likewise */                                        \
  X(PeekColour) X(PokeColour) /* imm: an index code */                                             \
  X(QuarkContract)            /* imm: the summed pair, such as 13 */                               \
  X(ColourContract) X(ColourCross)                                                                 \
  X(SpinHalf)     /* imm: 0 for the upper half or diagonal block, 1 for the lower */               \
  X(Reshape)      /* the same words as another type; neither is looped */                          \
  X(Project) X(Expand) /* a basis or its adjoint times a vector. imm: see basisResultType */       \
  X(JoinSpins) X(Hermitian) X(InverseHermitian)                                                    \
  /* From here on, operands and result are real scalars. */                                        \
  X(Less) X(LessEqual) X(Equal) X(NotEqual) X(And) X(Or) X(Xor) X(Not) X(Rem) X(Shl) X(Shr)        \
  X(Sqrt) X(Fabs) X(Floor) X(Ceil) X(Fma)                                                          \
  /* From here on, expanded by codegen/rules/elementary.h. */                                      \
  X(Exp) X(Log) X(Log10) X(Sin) X(Cos) X(Tan) X(Asin) X(Acos) X(Atan) X(Sinh) X(Cosh) X(Tanh)      \
  X(Pow) X(Atan2) X(Fmod) X(Ldexp)                                                                 \
  /* Made by the recorder, round a compressed field. imm: the codec. */                            \
  X(Decode) X(Encode)                                                                              \
  X(Rounded)      /* terms, and a bound for each colour: see RoundedSum in accumulator.h */
// clang-format on

enum class Op : std::uint8_t {
#define LATJIT_OP_NAME(name) name,
  LATJIT_OPS(LATJIT_OP_NAME)
#undef LATJIT_OP_NAME
};

constexpr bool joinsGeometries(Op op) { return op >= Op::Lift && op <= Op::FoldLayers; }
constexpr bool lifts(Op op) { return op == Op::Lift || op == Op::LiftLayers; }

/// The bits of Op::Band's imm. Its coefficients have a colour for each layer, in the order of a
/// sweep, in which the k-th layer's neighbour is the (k - 1)-th. Their spins are d and e for
/// y_k = d_k x_k + e_k x_(k-1); or for its inverse, r, l and z, with u_k = r_k x_k + l_k u_(k-1)
/// from u_(-1) = 0, and y_k = u_k + z_k u_last.
enum BandCode : std::uint8_t {
  kBandTransposed = 1,
  kBandSweepsDown = 2,  // and the next bit for the second half
};

constexpr int indexCode(int row, int column) { return row << 8 | column; }
constexpr int shiftCode(int direction, int sign) { return 2 * direction + (sign < 0 ? 1 : 0); }
/// Added to a shift code: the value is not used where it would come from another rank.
inline constexpr int kWithinRank = 16;
constexpr int directionOfShiftCode(int code) { return code % kWithinRank / 2; }
/// In programs and on tapes, the direction of a shift among layers, which keeps a site's parity.
inline constexpr int kLayerDirection = 5;
inline constexpr int kRarely = 1;

/// A product of gamma matrices has one entry in each row, a power of i. Bits 4r and 4r+1 of its
/// code give the column of row r's entry, and the next two bits the power. `transposed` encodes the
/// transposed matrix, which is what multiplication from the right reads.
constexpr int gammaCode(int n, bool transposed) {
  constexpr int kColumn[4][4] = {{3, 2, 1, 0}, {3, 2, 1, 0}, {2, 3, 0, 1}, {2, 3, 0, 1}};
  constexpr int kPower[4][4] = {{1, 1, 3, 3}, {2, 0, 0, 2}, {1, 3, 3, 1}, {0, 0, 0, 0}};
  int code = 0;
  for (int row = 0; row < 4; ++row) {
    int column = row;
    int power = 0;
    for (int mu = 0; mu < 4; ++mu) {
      if ((n >> mu & 1) == 0) continue;
      power = (power + kPower[mu][column]) & 3;
      column = kColumn[mu][column];
    }
    code |= transposed ? (row | power << 2) << 4 * column : (column | power << 2) << 4 * row;
  }
  return code;
}

}  // namespace latjit::detail
