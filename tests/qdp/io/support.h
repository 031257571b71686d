// A lattice and a scratch folder that all ranks share, for tests that run on any number of them.
#pragma once

#include <doctest/doctest.h>
#include <latjit/io/output_file.h>
#include <latjit/qdp/binary_io.h>
#include <latjit/qdp/nersc_io.h>
#include <latjit/qdp/scidac_io.h>
#include <latjit/qdp/text_io.h>
#include <latjit/qdp/xml.h>
#include <latjit/ranks.h>
#include <qdp.h>

#include <filesystem>
#include <fstream>

#define CHECK_FAILS(statement, words) \
  CHECK_THROWS_WITH_AS(statement, doctest::Contains(words), latjit::Error)

/// With two ranks the lattice is split in x, where a rank's sites are furthest from contiguous.
inline void useLattice(const std::vector<int>& extents) {
  const latjit::Backend backend = latjit::Geometry(extents).backend();
  latjit::setDefaultGeometry({extents, backend, {.grid = {latjit::Ranks::count(), 1, 1, 1}}});
  QDP::RNG::setrn(11);
}

class Scratch {
 public:
  Scratch()
      : folder_(latjit::Ranks::fromFirst([] {
          std::string name = std::filesystem::temp_directory_path() / "latjit-qdp-io-XXXXXX";
          return std::string(mkdtemp(name.data()));
        })),
        path(folder_ + "/file") {
    useLattice({4, 2, 2, 4});
  }
  ~Scratch() {
    latjit::Ranks::barrier();
    if (latjit::Ranks::primary()) std::filesystem::remove_all(folder_);
  }

  /// "absent" if there is no file.
  std::string contents() const {
    return latjit::Ranks::fromFirst([&] {
      std::ifstream in(path);
      return in ? (std::ostringstream() << in.rdbuf()).str() : "absent";
    });
  }
  void replace(const std::string& bytes) const {
    latjit::Ranks::onFirst([&] { latjit::writeWholeFile(path, bytes); });
  }

 private:
  std::string folder_;

 public:
  const std::string path;
};

template <class T>
T drawn() {
  T x;
  gaussian(x);
  return x;
}

template <class A, class B>
double distance(const A& a, const B& b) {
  return std::sqrt(toDouble(norm2(a - b)));
}

/// Each site's place in the lattice of `Scratch`.
inline QDP::LatticeInteger siteNumbers() {
  const auto x = [](int mu) { return QDP::Layout::latticeCoordinate(mu); };
  return x(0) + 4 * x(1) + 8 * x(2) + 16 * x(3);
}
