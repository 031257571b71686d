#include "job_lattice.h"

#include <latjit/options.h>
#include <latjit/ranks.h>

#include "colours.h"
#include "runtime/ranks/grid.h"
#include "values.h"

namespace latjit::detail::chroma {

PerDirection createLattice(const XmlElement& nrow, const ChromaFiles& paths) {
  constexpr int kMaxExtent = 16384;
  checkColours(nrow);
  const PerDirection extents = readFour(nrow, 1, {kMaxExtent, kMaxExtent, kMaxExtent, kMaxExtent});
  const std::vector whole(extents.begin(), extents.end());
  Layout::setLattSize(whole);
  blaming(nrow, [&] {
    const std::vector<int>& grid = options().grid;
    if (!paths.checkOnly || Ranks::count() > 1 || grid.size() != Nd) return Layout::create();
    setDefaultGeometry(Geometry(boxOnGrid(whole, grid), Backend::Cpu, {.replicated = true}));
  });
  return extents;
}

JobLattice jobLattice() {
  const Geometry& geometry = defaultGeometry();
  const std::vector<int> extents = Layout::lattSize().toVector();
  const bool planned = extents != geometry.extents();
  return {extents, planned ? options().grid : geometry.grid(), geometry.localExtents(), planned};
}

}  // namespace latjit::detail::chroma
