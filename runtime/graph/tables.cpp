// A table is a field on a one-dimensional lattice that every rank has whole. That lattice's extent
// is odd, so on every back end the entries lie in plain order, and statements on tables are
// ordinary kernels.
#include <fmt/format.h>
#include <latjit/detail/device_graph.h>
#include <latjit/error.h>

#include <cstring>
#include <numeric>

#include "codegen/rules/accumulator.h"
#include "runtime/graph/observer.h"
#include "runtime/graph/recorder.h"
#include "runtime/graph/survey.h"
#include "runtime/lattice/lattice.h"
#include "runtime/memory/field_memory.h"
#include "runtime/process/turn.h"

namespace latjit::detail {
namespace {

constexpr int kMaxEntries = 1 << 26;
constexpr int kMaxSummedEntries = 1 << 20;
constexpr int kMaxTableCopies = 255;
/// This many accumulators need no copies to keep warps apart.
constexpr int kEntriesWithoutCopies = 32;

/// Has at least one spare site.
Geometry tableGeometry(int entries, Backend backend) {
  static auto* const known = new std::map<std::pair<int, Backend>, Geometry>;
  const std::pair key{(entries + 1) | 1, backend};
  if (!known->contains(key))
    known->emplace(key, Geometry({key.first}, backend, {.replicated = true}));
  return known->at(key);
}

Ref integerValue(int number) { return hostValue({Word::I32}, &number); }

Ref tableTerm(Op op, SiteType type, const Ref& table, const std::array<Ref, 3>& operands) {
  auto* const term = new TableTerm(op, type);
  term->table = table;
  term->in = {operands[0].get(), operands[1].get(), operands[2].get()};
  for (Term* operand : term->in) {
    if (operand == nullptr) break;
    operand->hold();
    term->batched |= operand->batched;
  }
  return Ref(term);
}

/// The expression, with each table's own entry as a field of the target's lattice.
Ref entryByEntry(Term& term, const FieldTerm& target, std::map<Term*, Ref>& known) {
  if (term.op != Op::Lookup && term.in[0] == nullptr) return Ref(&term);
  if (known.contains(&term)) return known[&term];
  const auto operand = [&](int k) {
    return term.in[k] != nullptr ? entryByEntry(*term.in[k], target, known) : Ref();
  };
  if (term.op != Op::Lookup)
    return known[&term] = apply(term.op, term.type, term.imm, operand(0), operand(1), operand(2));
  const auto& lookup = static_cast<TableTerm&>(term);
  if (!lookup.ownEntry) return known[&term] = lookUp(lookup.table, operand(0));
  const int entries = entriesOf(lookup.table);
  if (entries == target.entries) return lookup.table;
  if (entries == 1) return Ref(&term);
  throw Error(
      fmt::format("a table of {} entries was assigned from one of {}: give them one size, or name "
                  "an entry with []",
                  target.entries, entries));
}

template <class W>
void copyWords(const void* words, std::vector<double>& numbers) {
  std::copy_n(static_cast<const W*>(words), numbers.size(), numbers.begin());
}

}  // namespace

Ref newTable(SiteType type, int entries, Backend backend, const void* words) {
  if (entries < 1 || entries > kMaxEntries) {
    throw Error(
        fmt::format("a table of {} entries was asked for: give 1 to {}", entries, kMaxEntries));
  }
  const Turn turn;
  const Geometry geometry = tableGeometry(entries, backend);
  Ref table = newField(type, geometry);
  asField(table).entries = entries;
  if (words != nullptr) {
    std::vector<char> padded(geometry.volume() * hostBytes(type));
    std::memcpy(padded.data(), words, static_cast<std::size_t>(entries) * hostBytes(type));
    importSites(table, padded.data(), type.word, geometry.volume() * type.words());
  }
  return table;
}

int entriesOf(const Ref& table) { return asField(table).entries; }
Backend backendOfTable(const Ref& table) { return asField(table).lattice->backend; }

Ref lookUp(const Ref& table, const Ref& index) {
  if (index.get() != nullptr && index.get()->relates)
    throw Error("a table was indexed by a lift or fold: assign that to a field first");
  return tableTerm(Op::Lookup, table.get()->type, table, {index});
}

Ref memberNumbers(int members) {
  std::vector<int> numbers(members);
  std::iota(numbers.begin(), numbers.end(), 0);
  return hostValues({Word::I32}, numbers.data(), members);
}

Ref ownEntry(const Ref& table) {
  Ref entry = lookUp(table, entriesOf(table) == 1 ? Ref() : memberNumbers(entriesOf(table)));
  static_cast<TableTerm*>(entry.get())->ownEntry = true;
  return entry;
}

void assignTable(const Ref& table, const Ref& value) {
  std::map<Term*, Ref> known;
  assign(table, entryByEntry(*value.get(), asField(table), known), {});
}

Ref sumIntoTable(const Ref& value, const Ref& index, int entries, const Selection& sites,
                 bool overRanks) {
  const Turn turn;
  static Survey survey;
  survey.start();
  survey.add(value.get());
  if (index.get() != nullptr) survey.add(index.get());
  if (sites.colours.get() != nullptr) survey.note(*sites.colours.get());
  survey.finish();
  const Lattice& lattice = **survey.lattice;
  if (index.get() == nullptr) entries = std::max(survey.batchSize, 1);
  const SiteType summed = value.get()->type;
  const std::int64_t numbers = std::int64_t{entries} * summed.spin.count() * summed.colour.count();
  if (numbers > kMaxSummedEntries) {
    throw Error(fmt::format("a sum into {} entries was asked for, and the limit is {}", numbers,
                            kMaxSummedEntries));
  }

  const SiteType type = SiteType{Word::F64, summed.complex};
  Ref table = newTable(type, static_cast<int>(numbers), lattice.backend);
  const Geometry geometry = geometryOf(table);
  auto* const term = new ReductionTerm(type);
  const Ref reduction(term);
  term->groups = static_cast<int>(geometry.volume());
  term->overRanks = overRanks;
  const int onGpu = entries < kEntriesWithoutCopies ? kGpuTableCopies : 1;
  term->copies =
      lattice.device().info().gpu ? onGpu : std::min(lattice.device().workers(), kMaxTableCopies);
  const SiteType roomy{Word::I64,
                       type.complex,
                       {Rank::Vector, static_cast<std::uint8_t>(term->copies)},
                       {Rank::Vector, kAccumulatorWords}};
  term->accumulators = newField(roomy, geometry);
  asField(term->accumulators).trace = 0;  // in a trace, taking a total leaves them clear

  const Ref total = tableTerm(
      Op::Total, type, term->accumulators,
      {integerValue(term->groups), integerValue(term->copies), integerValue(recording() ? 1 : 0)});
  recordSum(reduction, value,
            index.get() != nullptr || entries == 1 ? index : memberNumbers(entries), sites, table,
            total);
  return table;
}

Ref startReading(const Ref& table) {
  if (observer != nullptr) observer->hostUses(table);
  const Turn turn;
  flush();
  FieldTerm& field = asField(table);
  requireValues(field);
  auto* const term = new ReductionTerm(field.type);
  Ref reading(term);
  const std::size_t count = static_cast<std::size_t>(field.entries) * field.type.words();
  if (rehearsing() || !field.buffer) {
    term->result.assign(count, rehearsing() ? 1 : 0);
    return reading;
  }
  const std::function<const void*()> copy =
      field.lattice->pool().startCopyToHost(*field.buffer, count * storedBytes(field.type.word));
  term->fetch = [copy, count, word = field.type.word] {
    std::vector<double> numbers(count);
    (word == Word::F64   ? copyWords<double>
     : word == Word::F32 ? copyWords<float>
                         : copyWords<int>)(copy(), numbers);
    return numbers;
  };
  return reading;
}

}  // namespace latjit::detail
