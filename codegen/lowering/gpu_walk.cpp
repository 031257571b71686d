// One thread for each site and batch member.
#include <bit>

#include "codegen/lowering/site_walk.h"

namespace latjit::detail {
namespace {

using ir::Type;
using ir::Value;

class GpuWalk : public SiteWalk {
 public:
  GpuWalk(const SiteOrder& order, const WalkNeeds& needs) : SiteWalk(order, needs, false) {}

  void forEachGroup(const std::function<void(Value)>& body) override {
    const Value warps = builder_.input(ir::Input::BlockSize) >> 5;
    const Value block = builder_.input(ir::Input::Block) - frame(offsetof(Frame, mirror));
    if (needs_.team.layers != 0) {
      // The threads that fill up the last warp repeat the last layer, and write nothing.
      active_ = row() < needs_.team.layers;
      enterLayer(select(active_, row(), ir::i32(needs_.team.layers - 1)));
      return body(select(block < 0, -block, block));
    }
    body(select(block < 0, -block, block) * warps + (builder_.input(ir::Input::Thread) >> 5));
  }

  void forEachPosition(Value group, Value count, const std::function<void(Value)>& body) override {
    const Value position = positionIn(group);
    const Value exists = position < count;
    where(exists, [&] { body(select(needs_.lockstep ? exists : active_, position, ir::i32(0))); });
  }

  int messageBlock() const override { return kWarpSites; }
  Value positionIn(Value group) override {
    const int sites = needs_.team.layers != 0 ? needs_.team.sites : kWarpSites / needs_.stretches;
    return group * sites + (builder_.input(ir::Input::Thread) & (sites - 1));
  }
  std::optional<Value> stretch() override {
    if (needs_.stretches == 1) return {};
    return lane() / (kWarpSites / needs_.stretches);
  }

  void where(Value guard, const std::function<void()>& body) override {
    if (needs_.lockstep) return SiteWalk::where(guard, body);
    builder_.when(guard, body);
  }

  void shareOut(int count, const std::function<void(Value)>& body) override {
    const int rows = needs_.team.warps() * kWarpSites / needs_.team.sites;
    for (int first = 0; first < count; first += rows) {
      const Value exists = first + rows <= count ? ir::boolean(true) : row() < count - first;
      builder_.when(exists, [&] { body(row() + first); });
    }
  }

  /// An odd number of words keeps the layers of a warp in different banks.
  Scratch reserveScratch(SiteType type) override {
    const int pitch = needs_.team.sites * storedBytes(type.word);
    const int layerBytes = (type.words() | 1) * pitch;
    const Value site = builder_.input(ir::Input::Thread) & (needs_.team.sites - 1);
    const Value start =
        builder_.advance(builder_.reserveStack(std::int64_t{needs_.team.layers} * layerBytes),
                         site * storedBytes(type.word));
    return [=, this](Value layer, Value word) {
      return addressOf(start, layer * layerBytes, word * pitch);
    };
  }

  int meetTeam(int /*lastStore*/) override { return builder_.barrier(); }

  Words loadAt(const FieldAccess& field, const Place& site, Value paritySites,
               Value block) override {
    const Chunking chunking(field.type);
    const Type type = field.type.word == Word::Bool ? Type::I32 : Type(field.type.word);
    const Unit unit = unitOf(field, site, paritySites, block);
    if (needs_.membersShareThreads && !needs_.wideWords && field.shared && !field.type.looped())
      prefetch(chunking, unit);
    std::vector<Value> words;
    for (int i = 0; i < field.type.blockWords(); ++i) {
      const Value word = unit.firstWord + i;
      if (word.isConstant()) {
        const Chunk chunk = chunkOf(chunking, unit, static_cast<int>(word.bits));
        words.push_back(builder_.load(type, chunk.address, chunk.width, chunk.index, field.readOnly,
                                      field.lastStore));
      } else {
        const ir::Address address{anyWord(chunking, unit, word)};
        words.push_back(builder_.load(type, address, 1, 0, field.readOnly, field.lastStore));
      }
    }
    return words;
  }

  void store(FieldAccess& field, Value block, std::span<const Value> words) override {
    const Chunking chunking(field.type);
    const Unit unit = unitOf(field, place({}), ownParitySites(), block);
    builder_.when(active_ & (stretch().value_or(ir::i32(0)) == 0), [&] {
      for (int word = 0; word < std::ssize(words);) {
        const Chunk chunk = chunkOf(chunking, unit, word);
        field.lastStore = builder_.store(chunk.address, words.subspan(word, chunk.width));
        word += chunk.width;
      }
    });
  }

  Value accumulatorCopy(Value copyMask) override {
    return builder_.input(ir::Input::Block) & copyMask;
  }
  bool manyCopies() const override { return false; }
  Value branchFor(Value mask) override { return needs_.lockstep ? anyLane(mask) : mask; }

  /// Lane k takes operand k, so that the warp sends one request.
  void update(ir::Op op, Value pointer, std::span<const Value> operands) override {
    builder_.when(lane() < operands.size(), [&] {
      Value operand = operands[0];
      for (int k = 1; k < std::ssize(operands); ++k) {
        operand = select(lane() == k, operands[k], operand);
      }
      builder_.update(op, builder_.advance(pointer, lane() * 8), convert(operand, Type::I64));
    });
  }

 private:
  /// The words that are chunked together, for 32 sites.
  struct Unit {
    Value start;
    Value lane;
    Value firstWord;  // of the colour block that was asked for
  };
  struct Chunk {
    ir::Address address;
    int width;
    int index;
  };

  Value lane() { return builder_.input(ir::Input::Thread) & (kWarpSites - 1); }

  /// Among the threads of a team that have the same site.
  Value row() {
    return builder_.input(ir::Input::Thread) >>
           std::countr_zero(static_cast<unsigned>(needs_.team.sites));
  }

  Unit unitOf(const FieldAccess& field, const Place& site, Value paritySites, Value block) {
    const Value parityBlocks = (paritySites + (kWarpSites - 1)) >> 5;
    const Value siteBlock =
        (site.parity * parityBlocks + (site.position >> 5)) * site.layers + site.layer;
    const Value bytes = convert(siteBlock, Type::I64) * (kWarpSites * field.type.bytes());
    Unit unit{builder_.advance(field.base, bytes), site.position & (kWarpSites - 1), ir::i32(0)};
    if (field.type.looped()) {
      const int unitBytes = kWarpSites * field.type.bytes() / field.type.spin.count();
      unit.start = builder_.advance(unit.start, block * unitBytes);
    } else {
      unit.firstWord = block * field.type.blockWords();
    }
    return unit;
  }

  /// Threads with several members are too few to hide the wait for memory at each neighbour. The
  /// eight lanes that share a cache line each ask for another chunk. In double precision it is a
  /// loss.
  void prefetch(const Chunking& chunking, const Unit& unit) {
    constexpr int kLanesInLine = 8;
    const int chunks = (chunking.unitWords + chunking.chunkWords - 1) / chunking.chunkWords;
    for (int first = 0; first < chunks; first += kLanesInLine) {
      const Value chunk = (lane() & (kLanesInLine - 1)) + first;
      const Value word = select(chunk < chunks, chunk, ir::i32(chunks - 1)) * chunking.chunkWords;
      builder_.prefetch(anyWord(chunking, unit, word));
    }
  }

  Chunk chunkOf(const Chunking& chunking, const Unit& unit, int word) {
    const int index = word % chunking.chunkWords;
    const int words = word < chunking.tailStart ? chunking.chunkWords : chunking.tailWords;
    const Value pointer = builder_.advance(unit.start, unit.lane * (words * chunking.wordBytes));
    const int offset = (word - index) * kWarpSites * chunking.wordBytes;
    if (words == 3) return {{pointer, offset + index * chunking.wordBytes}, 1, 0};  // unaligned
    return {{pointer, offset}, words, index};
  }

  /// The address of a word whose index is known only at run time.
  Value anyWord(const Chunking& chunking, const Unit& unit, Value word) {
    const Value index = word & (chunking.chunkWords - 1);
    const Value words = select(word < chunking.tailStart, ir::i32(chunking.chunkWords),
                               ir::i32(chunking.tailWords));
    const Value offset = (word - index) * kWarpSites + unit.lane * words + index;
    return builder_.advance(unit.start, offset * chunking.wordBytes);
  }
};

}  // namespace

std::unique_ptr<SiteWalk> makeGpuWalk(const SiteOrder& order, const WalkNeeds& needs) {
  return std::make_unique<GpuWalk>(order, needs);
}

}  // namespace latjit::detail
