// Statements as a value, which is built once and run many times, on other fields and numbers.
#pragma once

#include <latjit/detail/graph.h>

#include <functional>
#include <memory>
#include <vector>

namespace latjit::detail {

using Refs = std::vector<Ref>;

class Replay;

/// Copies of it share all that it holds.
class TracedFunction {
 public:
  /// What becomes of the fields that the body makes.
  enum class Memory : std::uint8_t {
    Kept,     // they stay where they are, so that calls on the same operands are one CUDA graph
    Returned  // each goes back to the pool after its last use, and a copy or swap only renames it
  };
  using Body = std::function<void(const Refs& fields, const Refs& scalars)>;

  /// Calls `body` once, and runs none of its statements. It gets formal parameters that are like
  /// `fields`, which are no batches, and like the host values `scalars`. The fields that it assigns
  /// are the results. Its other fields and tables are read at each call, whereas its other host
  /// values are fixed now. It must read nothing on the host.
  TracedFunction(const Refs& fields, const Refs& scalars, const Body& body, Memory memory);

  /// Whether these have the types, geometries, sites and codecs of the formal fields.
  bool accepts(const Refs& fields) const;
  /// In a rehearsal this only declares.
  void operator()(const Refs& fields, const Refs& scalars) const;
  /// Tells the cache of the kernels.
  void declare() const;

 private:
  std::shared_ptr<Replay> replay_;
};

}  // namespace latjit::detail
