#include "codegen/plan/forwarding.h"

#include <algorithm>
#include <optional>

#include "codegen/plan/constants.h"
#include "codegen/plan/cost.h"

namespace latjit::detail {
namespace {

/// Shifts inside shifts cross ranks one after the other. So forwarding nests no more than a staple
/// does, and that only for a value that is read at one offset.
constexpr int kMostNestedShifts = 2;
/// What a batch is taken to have.
constexpr int kLikelyMembers = 8;
/// A long sum stops growing at this share of a kernel, so that its last term's parts still fit.
constexpr double kFullLoad = 0.85;

/// Calls `use` with 0 for even and 1 for odd.
template <class Use>
void forEachParity(Parities parities, const Use& use) {
  for (int parity = 0; parity < 2; ++parity) {
    if ((parities >> parity & 1) != 0) use(parity);
  }
}

class Forwarding {
 public:
  explicit Forwarding(Rewriting& program)
      : program_(program),
        statements_(program.statements),
        readers_(statements_.size()),
        stays_(statements_.size()),
        writers_(program.fieldCount()) {
    for (int i = 0; i < std::ssize(statements_); ++i) {
      noteReads(i);
      if (statements_[i].action == Action::Assign) noteWrite(i);
    }
    for (int field = 0; field < program.fieldCount(); ++field) {
      if (!program.dies(field)) keepLatest(field, kBothParities);
    }
  }

  bool run() {
    std::vector<Statement> kept;
    for (int i = 0; i < std::ssize(statements_); ++i) {
      if (!forward(i)) kept.push_back(statements_[i]);
    }
    const bool changed = kept.size() != statements_.size();
    statements_ = std::move(kept);
    return changed;
  }

 private:
  int latestWriter(int field, int parity) const {
    return writers_[field][parity].empty() ? kAbsent : writers_[field][parity].back();
  }

  void keepLatest(int field, Parities parities) {
    forEachParity(parities, [&](int parity) {
      if (const int writer = latestWriter(field, parity); writer != kAbsent) stays_[writer] = true;
    });
  }

  void noteReads(int reader) {
    for (const FieldRead& read : program_.readsOf(statements_[reader])) {
      const int writer = latestWriter(read.field, read.parities == paritiesOf(Sites::Odd) ? 1 : 0);
      const bool mixes = read.parities == kBothParities && writer != latestWriter(read.field, 1);
      if (mixes || read.steers || read.lookedUp || program_.isRigid(statements_[reader].root)) {
        keepLatest(read.field, read.parities);
      } else if (writer != kAbsent) {
        readers_[writer].push_back(reader);
      }
    }
  }

  void noteWrite(int writer) {
    const Statement& statement = statements_[writer];
    const Parities written = paritiesOf(statement.sites);
    // Under a mask, old and new values mix.
    if (statement.guard != kAbsent) keepLatest(statement.target, written);
    stays_[writer] = statement.guard != kAbsent || program_.isRigid(statement.root) ||
                     program_.nodes()[statement.root].op == Op::Encode;
    forEachParity(written,
                  [&](int parity) { writers_[statement.target][parity].push_back(writer); });
  }

  bool overwrittenBetween(const FieldRead& read, int first, int last) const {
    bool overwritten = false;
    forEachParity(read.parities, [&](int parity) {
      const std::vector<int>& writers = writers_[read.field][parity];
      const auto next = std::ranges::upper_bound(writers, first);
      overwritten |= next != writers.end() && *next < last;
    });
    return overwritten;
  }

  /// Changes nothing unless it succeeds.
  bool forward(int writer) {
    const Statement& statement = statements_[writer];
    const std::vector<int>& readers = readers_[writer];
    if (statement.action != Action::Assign || stays_[writer] || readers.empty()) return false;
    const std::vector<FieldRead> inputs = program_.readsOf(statement);
    const auto lost = [&](const FieldRead& input) {
      return overwrittenBetween(input, writer, readers.back());
    };
    if (std::ranges::any_of(inputs, lost)) return false;
    const Cost cost = costOf(program_.nodes(), statement.root);
    if (!cost.fitsKernel() || !pays(writer, inputs, cost)) return false;

    std::vector<int> roots;
    for (const int reader : readers) {
      const std::optional<int> root = joined(statement, cost, statements_[reader]);
      if (!root) return false;
      roots.push_back(*root);
    }
    for (std::size_t i = 0; i < roots.size(); ++i) statements_[readers[i]].root = roots[i];
    return true;
  }

  /// Of those inputs that are not among `others`.
  int bytesOf(const std::vector<FieldRead>& inputs, const std::vector<FieldRead>& others) const {
    int bytes = 0;
    for (const FieldRead& input : inputs) {
      if (!std::ranges::binary_search(others, input.field, {}, &FieldRead::field))
        bytes += program_.bytesOf(input.field);
    }
    return bytes;
  }

  bool pays(int writer, const std::vector<FieldRead>& inputs, const Cost& cost) {
    const Statement& statement = statements_[writer];
    const int bytes = program_.bytesOf(statement.target);
    const double moreLoads = kCachedPrice * std::max(0, cost.loadedBytes - bytes);
    double stored = kLaunchPrice + bytesOf(inputs, {}) + cost.workPrice + bytes;
    double forwarded = 0;
    bool inOneKernel = true;
    for (const int index : readers_[writer]) {
      const Statement& reader = statements_[index];
      const std::vector<FieldRead> reads = program_.readsOf(reader);
      const FieldRead& read = *std::ranges::find(reads, statement.target, &FieldRead::field);
      const int evaluations =
          read.offsets * (reader.batched && !statement.batched ? kLikelyMembers : 1);
      stored += bytes;
      forwarded += bytesOf(inputs, reads) + evaluations * cost.workPrice +
                   (evaluations - 1) * moreLoads +
                   read.offsets * priceOfJoining(cost, costOf(program_.nodes(), reader.root));
      inOneKernel &= !read.shifted && reader.sites == statement.sites;
    }
    // Registers can then take it to all readers, and the work is done once.
    if (inOneKernel && readers_[writer].size() > 1 && cost.workPrice > 0) return false;
    return forwarded < stored;
  }

  /// The reader's root with the value's formula in it, if that makes a good kernel.
  std::optional<int> joined(const Statement& value, const Cost& valueCost,
                            const Statement& reader) {
    const std::vector<FieldRead> reads = program_.readsOf(reader);
    const FieldRead& read = *std::ranges::find(reads, value.target, &FieldRead::field);
    // An earlier forwarding may have brought it a read of the other parity.
    if ((read.parities & ~paritiesOf(value.sites)) != 0) return {};

    const int root = substituted(value, reader.root);
    const int depth = std::max({read.offsets == 1 ? kMostNestedShifts : 1,
                                program_.shiftDepth(value.root), program_.shiftDepth(reader.root)});
    if (program_.shiftDepth(root) > depth) return {};
    Cost cost = costOf(program_.nodes(), root);
    cost += costOfAction(reader, program_.nodes()[root]);
    for (const int id : {reader.guard, reader.groups}) {
      if (id != kAbsent) cost += costOf(program_.nodes(), id);
    }
    if (cost.load() > (valueCost.load() > kFullLoad / 2 ? kFullLoad : 1)) return {};
    return root;
  }

  int asLoaded(int id, bool batched) {
    const Node node = program_.nodes()[id];
    return program_.add({Op::Convert, node.type, batched, kAsLoaded, {id, kAbsent, kAbsent}});
  }

  int substituted(const Statement& value, int root) {
    const bool isZero = program_.nodes()[value.root].op == Op::Zero;
    const bool plain = !program_.holdsConstants(value.root) &&
                       program_.nodes()[value.root].batched == value.batched;
    const int formula = plain ? value.root : asLoaded(value.root, value.batched);
    return program_.rebuilt(root, [&](int /*id*/, const Node& node) {
      if (node.op == Op::Field && node.imm == value.target) return formula;
      const bool addsZero =
          isZero && ((node.op == Op::Add && node.in[0] == formula) ||
                     ((node.op == Op::Add || node.op == Op::Sub) && node.in[1] == formula));
      if (!addsZero) return program_.add(node);
      const int other = node.in[node.in[0] == formula ? 1 : 0];
      const Node& rest = program_.nodes()[other];
      if (rest.type != node.type || rest.batched != node.batched) return program_.add(node);
      // A mere copy would keep the sign of a zero, which the sum loses.
      const bool bare = rest.op == Op::Field || program_.holdsConstants(other);
      return bare ? asLoaded(other, node.batched) : other;
    });
  }

  Rewriting& program_;
  std::vector<Statement>& statements_;
  std::vector<std::vector<int>> readers_;  // of each statement's value
  std::vector<bool> stays_;
  std::vector<std::array<std::vector<int>, 2>> writers_;  // by field and parity, in order
};

}  // namespace

bool forwardValues(Rewriting& program) { return Forwarding(program).run(); }

}  // namespace latjit::detail
