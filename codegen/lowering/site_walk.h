// Generates the code that visits sites and addresses their words: everything in a kernel that
// depends on the layout (target.h) and on the order of work (arguments.h).
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "codegen/ir/builder.h"
#include "codegen/lowering/arguments.h"
#include "codegen/plan/halo.h"

namespace latjit::detail {

/// One field as a kernel sees it.
struct FieldAccess {
  ir::Value base;
  SiteType type;
  bool readOnly;
  bool writeOnly;
  int lastStore;
  bool shared;  // by the members of a batch
};

/// A kernel whose bands sweep needs all layers of a site together. On a GPU a block of threads then
/// has those of a few sites, and takes the place of a group.
struct LayerTeam {
  int layers = 0;  // or 0, if there is no band
  int sites = 0;

  int warps() const { return (layers * sites + kWarpSites - 1) / kWarpSites; }
};

/// The sweeping bands whose results the rest of a kernel reads, in the order of the nodes.
std::vector<int> outerBands(const Program& kernel);
LayerTeam layerTeamOf(const Program& kernel);

/// The properties of a kernel that decide how it walks.
struct WalkNeeds {
  bool wideWords = false;  // it touches a field of 8-byte words
  bool shifts = false;
  bool batched = false;
  bool membersShareThreads = false;
  bool sharesTiles = false;  // among the members
  int spinBlocks = 0;        // that may be computed apart; 0 if they may not
  int tiles = 1;             // of its one result, each of which has its own groups
  int stretches = 1;         // GPU: the lanes that share a site, each with a stretch of a row
  bool lockstep = false;     // it works across lanes, so none may leave early
  bool runs = false;         // its one statement is a grouped sum of rounded terms, taken in runs
  LayerTeam team{};
  bool layersTogether = false;  // in one group; the target decides
};

/// A run is so many consecutive groups of one member and parity, which one warp or vector visits.
inline constexpr int kRunGroups = 64;

WalkNeeds walkNeeds(const Program& kernel);

/// A CPU loops over the layers at each site anyway, and makes once what they share.
inline bool takesLayersTogether(const WalkNeeds& needs, bool gpu) {
  return gpu ? needs.team.layers != 0 : !needs.runs;
}

/// How a lift or fold reads the other geometry.
struct Route {
  int relation;  // the offset of its `Relation` among the arguments
  bool gathers;  // each lane has an address of its own
};

struct Place {
  ir::Value parity;
  ir::Value half;      // 0, unless the kernel runs the halves in turn
  ir::Value position;  // within that parity and half
  ir::Value layer = ir::i32(0);
  ir::Value layers = ir::i32(1);
};

struct RelatedSite {
  Route route;
  std::vector<ir::Value> local{};   // within a lane's sub-lattice or, if it gathers, the rank
  std::vector<ir::Value> global{};  // for a fold
  ir::Value parity = ir::i32(0);
  ir::Value counts = ir::boolean(true);
  std::optional<Place> place{};  // across layers, where the layout is the kernel's own
};

class SiteWalk {
 public:
  using Words = std::vector<ir::Value>;
  using AddSite = std::function<Words(const RelatedSite& site, Words sums)>;

  virtual ~SiteWalk() = default;

  ir::Builder& builder() { return builder_; }

  /// Emits `body` for every site of the launch.
  void forEachSite(const std::function<void()>& body);
  /// Emits `body` for every run of the launch, given its first group and the one after its last.
  void forEachRun(const std::function<void(ir::Value, ir::Value)>& body);
  /// Goes to the sites of a group in the present run. Returns whether a lane has one.
  ir::Value enterGroup(ir::Value group);
  /// The same as forEachSite for the sites that the halos of a phase send. `body` gets the halo's
  /// index.
  void forEachFaceSite(std::span<const Halo> halos, int phase, const ArgumentLayout& arguments,
                       const std::function<void(int)>& body);
  /// Emits `body` for the present sites where `guard` holds.
  virtual void where(ir::Value guard, const std::function<void()>& body);
  /// Whether a lane's results count.
  ir::Value active() const { return active_; }
  ir::Value member() const { return member_; }
  ir::Value tile() const { return tile_; }
  /// Which stretch of a row this thread sums, if it does not sum them all.
  virtual std::optional<ir::Value> stretch() { return {}; }
  ir::Value anyLane(ir::Value condition);
  /// The condition of a branch that must be taken wherever `mask` holds, and may be elsewhere.
  virtual ir::Value branchFor(ir::Value mask) {
    return builder_.isVarying(mask) ? anyLane(mask) : mask;
  }
  /// Whether a table's accumulators may have more than kGpuTableCopies copies.
  virtual bool manyCopies() const = 0;

  ir::Value coordinate(const Offset& at, int direction);
  /// The value of a shift at `at`, given its operand's value one step further.
  ir::Value shifted(ir::Value value, const Offset& at, int direction, int sign);

  /// Whether the site needs nothing from another rank.
  ir::Value inInterior(int haloFrame);
  /// Whether a halo's shift, evaluated at `at`, leaves this rank in some lanes.
  ir::Value leavesRank(const Halo& halo, int haloFrame, const Offset& at);
  /// The lanes at the far edge of the rank in a direction.
  std::vector<int> edgeLanes(int direction, int sign) const;
  /// The bytes from the start of a message to the first slot of the site at `at`, or 0 where that
  /// is not `wanted`. `argument` is the offset of its HaloArgument.
  ir::Value placeInMessage(const Halo& halo, int argument, ir::Value member, const Offset& at,
                           ir::Value wanted);
  /// The address of a slot that starts a chunk, given that of the site's first.
  ir::Address slotAddress(const Halo& halo, ir::Value first, ir::Value slot);
  /// How many slots of a site lie side by side.
  int chunkWords(const Halo& halo) const { return messageBlock() == 1 ? 1 : halo.chunkWords; }

  /// What `read` gives on the route that a relation needs. `zeros` have the types of its words.
  virtual Words onRoute(int relation, const Words& /*zeros*/,
                        const std::function<Words(const Route&)>& read) {
    return read({relation, false});
  }
  /// The site whose block holds the one at `at`.
  RelatedSite coarserSite(const Route& route, const Offset& at);
  /// Lets `add` update the sums for those sites of the block at `at` that may have these parities.
  Words overFinerSites(const Route& route, const Offset& at, Parities parities, Words sums,
                       const AddSite& add);

  /// The site of the parent geometry under the one at `at`.
  RelatedSite parentSite(const Offset& at);
  /// As `overFinerSites`, for the layers above the site at `at`. Their number is that argument.
  Words overLayers(int argument, const Offset& at, Parities parities, Words sums,
                   const AddSite& add);

  /// Emits `body` for each layer that the thread has of the present site.
  virtual void forOwnLayers(const std::function<void()>& body) { body(); }
  ir::Value layerAt(const Offset& at) const;

  // For a kernel with a `LayerTeam`.
  /// Emits `body` for the team's share of `count` jobs at the present site, given the job's number.
  virtual void shareOut(int count, const std::function<void(ir::Value)>& body) = 0;
  /// Room for so many words of each layer. Returns the address of a word, given layer and number.
  using Scratch = std::function<ir::Address(ir::Value layer, ir::Value word)>;
  virtual Scratch reserveScratch(SiteType type) = 0;
  /// Lets the whole team see what was stored. Returns what its loads must follow.
  virtual int meetTeam(int lastStore) = 0;

  /// The words of the colour block with this index.
  Words load(const FieldAccess& field, const Offset& at, ir::Value block);
  Words load(const FieldAccess& field, const RelatedSite& site, ir::Value block);
  /// Writes whole colour blocks from this one on: one of a looped type, or else all.
  virtual void store(FieldAccess& field, ir::Value block, std::span<const ir::Value> words) = 0;

  /// The copy of the accumulators that this group adds to.
  virtual ir::Value accumulatorCopy(ir::Value copyMask) = 0;
  /// Once for the group, applies Accumulate or RaiseTo to consecutive 64-bit words.
  virtual void update(ir::Op op, ir::Value pointer, std::span<const ir::Value> operands) = 0;
  /// Op::LaneMax or Op::LaneSum.
  ir::Value acrossLanes(ir::Op op, ir::Value value) { return builder_.acrossLanes(op, value); }

  ir::Value frame(std::size_t offset, ir::Type type = ir::Type::I32);

 protected:
  SiteWalk(const SiteOrder& order, const WalkNeeds& needs, bool halves);

  /// Emits `body` for each group of the launch, given its number.
  virtual void forEachGroup(const std::function<void(ir::Value)>& body) = 0;
  /// Emits `body` for the group's share of `count` positions.
  virtual void forEachPosition(ir::Value group, ir::Value count,
                               const std::function<void(ir::Value)>& body) = 0;
  /// How many sites of a message are stored together for each slot, beside the lanes.
  virtual int messageBlock() const = 0;
  /// A group has `messageBlock()` positions. This is the thread's own.
  virtual ir::Value positionIn(ir::Value group) { return group; }

  /// `paritySites` is that of the field's geometry.
  virtual Words loadAt(const FieldAccess& field, const Place& site, ir::Value paritySites,
                       ir::Value block) = 0;

  Place place(const Offset& at);
  /// Those of the two offsets that are constants stay out of the pointer.
  ir::Address addressOf(ir::Value pointer, ir::Value first, ir::Value second);
  ir::Value layers() const { return here_.layers; }
  void enterLayer(ir::Value layer) { here_.layer = layer; }
  ir::Value ownParitySites() { return frame(offsetof(Frame, paritySites)); }

  SiteOrder order_;  // of the lanes that run together
  WalkNeeds needs_;
  ir::Builder builder_;
  ir::Value active_ = ir::boolean(true);

 private:
  struct Division {
    ir::Value quotient;
    ir::Value remainder;
  };

  Division divide(ir::Value number, std::size_t divisorOffset);
  /// Takes the member from a group's number, and returns the rest.
  ir::Value enterMember(ir::Value group);
  /// Likewise the layer, the tile, and the parity.
  ir::Value takeLayer(ir::Value group);
  ir::Value enterTile(ir::Value group);
  ir::Value enterParity(ir::Value group);
  ir::Value positionCount();
  void enterPosition(ir::Value position);
  void onFace(const Halo& halo, int haloFrame, int argument, ir::Value group,
              const std::function<void()>& body);
  void enterCoordinates();
  int slotBytes(const Halo& halo) const;
  ir::Value extent(int direction);
  ir::Value localCoordinate(int direction, int steps);
  ir::Value wraps(ir::Value coordinate, int direction, int sign);
  ir::Value blockExtent(int relation, int direction);
  ir::Value ownCoordinate(const Route& route, const Offset& at, int direction);
  Place placeOf(const RelatedSite& site, const Words& inSubLattice);

  int halvedDirection_;
  ir::Value tile_ = ir::i32(0);
  ir::Value member_ = ir::i32(0);
  Place here_{ir::i32(0), ir::i32(0), ir::i32(0)};
  std::vector<ir::Value> coordinates_;
};

std::unique_ptr<SiteWalk> makeGpuWalk(const SiteOrder& order, const WalkNeeds& needs);
std::unique_ptr<SiteWalk> makeCpuWalk(const SiteOrder& order, const WalkNeeds& needs);

}  // namespace latjit::detail
