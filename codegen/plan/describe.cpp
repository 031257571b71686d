#include "codegen/plan/describe.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <algorithm>
#include <cctype>
#include <sstream>
#include <string_view>

namespace latjit::detail {
namespace {

#define LATJIT_OP_TEXT(name) std::string_view(#name),
constexpr std::array kOps{LATJIT_OPS(LATJIT_OP_TEXT)};
#undef LATJIT_OP_TEXT
constexpr std::array<std::string_view, 5> kWords{"bool", "i32", "i64", "f32", "f64"};
constexpr std::array<std::string_view, 3> kRanks{"scalar", "vector", "matrix"};
constexpr std::array<std::string_view, 3> kActions{"assign", "sum", "max"};
constexpr std::array<std::string_view, 2> kLifetimes{"kept", "transient"};
constexpr std::array<std::string_view, 2> kReality{"real", "complex"};
constexpr std::array<std::string_view, 2> kBatching{"single", "batched"};

template <class Names, class Enum>
std::string_view nameOf(const Names& names, Enum value) {
  return names[static_cast<std::size_t>(value)];
}

template <class Names, class Enum>
void readName(std::istream& in, const Names& names, Enum& value) {
  std::string word;
  in >> word;
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) return in.setstate(std::ios::failbit);
  value = static_cast<Enum>(found - names.begin());
}

Node readNode(std::istream& in) {
  Node node;
  readName(in, kOps, node.op);
  in >> node.imm >> node.in[0] >> node.in[1] >> node.in[2];
  readName(in, kWords, node.type.word);
  readName(in, kReality, node.type.complex);
  for (Level* level : {&node.type.spin, &node.type.colour}) {
    int size = 0;
    readName(in, kRanks, level->rank);
    in >> size;
    level->size = static_cast<std::uint8_t>(size);
  }
  readName(in, kBatching, node.batched);
  return node;
}

Statement readStatement(std::istream& in) {
  Statement statement;
  readName(in, kActions, statement.action);
  in >> statement.target >> statement.root >> statement.guard >> statement.groups;
  readName(in, kBatching, statement.batched);
  readName(in, kLifetimes, statement.transient);
  if (statement.guard != kAbsent) statement.sites = Sites::Masked;
  return statement;
}

const char* infixOf(Op op) {
  switch (op) {
    case Op::Add: return " + ";
    case Op::Sub: return " - ";
    case Op::Mul: return " * ";
    case Op::Div: return " / ";
    case Op::Equal: return " == ";
    default: return nullptr;
  }
}

void appendFormula(const Program& kernel, int id, std::size_t limit, std::string& text) {
  if (text.size() > limit) return;
  const Node& node = kernel.nodes[id];
  if (node.op == Op::Field || node.op == Op::Scalar) {
    text += fmt::format("{}{}", node.op == Op::Field ? 'f' : 's', node.imm);
    return;
  }
  if (node.op == Op::Lookup || node.op == Op::Total) {
    text += fmt::format("{}{}", node.op == Op::Lookup ? "table" : "total", node.imm);
    return;
  }
  const char* const infix = infixOf(node.op);
  if (infix == nullptr) {
    const std::string_view name = nameOf(kOps, node.op);
    text += fmt::format("{}{}(", static_cast<char>(std::tolower(name[0])), name.substr(1));
  }
  for (int k = 0; k < 3 && node.in[k] != kAbsent; ++k) {
    if (k > 0) text += infix != nullptr ? infix : ", ";
    const Op inner = kernel.nodes[node.in[k]].op;
    const bool chained = k == 0 && (inner == node.op || node.op == Op::Add);
    const bool brackets = infix != nullptr && infixOf(inner) != nullptr && !chained;
    if (brackets) text += '(';
    appendFormula(kernel, node.in[k], limit, text);
    if (brackets) text += ')';
  }
  if (node.op == Op::Shift) {
    text += fmt::format(", {}{}", shiftSign(node) > 0 ? '+' : '-', shiftDirection(node));
  }
  if (node.op == Op::Coordinate) text += std::to_string(node.imm);
  if (infix == nullptr) text += ')';
}

}  // namespace

std::string describe(const Program& kernel) {
  std::string text;
  for (const Node& node : kernel.nodes) {
    const SiteType type = node.type;
    text += fmt::format("node {} {} {} {} {} {} {} {} {} {}\n", nameOf(kOps, node.op), node.imm,
                        fmt::join(node.in, " "), nameOf(kWords, type.word),
                        nameOf(kReality, type.complex), nameOf(kRanks, type.spin.rank),
                        type.spin.size, nameOf(kRanks, type.colour.rank), type.colour.size,
                        nameOf(kBatching, node.batched));
  }
  for (const Statement& statement : kernel.statements) {
    text +=
        fmt::format("statement {} {} {} {} {} {} {}\n", nameOf(kActions, statement.action),
                    statement.target, statement.root, statement.guard, statement.groups,
                    nameOf(kBatching, statement.batched), nameOf(kLifetimes, statement.transient));
  }
  return text;
}

Program parseDescription(const std::string& text) {
  Program kernel;
  std::istringstream in(text);
  for (std::string kind; in >> kind;) {
    if (kind == "node") {
      kernel.nodes.push_back(readNode(in));
    } else {
      kernel.statements.push_back(readStatement(in));
    }
  }
  if (kernel.statements.empty() || describe(kernel) != text) {
    throw Error("the kernel description is not one that this version of latjit writes");
  }
  return kernel;
}

std::string formula(const Program& kernel, std::size_t limit) {
  std::string text;
  for (const Statement& statement : kernel.statements) {
    if (!text.empty()) text += "; ";
    const bool assigns = statement.action == Action::Assign;
    if (statement.transient) text += "let ";
    text += assigns ? fmt::format("f{}", statement.target) : nameOf(kActions, statement.action);
    if (statement.groups != kAbsent) text += "Multi";
    if (statement.guard != kAbsent) text += "[subset]";
    text += assigns ? " = " : "(";
    appendFormula(kernel, statement.root, limit, text);
    if (!assigns) text += ')';
  }
  return text.size() > limit ? text.substr(0, limit) + "..." : text;
}

}  // namespace latjit::detail
