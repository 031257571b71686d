#include "interpreter.h"

#include <stdexcept>

#include "codegen/ir/builder.h"

namespace latjit::ir {

Interpreter::Interpreter(const Formula& formula) {
  Builder builder(1);
  const Value x = builder.argument(Type::F64, i32(0));
  const Value y = builder.argument(Type::F64, i32(8));
  const Value result = formula(x, y);
  builder.store({x}, {&result, 1});  // the address is never used
  function_ = builder.finish();
  for (const Instruction& each : function_.instructions) {
    values_.push_back({nullptr, each.imm, each.type, false});
  }
}

double Interpreter::operator()(double x, double y) {
  arguments_ = {x, y};
  run(function_.regions[0]);
  return stored_;
}

int Interpreter::instructionCount() const {
  int count = 0;
  for (const Region& region : function_.regions) {
    for (const int id : region.body) {
      const Op op = function_[id].op;
      if (op != Op::Argument && op != Op::Store && op != Op::Bitcast) ++count;
    }
  }
  return count;
}

void Interpreter::run(const Region& region) {
  for (const auto& [carry, next] : region.carried) values_[carry] = values_[function_[carry].in[0]];
  do {
    for (const int id : region.body) values_[id] = evaluate(function_[id]);
    for (const auto& [carry, next] : region.carried) values_[carry] = values_[next];
  } while (region.condition != kNone && values_[region.condition].bits != 0);
}

Value Interpreter::evaluate(const Instruction& instruction) {
  const auto operand = [&](int i) {
    return instruction.in[i] == kNone ? Value{} : values_[instruction.in[i]];
  };
  const Value a = operand(0);
  const Value b = operand(1);
  const Value c = operand(2);
  switch (instruction.op) {
    case Op::Argument: return f64(arguments_.at(a.bits / 8));
    case Op::Neg: return -a;
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Fma: return fma(a, b, c);
    case Op::Fms: return fma(a, b, f64(-c.real()));
    case Op::Sqrt: return sqrt(a);
    case Op::Abs: return abs(a);
    case Op::Floor: return floor(a);
    case Op::Trunc: return trunc(a);
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return a << b;
    case Op::ShrUnsigned: return shiftRightUnsigned(a, b);
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Select: return select(a, b, c);
    case Op::Convert: return convert(a, instruction.type);
    case Op::Bitcast: return bitcast(a, instruction.type);
    case Op::LaneMax:
    case Op::Result: return a;
    case Op::Store: stored_ = b.real(); return {};
    case Op::Loop: run(function_.regions[instruction.imm]); return {};
    default: throw std::logic_error("the interpreter lacks an operation");
  }
}

}  // namespace latjit::ir
