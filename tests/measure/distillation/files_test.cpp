// The files of distillation: as the manual describes them, beside another job's, and damaged.
#include <doctest/doctest.h>
#include <latjit/chroma/run.h>
#include <latjit/io/hdf5_file.h>
#include <latjit/measure/distillation_files.h>
#include <latjit/measure/spin_matrices.h>

#include <sstream>

#include "tests/io/support.h"

using namespace latjit;

namespace {

Perambulator filledWith(double value) {
  Perambulator quark{3, 1, SliceMatrices(2, Ns, Ns)};
  quark.tau.entries.assign(quark.tau.entries.size(), value);
  return quark;
}

}  // namespace

TEST_CASE("a perambulator that another job saved first is neither replaced nor used") {
  const test::Scratch scratch;
  const std::string path = scratch.path("light.t1.h5");
  const PerambulatorOrigin first{"basis", "light", 1e-8}, second{"basis", "heavy", 1e-8};
  savePerambulator(path, filledWith(1), first);
  CHECK_HAS(ERROR_OF(savePerambulator(path, filledWith(2), second)), "another action");
  CHECK_HAS(ERROR_OF(loadPerambulator(path, 1, second)), "another action");
  CHECK_HAS(ERROR_OF(loadPerambulator(path, 0, first)), "another source time");
  savePerambulator(path, filledWith(3), {"basis", "light", 1e-4});
  CHECK(loadPerambulator(path, 1, first).tau.entries == filledWith(1).tau.entries);
  CHECK(scratch.entries() == 1);
}

TEST_CASE("marks may differ by rounding, and no more") {
  const test::Scratch scratch;
  const std::string path = scratch.path("light.t1.h5");
  savePerambulator(path, filledWith(1), {"9.999999999999e+01 1.234567890123e-03", "light", 1e-8});
  CHECK(hasPerambulator(path, 1, {"1.000000000001e+02 1.234567891000e-03", "light", 1e-8}));
  for (const char* mark :
       {"1.000000000010e+02 1.234567890123e-03", "9.999999999999e+01 -1.234567890123e-03",
        "9.999999999999e+01", "nan nan"})
    CHECK_HAS(ERROR_OF(hasPerambulator(path, 1, {mark, "light", 1e-8})), "other eigenvectors");
}

TEST_CASE("damage does not make a perambulator pass for one without a checksum") {
  const test::Scratch scratch;
  savePerambulator(scratch.path("sound"), filledWith(1), {"basis", "light", 1e-8});
  const std::string sound = test::contentsOf(scratch.path("sound"));
  const auto refused = [&](std::size_t at, char byte) {
    std::string bytes = sound;
    bytes.at(at) = byte;
    return ERROR_OF(loadPerambulator(scratch.write(bytes))) != "(no error)";
  };
  const std::string two("\2\0\0\0\0\0\0\0", 8);
  CHECK(refused(sound.find(two, sound.find(std::string("version\0", 8))), 1));
  for (const char* word : {"contents", "checksum", "complex_array", "light"})
    CHECK(refused(sound.find(word), 'x'));
}

TEST_CASE("the correlators in the example's file follow from its other files") {
  using Number = std::complex<double>;
  const test::Scratch scratch;
  const auto before = std::filesystem::current_path();
  std::filesystem::current_path(std::filesystem::path(scratch.path("out.xml")).parent_path());
  std::ostringstream ignored;
  runChroma({LATJIT_EXAMPLE, "out.xml", ""}, ignored, ignored);

  const Hdf5Reader elementals("elementals.h5"), mesons("mesons.h5");
  CHECK(mesons.textAttribute("/", "basis_mark") ==
        Hdf5Reader("light.t5.h5").textAttribute("/", "basis_mark"));
  CHECK(elementals.read<std::int64_t>("displacements") == std::vector<std::int64_t>{0, 1, -1});
  CHECK(mesons.read<std::int64_t>("displacements") == std::vector<std::int64_t>{0, 0, 1, -1});
  CHECK(mesons.shape("connected") == Hdf5Shape{8, 7, 8, 4, 4});
  CHECK(Hdf5Reader("light.t5.h5").shape("tau") == Hdf5Shape{8, 4, 8, 4, 8});

  constexpr int kSource = 5, kMomentum = 2;
  std::vector<SliceMatrices> phi(3, SliceMatrices(8, 8, 8));
  for (int d = 0; d < 3; ++d)
    phi[d].entries = elementals.read<Number>("phi/2/" + std::to_string(d));
  const std::vector<MesonOperator> operators{
      {spinMatrix(15), 0}, {spinMatrix(1), 0}, {spinMatrix(0), 1}, {spinMatrix(0), 2}};
  std::vector<QuarkLoops> loops;
  loops.reserve(8);
  for (int t = 0; t < 8; ++t) {
    loops.push_back(quarkLoops(loadPerambulator(perambulatorPath("light", t)), phi, operators));
  }
  const Perambulator quark = loadPerambulator("light.t5.h5");
  const auto holds = [&](const std::string& name, const std::vector<Number>& part) {
    const std::vector<Number> all = mesons.read<Number>(name);
    return std::equal(part.begin(), part.end(), &all.at((kSource * 7 + kMomentum) * part.size()));
  };
  CHECK(holds("connected", connectedCorrelators(quark, quark, phi, operators).entries));
  CHECK(holds("disconnected", disconnectedCorrelators(loops, kSource).entries));
  CHECK(holds("loops", loops[kSource].ofOperator));
  CHECK(holds("adjoint_loops", loops[kSource].ofAdjoint));
  CHECK_THROWS_WITH(loadPerambulator("mesons.h5"), doctest::Contains("name another file"));
  for (const char* name : {"elementals.h5", "mesons.h5"}) {
    verifyDistillationFile(name);
    std::string bytes = test::contentsOf(name);
    const Number some = name[0] == 'm' ? mesons.read<Number>("connected")[9] : phi[1].entries[9];
    bytes.at(bytes.find(reinterpret_cast<const char*>(&some), 0, sizeof some)) ^= 1;
    CHECK_HAS(ERROR_OF(verifyDistillationFile(scratch.write(bytes))), "wrong checksum");
  }
  std::filesystem::current_path(before);
}
