// A function of one site that a program builds number by number, and then runs on any fields of the
// same types. It becomes ordinary statements. <latjit/qdp/jit.h> gives it QDP-JIT's names.
#pragma once

#include <latjit/dsl/subset.h>

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace QDP::detail {

/// Fields and host values, in the order of the parameters.
using JitArguments = std::vector<latjit::detail::Ref>;

class SiteFunction {
 public:
  /// All its results are computed from the values that the arguments had before.
  void run(const JitArguments& arguments, const latjit::Subset& sites) const;

 private:
  friend class SiteFunctionBuilder;

  /// Values are numbered: the parameters, and then the steps.
  struct Step {
    latjit::detail::Ref model;
    std::array<int, 3> operands;  // -1 for none
  };

  JitArguments parameters_;
  std::vector<Step> steps_;
  std::map<int, int> results_;  // the value that each of these parameters gets
};

/// A stretch of code without branches. Every block runs on every site, and its stores take effect
/// where a branch leads to it.
struct JitBlock {
  std::vector<latjit::AnyExpr> branches;  // their conditions
  bool entered = false;
};

class JitSwitch {
 public:
  JitSwitch(latjit::AnyExpr value, JitBlock* otherwise);
  void addCase(const latjit::AnyExpr* constant, JitBlock* block);

 private:
  latjit::AnyExpr value_;
  latjit::AnyExpr reached_;
  JitBlock* otherwise_;
  std::size_t otherwiseBranch_;
};

/// One number of a parameter. Entries count with spin outside colour.
struct JitEntry {
  int parameter = 0;
  int number = 0;
};

/// One exists at a time.
class SiteFunctionBuilder {
 public:
  SiteFunctionBuilder();
  SiteFunctionBuilder(const SiteFunctionBuilder&) = delete;
  SiteFunctionBuilder& operator=(const SiteFunctionBuilder&) = delete;
  ~SiteFunctionBuilder();

  static SiteFunctionBuilder& current();

  /// Gives its number.
  int addParameter(latjit::detail::SiteType type, bool isField);
  latjit::AnyExpr parameter(int number) const;
  latjit::AnyExpr load(JitEntry entry) const;
  /// Gives what the entry then holds.
  latjit::AnyExpr store(JitEntry entry, const latjit::AnyExpr& value);

  // These live as long as the builder.
  latjit::AnyExpr* keep(const latjit::AnyExpr& value) { return &values_.emplace_back(value); }
  JitBlock* newBlock() { return &blocks_.emplace_back(); }
  JitSwitch* newSwitch(const latjit::AnyExpr& value, JitBlock* otherwise);

  /// Where the present block runs.
  latjit::AnyExpr reached() const;
  /// Branches lead forwards only.
  static void branch(const latjit::AnyExpr& condition, JitBlock& block);
  void enter(JitBlock& block);

  SiteFunction finish() const;

 private:
  JitArguments parameters_;
  std::map<int, std::map<int, latjit::AnyExpr>> stored_;  // by parameter and entry
  std::optional<latjit::AnyExpr> condition_;              // none before the first branch
  std::deque<latjit::AnyExpr> values_;
  std::deque<JitBlock> blocks_;
  std::deque<JitSwitch> switches_;
};

}  // namespace QDP::detail
