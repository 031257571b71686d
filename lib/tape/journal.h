// The forward half of a tape. It follows which version each of the user's fields stands for, and
// turns the statements that depend on them into steps instead of running them.
#pragma once

#include <map>
#include <optional>

#include "runtime/process/turn.h"
#include "steps.h"

namespace latjit::detail::tape {

class Journal final : public Observer {
 public:
  struct Watched {
    Ref field;
    Ref value;
  };
  /// Which checkpoints free their fields.
  enum class Frees : bool { Always, IfLarge };

  // These are called with no observer installed.
  void watch(const Ref& field);
  void addSum(const Ref& density, const Selection& sites);
  Refs applyRule(const Refs& inputs, WrittenRule rule);
  /// Gives each of the user's fields that still exists the value that it stands for.
  void deliverAll();
  /// The same for those in one formula.
  void deliver(const Ref& formula);
  /// After `deliverAll` and code that it did not see: stops following the fields that were written.
  void forgetOverwritten();
  /// Returns where the checkpoint begins.
  int openCheckpoint();
  void closeCheckpoint(int begin, Frees frees);
  /// Delivers, and lets go of the user's fields.
  void finish();

  bool assign(const Ref& target, const Ref& value, const Selection& sites) override;
  bool swap(const Ref& a, const Ref& b) override;
  bool setCodec(const Ref& field, Codec codec) override;
  Ref copy(const Ref& field) override;
  void hostUses(const Ref& value) override;

  Steps steps;
  std::vector<Watched> watched;
  double weight = 1;  // of the sums to come
  int openCheckpoints = 0;
  bool hasSums = false;  // that depend on a watched field

 private:
  struct Binding {
    Ref field;
    Ref version;
  };

  bool follows(const Term* field) const { return bindings_.contains(field); }
  bool dependsOnWatched(const Ref& formula) const;
  void refuseBatchOfFollowed(Term* node) const;
  /// The field loses its contents, until they are delivered.
  void bind(const Ref& field, const Ref& version);
  /// The steps that fields still stand for. It forgets the fields that no longer exist.
  std::unordered_set<int> namedSteps();
  void deliverFields(const Refs& fields);
  /// Whether the needed values of these steps may stay. If so, they count as kept.
  bool findsRoom(int begin, const std::unordered_set<int>& named);

  /// The version that a field stands for, or else a copy of its present value.
  Ref versionOf(const Ref& field);
  /// The formula over versions. Stencils that it uses at several offsets become steps of their own.
  Ref capture(const Ref& formula, const Selection& sites);
  Ref captureField(const Ref& field);
  /// Returns the version that an assignment makes.
  Ref appendAssignment(const Ref& formula, const Selection& sites, Parities held, Codec codec,
                       const Ref& previous);

  Reservation reservation_;
  std::unordered_map<const Term*, Binding> bindings_;
  std::map<std::pair<Contents, Parities>, Ref> constants_;
  /// Versions of whole fields by their instructions, so that a repeated statement is one step.
  std::unordered_map<std::string, Ref> results_;
  std::optional<std::size_t> memory_;  // the device's
  std::size_t keptBytes_ = 0;
};

/// That of the first field or coordinate in a formula that has one.
Geometry geometryOfFormula(const Ref& formula);

}  // namespace latjit::detail::tape
