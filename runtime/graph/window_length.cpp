#include "runtime/graph/window_length.h"

#include <algorithm>

namespace latjit::detail {
namespace {

constexpr std::size_t kHashedStatements = 8;
constexpr std::size_t kLongWindow = 96;
constexpr std::size_t kLongestWindow = 256;

}  // namespace

int WindowLength::countDeaths(const StatementBlock& block) {
  for (; seenNames_ < block.names().size(); ++seenNames_)
    living_.push_back(block.names()[seenNames_].field.get());
  const auto hasDied = [](const Term* field) { return field->owners() == 1; };
  return static_cast<int>(std::erase_if(living_, hasDied));
}

void WindowLength::hashNewNodes(const Program& program) {
  std::uint64_t hash = 0;
  for (; hashedNodes_ < program.nodes.size(); ++hashedNodes_) {
    const Node& node = program.nodes[hashedNodes_];
    const int imm = hasFieldSlot(node.op) || node.op == Op::Scalar ? 0 : node.imm;
    hash = (hash + static_cast<std::uint64_t>(node.op) + (static_cast<std::uint64_t>(imm) << 8)) *
           0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  recentText_ = (recentText_ << 64 / kHashedStatements) + hash;
}

bool WindowLength::endsHere(const StatementBlock& block) {
  const Program& program = block.bound.program;
  const std::size_t length = program.statements.size();
  if (length == 0) return false;
  hashNewNodes(program);
  const Merit merit{countDeaths(block), recentText_};
  if (length >= kLongWindow) return merit >= best_ || length >= kLongestWindow;
  if (length >= kHashedStatements) best_ = std::max(best_, merit);
  return false;
}

void WindowLength::clear() {
  best_ = {};
  recentText_ = hashedNodes_ = seenNames_ = 0;
  living_.clear();
}

}  // namespace latjit::detail
