// A loop over a range of groups, each one vector of lanes.
#include "codegen/lowering/relation.h"
#include "codegen/lowering/site_walk.h"

namespace latjit::detail {
namespace {

using ir::Type;
using ir::Value;

constexpr int kLeastStreamedBytes = 32;

class CpuWalk : public SiteWalk {
 public:
  CpuWalk(const SiteOrder& order, const WalkNeeds& needs)
      : SiteWalk(order, needs, needs.wideWords && order.halvedDirection != kAbsent),
        storedLanes_(order.laneCount()) {}

  void forEachGroup(const std::function<void(Value)>& body) override {
    builder_.loop({builder_.input(ir::Input::Begin)}, 1, 1, [&](std::vector<Value>& group) {
      body(group[0]);
      group[0] = group[0] + 1;
      return group[0] < builder_.input(ir::Input::End);
    });
  }

  void forEachPosition(Value group, Value /*count*/,
                       const std::function<void(Value)>& body) override {
    body(group);
  }

  void where(Value guard, const std::function<void()>& body) override {
    if (builder_.isVarying(guard)) return SiteWalk::where(guard, body);
    builder_.when(guard, body);
  }

  int messageBlock() const override { return 1; }

  void forOwnLayers(const std::function<void()>& body) override {
    if (!order_.layered) return body();
    builder_.loop({ir::i32(0)}, 1, 1, [&](std::vector<Value>& layer) {
      enterLayer(layer[0]);
      body();
      layer[0] = layer[0] + 1;
      return layer[0] < layers();
    });
  }

  void shareOut(int count, const std::function<void(Value)>& body) override {
    builder_.repeat(count, {}, [&](Value job, auto&) { body(job); });
  }

  Scratch reserveScratch(SiteType type) override {
    const int pitch = order_.laneCount() * storedBytes(type.word);
    const int layerBytes = type.words() * pitch;
    const Value start = builder_.reserveStack(std::int64_t{needs_.team.layers} * layerBytes);
    return [=, this](Value layer, Value word) {
      return addressOf(start, layer * layerBytes, word * pitch);
    };
  }

  int meetTeam(int lastStore) override { return lastStore; }

  /// Layouts are told apart at run time, so that a toy run's kernels serve the real lattice.
  Words onRoute(int relation, const Words& zeros,
                const std::function<Words(const Route&)>& read) override {
    if (needs_.wideWords) return read({relation, true});
    const Value same = frame(relation + offsetof(Relation, sameLanes)) != 0;
    const Words direct = builder_.rarely(same, zeros, [&] { return read({relation, false}); });
    return builder_.rarely(!same, direct, [&] { return read({relation, true}); });
  }

  Words loadAt(const FieldAccess& field, const Place& site, Value paritySites,
               Value block) override {
    const Vectors vectors = vectorsOf(field, site, paritySites, block);
    std::vector<Value> words(field.type.blockWords());
    for (int i = 0; i < std::ssize(words); ++i) words[i] = loadWord(field, vectors[i]);
    return words;
  }

  void store(FieldAccess& field, Value block, std::span<const Value> words) override {
    const Vectors vectors = vectorsOf(field, place({}), ownParitySites(), block);
    const FieldAccess before = field;
    const auto storeAll = [&](bool streams) {
      for (int i = 0; i < std::ssize(words); ++i) {
        const Value word = select(active_, words[i], loadWord(before, vectors[i]));
        field.lastStore = builder_.store(vectors[i], {&word, 1}, streams);
      }
    };
    // Streaming pays only if whole cache lines are written.
    const int vectorBytes = order_.laneCount() * storedBytes(field.type.word);
    const bool fillsLines = vectorBytes == vectors.pitch && vectorBytes >= kLeastStreamedBytes;
    if (!field.writeOnly || !active_.isConstant() || !fillsLines) return storeAll(false);
    const Value streaming = frame(offsetof(Frame, streaming)) != 0;
    builder_.when(streaming, [&] { storeAll(true); });
    builder_.when(!streaming, [&] { storeAll(false); });
  }

  Value accumulatorCopy(Value /*copyMask*/) override { return builder_.input(ir::Input::Worker); }
  bool manyCopies() const override { return true; }

  void update(ir::Op op, Value pointer, std::span<const Value> operands) override {
    for (int k = 0; k < std::ssize(operands); ++k) {
      const Value word = builder_.advance(pointer, ir::i32(8 * k));
      builder_.update(op, word, convert(operands[k], Type::I64));
    }
  }

 private:
  /// The vectors of consecutive words.
  struct Vectors {
    ir::Address first;
    int pitch;

    ir::Address operator[](int i) const {
      return {first.pointer, first.offset + i * pitch, first.stride};
    }
  };

  Value loadWord(const FieldAccess& field, const ir::Address& address) {
    const Type type = field.type.word == Word::Bool ? Type::I32 : Type(field.type.word);
    return builder_.load(type, address, 1, 0, field.readOnly, field.lastStore);
  }

  Vectors vectorsOf(const FieldAccess& field, const Place& site, Value paritySites, Value block) {
    const int wordBytes = storedBytes(field.type.word);
    const int lanes = order_.laneCount();
    const bool storedInHalves = wordBytes == 8 && lanes < storedLanes_;
    const int pitch = (storedInHalves ? lanes : storedLanes_) * wordBytes;
    const int siteBytes = field.type.words() * pitch;

    const Value part = storedInHalves ? site.parity * 2 + site.half : site.parity;
    const Value index = (part * paritySites + site.position) * site.layers + site.layer;
    Value pointer = builder_.advance(field.base, convert(index, Type::I64) * siteBytes);
    if (!storedInHalves) pointer = builder_.advance(pointer, site.half * (lanes * wordBytes));

    const Value offset = block * (field.type.blockWords() * pitch);
    // The hardware finds a stream by itself, but not the many streams of a stencil, nor the short
    // ones of tiles.
    int stride = needs_.shifts ? siteBytes : 0;
    if (field.type.tiled()) stride = field.shared ? field.type.blockWords() * pitch : 0;
    if (offset.isConstant()) return {{pointer, offset.bits, stride}, pitch};
    return {{builder_.advance(pointer, offset), 0, stride}, pitch};
  }

  int storedLanes_;
};

}  // namespace

std::unique_ptr<SiteWalk> makeCpuWalk(const SiteOrder& order, const WalkNeeds& needs) {
  return std::make_unique<CpuWalk>(order, needs);
}

}  // namespace latjit::detail
