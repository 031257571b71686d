#include <latjit/detail/host_tensor.h>

#include "codegen/random_rules.h"
#include "codegen/tensor_rules.h"

namespace latjit::detail {
namespace {

/// Calls `use` with `words` as a pointer to the C++ type of the word.
template <class Use>
void withWords(Word word, void* words, Use use) {
  switch (word) {
    case Word::Bool: return use(static_cast<bool*>(words));
    case Word::I32: return use(static_cast<std::int32_t*>(words));
    case Word::I64: return use(static_cast<std::int64_t*>(words));
    case Word::F32: return use(static_cast<float*>(words));
    case Word::F64: return use(static_cast<double*>(words));
  }
}

class HostOperands : public Operands {
 public:
  explicit HostOperands(const HostOperand* operands) : operands_(operands) {}

  SiteType type(int operand) const override { return operands_[operand].type; }

  Block block(int operand, const Spin& at) override {
    const SiteType type = operands_[operand].type;
    Block result = zeroBlock(type);
    withWords(type.word, const_cast<void*>(operands_[operand].words), [&](const auto* word) {
      word += at.index(type.spin).bits * type.blockWords();
      for (Entry& entry : result) {
        entry.re = ir::constant(irType(type.word), *word++);
        if (type.complex) entry.im = ir::constant(irType(type.word), *word++);
      }
    });
    return result;
  }

 private:
  const HostOperand* operands_;
};

}  // namespace

void evaluateOnHost(Op op, int imm, SiteType type, void* result,
                    std::initializer_list<HostOperand> operands) {
  const Node node{.op = op, .type = type, .imm = imm};
  HostOperands source(operands.begin());
  const auto rule = op == Op::Uniform || op == Op::Gaussian ? applyRandomRule : applyTensorRule;
  withWords(type.word, result, [&]<class W>(W* word) {
    for (int index = 0; index < type.spin.count(); ++index) {
      for (const Entry& entry : rule(node, source, Spin::ofIndex(type.spin, index))) {
        *word++ = static_cast<W>(entry.re.real());
        if (type.complex) *word++ = static_cast<W>(entry.im.real());
      }
    }
  });
}

}  // namespace latjit::detail
