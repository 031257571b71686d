// The members of SiteValues that apply matrices along the layers. For a sweep, each layer leaves
// its value in scratch memory. The words are then shared out instead, so that the sweep runs in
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
  if (!sweeps(kernel_.nodes, band)) return column;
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

void SiteValues::sweepBands() {
  for (const int id : outerBands(kernel_)) {
    const SiteType type = kernel_.nodes[id].type;
    int halves = 1;
    int operand = id;
    for (; sweeps(kernel_.nodes, kernel_.nodes[operand]); operand = kernel_.nodes[operand].in[0]) {
      if (kernel_.nodes[operand].in[2] != kAbsent) halves = 2;
    }
    const SiteWalk::Scratch scratch = walk_.reserveScratch(type);
    int lastStore = ir::kNone;
    const auto store = [&](Value layer, Value word, Value value) {
      value = convert(value, irType(type.word));
      lastStore = builder_.store(scratch(layer, word), {&value, 1});
    };
    walk_.forOwnLayers([&] {
      enterSite();
      for (int i = 0; const Value& word : allWords(operand, {}))
        store(walk_.layerAt({}), ir::i32(i++), word);
    });
    const int filled = walk_.meetTeam(lastStore);
    Column column(kernel_.nodes[kernel_.nodes[id].in[1]].type.colour.size);
    for (int half = 0; half < halves; ++half) {
      walk_.shareOut(type.words() / halves, [&](Value job) {
        const Value word = job + half * (type.words() / halves);
        for (int s = 0; Value & value : column)
          value =
              builder_.load(irType(type.word), scratch(ir::i32(s++), word), 1, 0, false, filled);
        for (int s = 0; const Value& value : swept(id, half, column))
          store(ir::i32(s++), word, value);
      });
    }
    bands_[id] = {scratch, walk_.meetTeam(lastStore)};
  }
}

Block SiteValues::banded(int id, const Offset& at, const Spin& spin) {
  const Node& band = kernel_.nodes[id];
  if (loadsNeighbour(kernel_.nodes, band)) return withNeighbour(band, at, spin);
  const auto& [scratch, after] = bands_.at(id);
  std::vector<Value> words(band.type.blockWords());
  for (int i = 0; i < std::ssize(words); ++i) {
    const ir::Address address =
        scratch(walk_.layerAt({}), spin.index(band.type.spin) * band.type.blockWords() + i);
    words[i] = builder_.load(irType(band.type.word), address, 1, 0, false, after);
  }
  return blockOf(words, band.type);
}

/// With the bits of `bandProduct`.
Block SiteValues::withNeighbour(const Node& band, const Offset& at, const Spin& spin) {
  const int part = band.in[2] != kAbsent && 2 * spin.row.bits >= band.type.spin.size ? 1 : 0;
  const Node& numbers = kernel_.nodes[band.in[1 + part]];
  const int layers = numbers.type.colour.size;
  const bool down = (band.imm & kBandSweepsDown << part) != 0;
  const bool transposed = (band.imm & kBandTransposed) != 0;
  Offset beside = at;
  beside[kLayerDirection] += down != transposed ? 1 : -1;
  const auto number = [&](int row, const Offset& of) {
    const Value k = down ? layers - 1 - walk_.layerAt(of) : walk_.layerAt(of);
    return builder_.argument(
        irType(band.type.word),
        (k + row * layers) * storedBytes(band.type.word) + arguments.scalars[numbers.imm]);
  };
  std::vector<Value> words = wordsOf(block(band.in[0], at, spin), band.type.complex);
  const std::vector<Value> others = wordsOf(block(band.in[0], beside, spin), band.type.complex);
  for (std::size_t i = 0; i < words.size(); ++i)
    words[i] = fma(number(1, transposed ? beside : at), others[i], number(0, at) * words[i]);
  return blockOf(words, band.type);
}

}  // namespace latjit::detail
