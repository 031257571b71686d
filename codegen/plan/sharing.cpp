#include "codegen/plan/sharing.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "codegen/plan/cost.h"

namespace latjit::detail {
namespace {

class Sharing {
 public:
  explicit Sharing(Rewriting& program)
      : program_(program),
        versions_(program.fieldCount()),
        values_(program.statements.size()),
        temporaries_(program.statements.size()) {
    for (int i = 0; i < std::ssize(program.statements); ++i) {
      const Statement& statement = program.statements[i];
      if (statement.guard == kAbsent && !program.isRigid(statement.root)) numberValues(i);
      if (statement.action == Action::Assign) ++versions_[statement.target];
    }
  }

  void run() {
    std::vector<Statement> result;
    for (int i = 0; i < std::ssize(program_.statements); ++i) {
      Statement statement = program_.statements[i];
      if (!values_[i].empty()) chooseIn(i, result);
      if (!temporaries_[i].empty()) statement.root = withTemporaries(i);
      result.push_back(statement);
    }
    program_.statements = std::move(result);
  }

 private:
  /// Only values at a statement's own site are shared.
  bool isHere(int id) const { return program_.nodes()[id].op != Op::Shift; }

  /// Nodes get the same number if they are equal and no field in them was written in between.
  void numberValues(int index) {
    const Statement& statement = program_.statements[index];
    std::unordered_map<int, int>& values = values_[index];
    for (const int id : program_.below(statement.root)) {
      Node node = program_.nodes()[id];
      for (int& operand : node.in) operand = operand == kAbsent ? operand : values[operand];
      if (hasFieldSlot(node.op)) node.in[2] = versions_[node.imm];
      values[id] = numbers_.try_emplace(node, static_cast<int>(numbers_.size())).first->second;
    }
    for (const int id : program_.below(statement.root, [&](int id) { return isHere(id); }))
      usersOf(index, id).push_back(index);
  }

  /// The statements, on the same sites, that compute what this node of that statement does.
  std::vector<int>& usersOf(int index, int id) {
    return users_[{values_[index].at(id), program_.statements[index].sites}];
  }

  bool pays(int id, int users) const {
    const Cost cost = costOf(program_.nodes(), id);
    // Some of what it loads comes from a cache, or is needed anyway.
    const double saved = (users - 1) * (cost.workPrice + kCachedPrice * cost.loadedBytes);
    return cost.workPrice > 0 &&
           saved > (users + 1) * program_.nodes()[id].type.bytes() + kLaunchPrice;
  }

  /// Takes the outermost values that pay, and appends the statements that make them.
  void chooseIn(int index, std::vector<Statement>& result) {
    const Statement& statement = program_.statements[index];
    const auto open = [&](int id) { return isHere(id) && !temporaries_[index].contains(id); };
    std::unordered_map<int, std::size_t> refused;  // with how many users a value above did not pay
    const std::vector<int> nodes = program_.below(statement.root, open);
    for (const int id : nodes | std::views::reverse) {
      const Node node = program_.nodes()[id];
      std::vector<int> users = usersOf(index, id);
      std::erase_if(users, [&](int user) { return user < index; });
      if (users.size() < 2 || users[0] != index || program_.holdsConstants(id)) continue;
      if (users.size() <= refused[id] || !pays(id, static_cast<int>(users.size()))) {
        for (const int operand : node.in) refused[operand] = users.size();
        continue;
      }
      const int slot = program_.newTemporary(node.type);
      result.push_back(
          {.root = id, .target = slot, .sites = statement.sites, .batched = node.batched});
      const int field = program_.add({Op::Field, node.type, node.batched, slot});
      for (const int user : users) temporaries_[user][id] = field;
      for (const int part : program_.below(id, [&](int below) { return isHere(below); })) {
        std::erase_if(usersOf(index, part),
                      [&](int user) { return std::ranges::binary_search(users, user); });
      }
    }
  }

  int withTemporaries(int index) {
    const std::map<int, int>& temporaries = temporaries_[index];
    const auto change = [&](int id, const Node& node) {
      const auto found = temporaries.find(id);
      return found != temporaries.end() ? found->second : program_.add(node);
    };
    return program_.rebuilt(program_.statements[index].root, change,
                            [&](int id) { return isHere(id); });
  }

  Rewriting& program_;
  std::vector<int> versions_;  // of each field
  std::unordered_map<Node, int, NodeHash> numbers_;
  std::vector<std::unordered_map<int, int>> values_;  // by statement and node
  std::map<std::pair<int, Sites>, std::vector<int>> users_;
  std::vector<std::map<int, int>> temporaries_;  // by statement: the field that replaces a node
};

}  // namespace

void shareSubexpressions(Rewriting& program) { Sharing(program).run(); }

}  // namespace latjit::detail
