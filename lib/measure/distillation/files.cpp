#include <fmt/format.h>
#include <latjit/io/hdf5_file.h>
#include <latjit/measure/distillation_files.h>

#include <filesystem>

namespace latjit {
namespace {

constexpr const char* kPerambulatorFormat = "latjit perambulator";
constexpr std::int64_t kPerambulatorVersion = 1;
constexpr std::uint64_t kMarkSeed = 0x6d61726b;

std::string markText(std::complex<double> z) {
  return fmt::format("{:.12e} {:.12e}", z.real(), z.imag());
}

void checkPerambulatorFormat(const Hdf5Reader& file, const std::string& path) {
  const std::string format = file.textAttribute("/", "format");
  const auto version = file.attribute<std::int64_t>("/", "version");
  if (format == kPerambulatorFormat && version == kPerambulatorVersion) return;
  throw Error(
      fmt::format("{} is a \"{}\" of version {}, not a \"{}\" of version {}: name another file",
                  path, format, version, kPerambulatorFormat, kPerambulatorVersion));
}

}  // namespace

std::string markOf(const DistillationBasis& basis) {
  const Geometry geometry = basis.vectors.at(0).geometry();
  const std::vector<LatticeColorVector> noise{
      gaussianNoise<LatticeColorVector>({kMarkSeed}, geometry)};
  std::complex<double> total;
  double weight = 1;  // so that the order counts
  for (const auto& z : innerProducts(basis.vectors, noise, basis.direction).entries) {
    total += z * weight++;
  }
  return markText(total);
}

std::string markOf(const LinearOperator<LatticeFermion>& m, const Geometry& geometry) {
  const auto noise = [&](std::uint64_t stream) {
    return LatticeFermion(gaussianNoise<LatticeFermion>({kMarkSeed, stream}, geometry));
  };
  LatticeFermion image(geometry);
  m.apply(image, noise(1), Dagger::No);
  const Complex z = innerProduct(noise(2), image);
  return markText({toDouble(real(z)), toDouble(imag(z))});
}

std::string perambulatorPath(const std::string& prefix, int sourceTime) {
  return fmt::format("{}.t{}.h5", prefix, sourceTime);
}

void savePerambulator(const std::string& path, const Perambulator& perambulator,
                      const PerambulatorOrigin& origin) {
  Ranks::onFirst([&] {
    const SliceMatrices& tau = perambulator.tau;
    const std::uint64_t vectors = tau.rows / Ns;
    Hdf5Writer file(path);
    file.setAttribute("/", "format", kPerambulatorFormat);
    file.setAttribute("/", "version", kPerambulatorVersion);
    file.setAttribute<std::int64_t>("/", "decay_dir", perambulator.timeDirection);
    file.setAttribute<std::int64_t>("/", "t_source", perambulator.sourceTime);
    file.setAttribute("/", "basis_mark", origin.basisMark);
    file.setAttribute("/", "action_mark", origin.actionMark);
    file.setAttribute("/", "tolerance", origin.tolerance);
    file.setAttribute("/", "iterations", perambulator.iterations);
    file.setAttribute("/", "residual", perambulator.residual);
    file.setAttribute<std::int64_t>("/", "at_rounding_floor", perambulator.atRoundingFloor ? 1 : 0);
    file.write("tau", tau.entries,
               {static_cast<std::uint64_t>(tau.slices), Ns, vectors, Ns, vectors});
    file.commit();
  });
}

Perambulator loadPerambulator(const std::string& path) {
  Perambulator loaded;
  Ranks::onFirst([&] {
    const Hdf5Reader file(path);
    checkPerambulatorFormat(file, path);
    const Hdf5Shape shape = file.shape("tau");
    if (shape.size() != 5 || shape != Hdf5Shape{shape[0], Ns, shape[2], Ns, shape[2]}) {
      throw Error(fmt::format("{} has a tau of shape {}, not T x 4 x N x 4 x N: make it again",
                              path, fmt::join(shape, " x ")));
    }
    const auto integer = [&](const char* name) { return file.attribute<std::int64_t>("/", name); };
    loaded = {static_cast<int>(integer("decay_dir")),
              static_cast<int>(integer("t_source")),
              {},
              integer("iterations"),
              file.attribute<double>("/", "residual"),
              integer("at_rounding_floor") != 0};
    loaded.tau.entries = file.read<std::complex<double>>("tau");
    loaded.tau.slices = static_cast<int>(shape[0]);
    loaded.tau.rows = loaded.tau.columns = static_cast<int>(Ns * shape[2]);
  });
  const auto share = [](auto&... values) { (Ranks::broadcast(&values, sizeof values), ...); };
  share(loaded.timeDirection, loaded.sourceTime, loaded.iterations, loaded.residual,
        loaded.atRoundingFloor);
  return loaded;
}

bool hasPerambulator(const std::string& path, int sourceTime, const PerambulatorOrigin& origin) {
  return !Ranks::fromFirst([&]() -> std::string {
            std::error_code unknown;
            if (!std::filesystem::exists(path, unknown)) return {};
            const Hdf5Reader file(path);
            checkPerambulatorFormat(file, path);
            const auto require = [&](bool same, const char* otherwise) {
              if (same) return;
              throw Error(
                  fmt::format("{} exists, but was made {}: move it away, or name other files", path,
                              otherwise));
            };
            require(file.attribute<std::int64_t>("/", "t_source") == sourceTime,
                    "from another source time");
            require(file.textAttribute("/", "basis_mark") == origin.basisMark,
                    "with other eigenvectors");
            require(file.textAttribute("/", "action_mark") == origin.actionMark,
                    "with another action or gauge field");
            require(file.attribute<double>("/", "tolerance") <= origin.tolerance,
                    "with a looser tolerance");
            return path;
          }).empty();
}

}  // namespace latjit
