// The values of a tape, in numbered slots, and the instructions that compute them. An instruction
// holds no field, geometry or rule, so it serves any frame that is numbered alike.
#pragma once

#include <latjit/tape.h>

#include <string>
#include <type_traits>

#include "codegen/plan/program.h"
#include "runtime/graph/selections.h"

namespace latjit::detail::tape {

/// Operands come first. The `imm` of an Op::Field is a slot, and that of an Op::Scalar its place
/// among the numbers.
struct FlatFormula {
  std::vector<Node> nodes;
  Refs numbers;
};

struct Instruction {
  enum class Kind : std::uint8_t {
    Assign,    // a formula to a new field, whose other sites are those of the input if there is one
    Lift,      // the same with the formula's lift
    Fold,      // or its fold
    Function,  // that of a written rule, on the inputs
    PullBack,  // of a written rule, with the formulas as adjoints
    Cut,       // ends the statements that may share kernels
  };

  Kind kind = Kind::Assign;
  std::vector<int> results{};
  std::vector<int> inputs{};
  std::vector<FlatFormula> formulas{};

  int geometry = kAbsent;
  int geometryOfOperand = kAbsent;  // of a lift or fold
  int subset = kBothParities;
  Parities held = kBothParities;
  Codec codec{};
  bool knownToFit = false;  // its packing, as the code that made the statement said

  int rule = kAbsent;
  std::vector<SiteType> types{};  // of the rule's results

  std::vector<int> lastUses{};  // the slots that it empties
};

struct Frame {
  Ref formula(const FlatFormula& flat) const;
  /// A new field for the result of an assignment.
  Ref targetOf(const Instruction& assignment) const;
  void run(const Instruction& instruction);

  Refs slots{};
  std::vector<Geometry> geometries{};
  /// Whole parities have the numbers of their bits.
  std::vector<Selection> subsets{{}, selectionOf(1), selectionOf(2), selectionOf(kBothParities)};
  std::vector<WrittenRule> rules{};
};

Ref emptyField(SiteType type, const Geometry& geometry, Parities held, Codec codec);

/// Bytes that are equal only if all that was put into them is.
class Description {
 public:
  template <class... Parts>
  void add(const Parts&... parts) {
    (addOne(parts), ...);
  }
  const std::string& bytes() const { return bytes_; }

 private:
  template <class T>
    requires std::has_unique_object_representations_v<T> || std::is_same_v<T, double>
  void addOne(const T& part) {
    bytes_.append(reinterpret_cast<const char*>(&part), sizeof part);
  }
  template <class T>
    requires std::has_unique_object_representations_v<T>
  void addOne(const std::vector<T>& parts) {
    addOne(parts.size());
    bytes_.append(reinterpret_cast<const char*>(parts.data()), parts.size() * sizeof(T));
  }
  void addOne(const Description& other);
  void addOne(const FlatFormula& formula);
  /// Without its results.
  void addOne(const Instruction& instruction);

  std::string bytes_;
};

}  // namespace latjit::detail::tape
