// The members of SiteValues that apply matrices along the layers. Each layer leaves its value in
// scratch memory. The words are then shared out instead, so that a sweep over the layers runs in
// registers, and each layer reads its result back.
#include <algorithm>

#include "codegen/lowering/site_values.h"

namespace latjit::detail {
namespace {

using Column = std::vector<ir::Value>;

// The formulas are those of BandCode.

Column bandProduct(const Column& x, const Block& d, const Block& e, bool transposed) {
  const std::size_t n = x.size();
  Column y(n);
  for (std::size_t k = 0; k < n; ++k) {
    const std::size_t other = (transposed ? k + 1 : k + n - 1) % n;
    y[k] = fma(e[transposed ? other : k].re, x[other], d[k].re * x[k]);
  }
  return y;
}

Column bandSolution(Column x, const Block& r, const Block& l, const Block& z) {
  x[0] = r[0].re * x[0];
  for (std::size_t k = 1; k < x.size(); ++k) x[k] = fma(l[k].re, x[k - 1], r[k].re * x[k]);
  const ir::Value last = x.back();
  for (std::size_t k = 0; k < x.size(); ++k) x[k] = fma(z[k].re, last, x[k]);
  return x;
}

Column transposedBandSolution(Column x, const Block& r, const Block& l, const Block& z) {
  ir::Value last = x.back();
  for (std::size_t k = 0; k < x.size(); ++k) last = fma(z[k].re, x[k], last);
  x.back() = last;
  for (std::size_t k = x.size() - 1; k > 0; --k) x[k - 1] = fma(l[k].re, x[k], x[k - 1]);
  for (std::size_t k = 0; k < x.size(); ++k) x[k] = r[k].re * x[k];
  return x;
}

}  // namespace

Column SiteValues::swept(int id, int half, Column column) {
  const Node& band = kernel_.nodes[id];
  if (band.op != Op::Band) return column;
  column = swept(band.in[0], half, std::move(column));
  const int part = band.in[2] == kAbsent ? 0 : half;
  const Node& numbers = kernel_.nodes[band.in[1 + part]];
  const auto row = [&](int k) { return hostValue(numbers, ir::i32(k)); };
  const bool down = (band.imm & kBandSweepsDown << part) != 0;
  const bool transposed = (band.imm & kBandTransposed) != 0;
  if (down) std::ranges::reverse(column);
  if (numbers.type.spin.size == 2) {
    column = bandProduct(column, row(0), row(1), transposed);
  } else {
    column = (transposed ? transposedBandSolution : bandSolution)(column, row(0), row(1), row(2));
  }
  if (down) std::ranges::reverse(column);
  return column;
}

void SiteValues::storeInScratch(int band, Value layer, Value word, Value value) {
  value = convert(value, irType(kernel_.nodes[band].type.word));
  lastInScratch_ = builder_.store(scratch_.at(band)(layer, word), {&value, 1});
}

ir::Value SiteValues::loadFromScratch(int band, Value layer, Value word, int after) {
  return builder_.load(irType(kernel_.nodes[band].type.word), scratch_.at(band)(layer, word), 1, 0,
                       false, after);
}

void SiteValues::beginBands() {
  for (const int id : outerBands(kernel_)) {
    int operand = id;
    while (kernel_.nodes[operand].op == Op::Band) operand = kernel_.nodes[operand].in[0];
    scratch_[id] = walk_.reserveScratch(kernel_.nodes[id].type);
    walk_.forOwnLayers([&] {
      enterSite();
      for (int i = 0; const Value& word : allWords(operand, {}))
        storeInScratch(id, walk_.layer(), ir::i32(i++), word);
    });
    unswept_.push_back(id);
    if (!sweepsLate_) sweepBands();
  }
}

void SiteValues::sweepBands() {
  if (unswept_.empty()) return;
  const int filled = walk_.meetTeam(lastInScratch_);
  for (const int id : unswept_) {
    int halves = 1;
    for (int band = id; kernel_.nodes[band].op == Op::Band; band = kernel_.nodes[band].in[0]) {
      if (kernel_.nodes[band].in[2] != kAbsent) halves = 2;
    }
    const int words = kernel_.nodes[id].type.words() / halves;
    Column column(kernel_.nodes[kernel_.nodes[id].in[1]].type.colour.size);
    for (int half = 0; half < halves; ++half) {
      walk_.shareOut(words, [&](Value job) {
        const Value word = job + half * words;
        for (int s = 0; s < std::ssize(column); ++s)
          column[s] = loadFromScratch(id, ir::i32(s), word, filled);
        for (int s = 0; const Value& result : swept(id, half, column))
          storeInScratch(id, ir::i32(s++), word, result);
      });
    }
  }
  unswept_.clear();
  lastSweep_ = walk_.meetTeam(lastInScratch_);
}

Block SiteValues::sweptBlock(int id, const Spin& spin) {
  if (std::ranges::count(unswept_, id) != 0) sweepBands();
  const SiteType type = kernel_.nodes[id].type;
  std::vector<Value> words(type.blockWords());
  for (int i = 0; i < type.blockWords(); ++i) {
    const Value word = spin.index(type.spin) * type.blockWords() + i;
    words[i] = loadFromScratch(id, walk_.layer(), word, lastSweep_);
  }
  return blockOf(words, type);
}

}  // namespace latjit::detail
