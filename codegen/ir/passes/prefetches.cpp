#include <algorithm>
#include <deque>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "codegen/ir/passes.h"

namespace latjit::ir {
namespace {

constexpr int kLineBytes = 64;
/// A smaller batch leaves part of the shared lines to the hardware.
constexpr int kUsualMembers = 10;

/// A prefetch, after what its address needs.
using Request = std::vector<int>;

class Prefetches {
 public:
  explicit Prefetches(Function& function) : function_(function) {}

  void addTo(int region) {
    std::vector<int>& body = function_.regions[region].body;
    if (std::ranges::any_of(body, [&](int id) { return opensMemberLoop(id); })) return;
    loop_ = memberLoopAround(region);
    made_.clear();
    std::deque<Request> waiting;
    if (region == loop_) waiting = forSharedFields();

    std::set<std::pair<int, std::int64_t>> lines;
    std::vector<Request> after(body.size());
    for (std::size_t place = 0; place < body.size(); ++place) {
      const Instruction access = function_[body[place]];
      if (access.stride != 0 && lines.emplace(access.in[0], access.imm / kLineBytes).second)
        after[place] = forNextVisit(access);
    }
    if (!lines.empty()) body = spread(body, after, waiting, lines.size() + waiting.size());
  }

 private:
  bool opensMemberLoop(int id) const {
    return function_[id].op == Op::Loop && function_.regions[function_[id].imm].members != kNone;
  }

  int memberLoopAround(int region) const {
    while (region != kNone && function_.regions[region].members == kNone)
      region = function_.regions[region].parent;
    return region;
  }

  const Region& loop() const { return function_.regions[loop_]; }
  int turn() const { return loop().carried[0].carry; }

  int integer(std::int64_t value) {
    const auto [entry, isNew] = integers_.try_emplace(value, kNone);
    if (isNew) entry->second = function_.add({.type = Type::I32, .imm = value});
    return entry->second;
  }

  /// Appends it to the request, unless an earlier request has it.
  int make(Request& request, const Instruction& instruction) {
    const auto [entry, isNew] =
        made_.try_emplace({instruction.op, instruction.in, instruction.imm}, kNone);
    if (isNew) entry->second = request.emplace_back(function_.add(instruction));
    return entry->second;
  }
  int make(Request& request, Op op, Type type, int a, int b = kNone, int c = kNone) {
    return make(request, {.op = op, .type = type, .in = {a, b, c, kNone, kNone}});
  }
  void prefetch(Request& request, int pointer, std::int64_t offset) {
    make(request, Instruction{.op = Op::Prefetch, .imm = offset}.of(pointer));
  }

  Request forNextVisit(const Instruction& access) {
    Request request;
    const int next =
        loop_ == kNone ? access.in[0] : inNextTurn(request, access.in[0], access.stride);
    prefetch(request, next, access.imm + (next == access.in[0] ? access.stride : 0));
    return request;
  }

  /// Part of an address as the next member has it. After the last comes the first, one site on.
  int inNextTurn(Request& request, int id, int stride) {
    if (id == turn())
      return make(request, Op::Select, Type::I32, loop().condition, loop().carried[0].next,
                  integer(0));
    if (id == kNone || !dependsOnTurn(id)) return id;
    Instruction copy = function_[id];
    for (int& operand : copy.in) operand = inNextTurn(request, operand, stride);
    const int next = make(request, copy);
    if (copy.op != Op::Argument) return next;
    const int step =
        make(request, Op::Select, Type::I32, loop().condition, integer(0), integer(stride));
    return make(request, Op::Offset, Type::Pointer, next, step);
  }

  bool dependsOnTurn(int id) {
    if (id == kNone || function_[id].op == Op::Carry) return id == turn();
    if (const auto known = dependent_.find(id); known != dependent_.end()) return known->second;
    return dependent_[id] = std::ranges::any_of(
               function_[id].in, [&](int operand) { return dependsOnTurn(operand); });
  }

  /// Each turn fetches its share of the next site's words.
  std::deque<Request> forSharedFields() {
    struct Span {
      std::int64_t begin;
      std::int64_t end;
    };
    std::map<int, Span> spans;  // by pointer
    std::vector<int>& outside = function_.regions[loop().parent].body;
    for (const int id : outside) {
      const Instruction& load = function_[id];
      if (load.stride == 0) continue;
      const Span word{load.imm + load.stride, load.imm + load.stride + function_.bytes(id)};
      Span& span = spans.try_emplace(load.in[0], word).first->second;
      span = {std::min(span.begin, word.begin), std::max(span.end, word.end)};
    }
    std::deque<Request> requests;
    Request beforeLoop;
    for (const auto& [pointer, span] : spans) {
      const std::int64_t bytes = span.end - span.begin;
      for (int line = 0; line * kLineBytes * kUsualMembers < bytes; ++line) {
        Request& request = requests.emplace_back();
        const int share =
            make(beforeLoop, Op::Div, Type::I32, integer(bytes + kLineBytes), loop().members);
        const int step = make(request, Op::Mul, Type::I32, share, turn());
        prefetch(request, make(request, Op::Offset, Type::Pointer, pointer, step),
                 span.begin + line * kLineBytes);
      }
    }
    outside.insert(std::ranges::find_if(outside, [&](int id) { return opensMemberLoop(id); }),
                   beforeLoop.begin(), beforeLoop.end());
    return requests;
  }

  /// Requests keep their order, and none comes before the place that it is listed after.
  std::vector<int> spread(const std::vector<int>& old, const std::vector<Request>& after,
                          std::deque<Request> waiting, std::size_t count) const {
    const std::size_t gap = old.size() / count;
    std::vector<int> body;
    std::size_t sinceLast = gap;
    for (std::size_t place = 0; place < old.size(); ++place) {
      body.push_back(old[place]);
      if (!after[place].empty()) waiting.push_back(after[place]);
      // A run of lane permutations shares one branch, so it stays unbroken.
      if (runsAtEdges(function_[old[place]].op) || ++sinceLast < gap || waiting.empty()) continue;
      body.insert(body.end(), waiting.front().begin(), waiting.front().end());
      waiting.pop_front();
      sinceLast = 0;
    }
    for (const Request& request : waiting) body.insert(body.end(), request.begin(), request.end());
    return body;
  }

  Function& function_;
  int loop_ = kNone;  // over members, around the present region
  std::map<std::tuple<Op, std::array<int, 5>, std::int64_t>, int> made_;  // in the present region
  std::map<std::int64_t, int> integers_;
  std::map<int, bool> dependent_;
};

}  // namespace

void addPrefetches(Function& function) {
  Prefetches prefetches(function);
  for (int region = 0; region < std::ssize(function.regions); ++region) prefetches.addTo(region);
}

void prefetchFirst(Function& function) {
  std::vector<bool> first(function.instructions.size());
  for (Region& region : function.regions) {
    for (const int id : region.body | std::views::reverse) {
      if (function[id].op != Op::Prefetch && !first[id]) continue;
      first[id] = true;
      for (const int operand : function[id].in) {
        if (operand != kNone) first[operand] = true;
      }
    }
    std::vector<int> body;
    for (const bool early : {true, false}) {
      std::ranges::copy_if(region.body, std::back_inserter(body),
                           [&](int id) { return first[id] == early; });
    }
    region.body = std::move(body);
  }
}

}  // namespace latjit::ir
