#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/qdp/arrays.h>
#include <qdp_util.h>

#include <limits>

namespace QDP {
namespace {

void checkInside(const multi1d<int>& index, const multi1d<int>& extents) {
  bool inside = index.size() == extents.size();
  for (int i = 0; inside && i < index.size(); ++i) inside = index[i] >= 0 && index[i] < extents[i];
  if (inside) return;
  throw latjit::Error(
      fmt::format("the place ({}) is not in a box of {}: give one number for each extent, "
                  "counting from 0",
                  fmt::join(index, ", "), fmt::join(extents, "x")));
}

}  // namespace

int detail::volumeOfArray(const multi1d<int>& extents) {
  std::int64_t volume = 1;
  for (const int extent : extents) {
    volume *= extent;
    if (extent >= 0 && volume <= std::numeric_limits<int>::max()) continue;
    throw latjit::Error(
        fmt::format("an array of {} was asked for: it can have 0 to 2^31 - 1 members",
                    fmt::join(extents, "x")));
  }
  return static_cast<int>(volume);
}

int detail::offsetInArray(const multi1d<int>& index, const multi1d<int>& extents) {
  checkInside(index, extents);
  int offset = 0;
  for (int i = 0; i < index.size(); ++i) offset = offset * extents[i] + index[i];
  return offset;
}

multi1d<int> crtesn(int index, const multi1d<int>& extents) {
  latjit::detail::checkIndex("the place given to crtesn", index, detail::volumeOfArray(extents));
  multi1d<int> coordinates(extents.size());
  for (int mu = 0; mu < extents.size(); ++mu) {
    coordinates[mu] = index % extents[mu];
    index /= extents[mu];
  }
  return coordinates;
}

int local_site(const multi1d<int>& coordinates, const multi1d<int>& extents) {
  checkInside(coordinates, extents);
  int index = 0;
  for (int mu = extents.size() - 1; mu >= 0; --mu) index = index * extents[mu] + coordinates[mu];
  return index;
}

}  // namespace QDP
