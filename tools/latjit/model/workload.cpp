#include "workload.h"

#include <latjit/backend.h>
#include <latjit/error.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "codegen/rules/codec_rules.h"
#include "runtime/graph/terms.h"
#include "runtime/kernels/kernel.h"
#include "runtime/lattice/lattice.h"
#include "runtime/launch/step_listener.h"

namespace latjit::cli {
namespace {

using detail::BoundProgram;
using detail::Step;

constexpr int kSixteenBitCode = detail::codecCode({.sixteenBits = true});

/// For each node, the number of sites at which one site's statements evaluate it.
std::vector<int> evaluations(const detail::Program& kernel) {
  std::vector<std::set<detail::Offset>> offsets(kernel.nodes.size());
  for (const detail::Statement& statement : kernel.statements) offsets[statement.root].insert({{}});
  std::vector<int> counts(offsets.size());
  for (auto i = std::ssize(kernel.nodes) - 1; i >= 0; --i) {
    const detail::Node& node = kernel.nodes[i];
    counts[i] = static_cast<int>(offsets[i].size());
    for (const int operand : node.in) {
      if (operand == detail::kAbsent) continue;
      for (const detail::Offset& at : offsets[i]) offsets[operand].insert(operandOffset(node, at));
    }
  }
  return counts;
}

/// The same by field slot.
std::map<int, int> readsOfFields(const detail::Program& kernel) {
  const std::vector<int> counts = evaluations(kernel);
  std::map<int, int> reads;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const detail::Node& node = kernel.nodes[i];
    if (node.op == detail::Op::Field) reads[node.imm] = std::max(reads[node.imm], counts[i]);
  }
  return reads;
}

/// The 16-bit numbers that are unpacked or packed for one site and member.
double conversionsOf(const detail::Program& kernel) {
  const std::vector<int> counts = evaluations(kernel);
  double numbers = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const detail::Node& node = kernel.nodes[i];
    const bool decodes = node.op == detail::Op::Decode;
    if ((decodes || node.op == detail::Op::Encode) && (node.imm & kSixteenBitCode) != 0)
      numbers += 0.5 * counts[i] * (decodes ? kernel.nodes[node.in[0]] : node).type.bytes();
  }
  return numbers;
}

void addFaces(detail::Kernel& kernel, int members, KernelCount& count) {
  if (!kernel.needs.shifts) return;
  const detail::HaloPlan& plan = kernel.haloPlan();
  for (std::size_t mu = 0; mu < count.reach.size(); ++mu)
    count.reach[mu] = plan.forwardReach[mu] + plan.backwardReach[mu];
  for (const detail::Halo& halo : plan.halos) {
    if (halo.slots == 0) continue;
    count.faces.push_back({halo.direction, halo.sign, halo.phase, halo.slots,
                           1.0 * halo.slots * halo.wordBytes * (halo.batched ? members : 1),
                           count.oneParity && halo.fromSameParity != halo.fromOtherParity});
  }
}

class StepCounter {
 public:
  explicit StepCounter(Extent extent) : extent_(extent) {
    detail::stepListener = std::bind_front(&StepCounter::hear, this);
  }
  StepCounter(const StepCounter&) = delete;
  StepCounter& operator=(const StepCounter&) = delete;
  ~StepCounter() { detail::stepListener = nullptr; }

  Workload result() {
    for (const auto& [half, bytes] : touched_) workload_.workingSet += bytes;
    return workload_;
  }

 private:
  /// The first iteration ends with a step that is not recorded, or that has been before.
  bool wants(const Step& step, const BoundProgram& bound) {
    if (extent_ == Extent::WholeCall) return true;
    const bool begun = !seen_.empty();
    ended_ |= begun && (!bound.recorded || seen_.contains({&step, &bound}));
    if (ended_ || !bound.recorded) return false;
    seen_.insert({&step, &bound});
    return true;
  }

  void hear(const detail::Lattice& lattice, const Step& step, const BoundProgram& bound) {
    if (wants(step, bound)) workload_.kernels.push_back(countOf(lattice, step, bound));
    before_ = statistics();
  }

  KernelCount countOf(const detail::Lattice& lattice, const Step& step, const BoundProgram& bound) {
    detail::Kernel& kernel = detail::kernelFor(step.kernel);
    KernelCount count{kernel.totals.id.substr(0, detail::kShortIdDigits), kernel.totals.formula,
                      static_cast<double>(statistics().launches - before_.launches)};
    if (lattice.extents.size() != count.reach.size()) return count;  // a table
    const auto volume = static_cast<double>(lattice.localVolume);
    count.bytes = (statistics().bytes - before_.bytes) / volume;
    count.flops = (statistics().flops - before_.flops) / volume;
    count.wide = kernel.needs.wideWords;
    count.oneParity = paritiesOf(step.sites) != detail::kBothParities;
    for (const int slot : step.reductions) {
      ++count.sums;
      count.sumsToHost |=
          !static_cast<detail::ReductionTerm&>(*bound.reductions[slot].get()).onDevice();
    }
    addFields(kernel, step, bound, count);
    const auto members = static_cast<int>(bound.membersFor(step.batched).size());
    const double share = members * (count.oneParity ? 0.5 : 1);
    count.codecFlops = static_cast<double>(kernel.work().codecFlops) * share;
    count.conversions = conversionsOf(kernel.program) * share;
    addFaces(kernel, members, count);
    std::copy_n(lattice.split.begin(), count.reach.size(), workload_.selfExchange.begin());
    return count;
  }

  void addFields(const detail::Kernel& kernel, const Step& step, const BoundProgram& bound,
                 KernelCount& count) {
    std::map<int, int> reads = readsOfFields(kernel.program);
    for (int i = 0; i < std::ssize(step.fields); ++i) {
      const detail::FieldUse& use = step.fields[i];
      const detail::Slot& slot = kernel.signature.fields[i];
      if (!use.inMemory() || !slot.bySite) continue;
      const double halfBytes = 0.5 * slot.type.bytes();
      const int halvesRead = reads[i] * (count.oneParity ? 1 : 2);
      for (const int member : bound.membersFor(slot.batched)) {
        if (use.read != 0)
          count.reloads += std::max(0, halvesRead - std::popcount(use.read)) * halfBytes;
        const void* const address = memberOf(bound.fields[use.slot], member).buffer->address();
        for (const int parity : {1, 2}) {
          if (((use.read | use.written) & parity) != 0) touched_[{address, parity}] = halfBytes;
        }
      }
    }
  }

  Extent extent_;
  Statistics before_ = statistics();
  std::set<std::pair<const Step*, const BoundProgram*>> seen_;
  bool ended_ = false;
  std::map<std::pair<const void*, int>, double> touched_;  // by memory and parity
  Workload workload_;
};

}  // namespace

Workload countWorkload(const std::function<void()>& call, Extent extent) {
  synchronize();
  StepCounter counter(extent);
  call();
  synchronize();
  Workload workload = counter.result();
  if (workload.kernels.empty()) throw InternalError("the code to be modelled ran no kernel");
  return workload;
}

}  // namespace latjit::cli
