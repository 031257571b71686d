#include "codegen/emit/peak_probe.h"

#include <cstddef>

#include "codegen/ir/builder.h"
#include "codegen/rules/tensor_rules.h"

namespace latjit::detail {
namespace {

constexpr int kChains = 12;  // covers the latency of two pipelines, within 16 registers
constexpr int kUnrolled = 16;
constexpr int kTrips = 4096;

}  // namespace

Source generatePeakProbe(Word word, int lanes, const Target& target) {
  using ir::Value;
  ir::Builder builder(lanes);
  const Value result = builder.argument(ir::Type::Pointer, ir::i32(0));
  const Value factor = convertWord(
      builder.argument(ir::Type::F64, ir::i32(offsetof(PeakProbeArguments, factor))), word);
  std::vector<Value> chains(kChains);
  for (int i = 0; i < kChains; ++i) chains[i] = factor + i;
  chains = builder.repeat(kTrips, chains, [&](Value /*trip*/, std::vector<Value>& state) {
    for (int step = 0; step < kUnrolled; ++step) {
      for (Value& x : state) x = fma(x, factor, factor);
    }
  });
  Value total = ir::constant(irType(word), 0);
  for (const Value& x : chains) total = total + x;
  builder.store({result}, {&total, 1});

  ir::Function function = builder.finish();
  function.argumentBytes = sizeof(PeakProbeArguments);
  return {emit(function, target), function.flops * lanes};
}

}  // namespace latjit::detail
