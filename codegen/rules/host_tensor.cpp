#include <latjit/detail/host_tensor.h>

#include "codegen/ir/word_type.h"
#include "codegen/rules/random_rules.h"
#include "codegen/rules/tensor_rules.h"

namespace latjit::detail {
namespace {

class HostOperands : public Operands {
 public:
  explicit HostOperands(const HostOperand* operands) : operands_(operands) {}

  SiteType type(int operand) const override { return operands_[operand].type; }

  Block block(int operand, const Spin& at) override {
    const SiteType type = operands_[operand].type;
    Block result = zeroBlock(type);
    withWordType(type.word, [&]<class W>(W /*zero*/) {
      const W* word = static_cast<const W*>(operands_[operand].words);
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
  withWordType(type.word, [&]<class W>(W /*zero*/) {
    W* word = static_cast<W*>(result);
    for (int index = 0; index < type.spin.count(); ++index) {
      for (const Entry& entry : rule(node, source, Spin::ofIndex(type.spin, index))) {
        *word++ = static_cast<W>(entry.re.real());
        if (type.complex) *word++ = static_cast<W>(entry.im.real());
      }
    }
  });
}

}  // namespace latjit::detail
