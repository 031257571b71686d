// Takes down the statements of a block.
#include <latjit/detail/rewriting.h>

#include <algorithm>
#include <utility>

#include "runtime/graph/observer.h"
#include "runtime/graph/terms.h"
#include "runtime/process/turn.h"

namespace latjit::detail {
namespace {

class StatementTracer final : public Observer {
 public:
  StatementTracer(const Ref& input, Tracing tracing)
      : input_(input), runs_(tracing == Tracing::WhileRunning), outer_(observer) {
    observer = this;
    if (runs_ && outer_ != nullptr) giveUp();
  }
  StatementTracer(const StatementTracer&) = delete;
  StatementTracer& operator=(const StatementTracer&) = delete;
  ~StatementTracer() override { observer = outer_; }

  bool assign(const Ref& target, const Ref& value, const Selection& sites) override {
    if (isBatch(target) || asField(target).entries != 0 || target.get() == input_.get())
      return giveUp();
    statements->push_back(
        {target, value, sites.partition == Partition::Whole ? heldSites(target) : sites});
    return !runs_;
  }

  /// The copy of a variable is a statement, and that of anything else another constant.
  Ref copy(const Ref& field) override {
    const auto writes = [&](const TracedStatement& s) { return s.target.get() == field.get(); };
    if (field.get() != input_.get() && std::ranges::none_of(*statements, writes)) return {};
    Ref made = newField(typeOfNode(field), geometryOf(field), heldSites(field));
    detail::assign(made, field, {});
    return made;
  }

  bool swap(const Ref& /*a*/, const Ref& /*b*/) override { return giveUp(); }
  bool setCodec(const Ref& /*field*/, Codec /*codec*/) override { return false; }
  void hostUses(const Ref& /*value*/) override { giveUp(); }

  std::optional<std::vector<TracedStatement>> statements{std::in_place};

 private:
  /// The rest of the block runs as it would have.
  bool giveUp() {
    statements.reset();
    observer = outer_;
    return false;
  }

  const Ref& input_;
  bool runs_;
  Observer* outer_;
};

}  // namespace

std::optional<std::vector<TracedStatement>> traceStatements(const Ref& input, Tracing tracing,
                                                            const std::function<void()>& block) {
  const Reservation reservation;
  separateMovedFields();
  StatementTracer tracer(input, tracing);
  block();
  separateMovedFields();
  return std::move(tracer.statements);
}

}  // namespace latjit::detail
