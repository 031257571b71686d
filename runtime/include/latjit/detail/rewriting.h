// Statements as values, and formulas made from other formulas.
#pragma once

#include <latjit/detail/inspection.h>

#include <array>
#include <functional>
#include <optional>

namespace latjit::detail {

struct TracedStatement {
  Ref target;
  Ref value;
  Selection sites;
};

enum class Tracing : bool { InsteadOfRunning, WhileRunning };

/// The statements of `block`, in which `input` is the variable. There are none if it does anything
/// but assign to single fields, such as reading on the host.
std::optional<std::vector<TracedStatement>> traceStatements(const Ref& input, Tracing tracing,
                                                            const std::function<void()>& block);

/// Whether statements now go into a recording.
bool recording();

/// Gets a node and the images of its operands, and gives the node's image.
using RewriteRule = std::function<Ref(const Ref& node, const std::array<Ref, 3>& operands)>;

/// Applies the rule to each node once, operands first. Look-ups in tables are leaves, and so is
/// noise that holds no lift.
Ref rewritten(const Ref& formula, const RewriteRule& rule);
/// The node's operation on other operands; a leaf as it is.
Ref withOperands(const Ref& node, const std::array<Ref, 3>& operands);
/// A leaf other than a field in another word. A host value is converted at once.
Ref leafInWord(const Ref& leaf, Word word);

}  // namespace latjit::detail
