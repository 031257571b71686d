#include <fmt/format.h>
#include <latjit/io/output_file.h>
#include <latjit/measure/distillation_files.h>

#include <filesystem>
#include <sstream>

namespace latjit {
namespace {

constexpr const char* kPerambulatorFormat = "latjit perambulator";
constexpr std::int64_t kUncheckedVersion = 1, kCheckedVersion = 2;
constexpr std::uint64_t kMarkSeed = 0x6d61726b;

std::string markText(std::complex<double> z) {
  return fmt::format("{:.12e} {:.12e}", z.real(), z.imag());
}

/// To a few units of the last digit, since another release may round differently.
bool sameMark(const std::string& mark, const std::string& other) {
  constexpr double kRounding = 5e-12;
  const auto numberIn = [](const std::string& text) {
    double re = 0, im = 0;
    return std::istringstream(text) >> re >> im ? std::complex(re, im) : std::nan("");
  };
  const std::complex<double> z = numberIn(mark);
  return mark == other || std::abs(z - numberIn(other)) <= kRounding * std::abs(z);
}

/// It is recorded only if the job stated it.
std::optional<double> sliceToleranceIn(const Hdf5Reader& file) try {
  return file.attribute<double>("/", "slice_tolerance");
} catch (const Error&) {
  return {};
}

bool hasText(const Hdf5Reader& file, const std::string& name) try {
  return !file.textAttribute("/", name).empty();
} catch (const Error&) {
  return false;
}

/// To pass for an unchecked file, a checked one would need a change in two places.
void verifyContents(const Hdf5Reader& file, const std::string& path) {
  const auto version = file.attribute<std::int64_t>("/", "version");
  if (version != kUncheckedVersion && version != kCheckedVersion) {
    throw Error(
        fmt::format("{} has version {}, and this latjit reads {} and {}: it is damaged, "
                    "or needs a newer latjit",
                    path, version, kUncheckedVersion, kCheckedVersion));
  }
  if (version == kCheckedVersion || hasText(file, "contents")) verifyChecksum(file, path);
}

void checkFormat(const Hdf5Reader& file, const std::string& path, const std::string& wanted) {
  const std::string format = file.textAttribute("/", "format");
  if (format == wanted) return;
  throw Error(fmt::format(R"({} is a "{}", not a "{}": name another file)", path, format, wanted));
}

void requireMade(bool same, const std::string& path, std::string_view otherwise) {
  if (same) return;
  throw Error(fmt::format("{} exists, but was made {}: move it away, or name other files", path,
                          otherwise));
}

void checkMark(const Hdf5Reader& file, const std::string& path, const std::string& name,
               const std::string& mark) {
  requireMade(
      sameMark(file.textAttribute("/", name), mark), path,
      name == "basis_mark" ? "with other eigenvectors" : "with another action or gauge field");
}

void checkPerambulator(const Hdf5Reader& file, const std::string& path, int sourceTime,
                       const PerambulatorOrigin* origin) {
  checkFormat(file, path, kPerambulatorFormat);
  verifyContents(file, path);
  if (origin == nullptr) return;
  requireMade(file.attribute<std::int64_t>("/", "t_source") == sourceTime, path,
              "from another source time");
  checkMark(file, path, "basis_mark", origin->basisMark);
  checkMark(file, path, "action_mark", origin->actionMark);
  requireMade(file.attribute<double>("/", "tolerance") <= origin->tolerance, path,
              "with a looser tolerance");
  // The default for slices is never tighter than the tolerance of the whole.
  const std::optional<double> slices = sliceToleranceIn(file), wanted = origin->sliceTolerance;
  requireMade(slices == wanted || slices.value_or(1) <= wanted.value_or(origin->tolerance), path,
              "with a tolerance for slices (RsdSlice) that may be looser");
}

void keepChecked(const std::string& path, const std::string& format,
                 const std::function<void(CheckedHdf5Writer&)>& fill,
                 const std::function<bool()>& mayReplace) {
  const auto write = [&](const std::string& temporary) {
    CheckedHdf5Writer file(temporary);
    file.setText("format", format);
    file.setInteger("version", kCheckedVersion);
    fill(file);
    file.commit();
  };
  keepFile(path, write, mayReplace);
}

/// Checks and reads one open file, so that no other can come between.
Perambulator loadChecked(const std::string& path, int sourceTime,
                         const PerambulatorOrigin* origin) {
  Perambulator loaded;
  Ranks::onFirst([&] {
    const Hdf5Reader file(path);
    checkPerambulator(file, path, sourceTime, origin);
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
  const auto fill = [&](CheckedHdf5Writer& file) {
    const SliceMatrices& tau = perambulator.tau;
    const std::uint64_t vectors = tau.rows / Ns;
    file.setInteger("decay_dir", perambulator.timeDirection);
    file.setInteger("t_source", perambulator.sourceTime);
    file.setText("basis_mark", origin.basisMark);
    file.setText("action_mark", origin.actionMark);
    file.setReal("tolerance", origin.tolerance);
    if (origin.sliceTolerance) file.setReal("slice_tolerance", *origin.sliceTolerance);
    file.setInteger("iterations", perambulator.iterations);
    file.setReal("residual", perambulator.residual);
    file.setInteger("at_rounding_floor", perambulator.atRoundingFloor ? 1 : 0);
    file.write("tau", tau.entries,
               {static_cast<std::uint64_t>(tau.slices), Ns, vectors, Ns, vectors});
  };
  Ranks::onFirst([&] {
    keepChecked(path, kPerambulatorFormat, fill, [&] {
      checkPerambulator(Hdf5Reader(path), path, perambulator.sourceTime, &origin);
      return false;
    });
  });
}

Perambulator loadPerambulator(const std::string& path) { return loadChecked(path, 0, nullptr); }

Perambulator loadPerambulator(const std::string& path, int sourceTime,
                              const PerambulatorOrigin& origin) {
  return loadChecked(path, sourceTime, &origin);
}

bool hasPerambulator(const std::string& path, int sourceTime, const PerambulatorOrigin& origin) {
  return !Ranks::fromFirst([&]() -> std::string {
            std::error_code unknown;
            if (!std::filesystem::exists(path, unknown)) return {};
            checkPerambulator(Hdf5Reader(path), path, sourceTime, &origin);
            return path;
          }).empty();
}

void verifyDistillationFile(const std::string& path) { verifyContents(Hdf5Reader(path), path); }

void saveDistillationResults(const std::string& path, const std::string& format,
                             const std::map<std::string, std::string>& marks,
                             const std::function<void(CheckedHdf5Writer&)>& fill) {
  const auto fillWithMarks = [&](CheckedHdf5Writer& file) {
    for (const auto& [name, mark] : marks) file.setText(name, mark);
    fill(file);
  };
  keepChecked(path, format, fillWithMarks, [&] {
    std::error_code unknown;
    if (std::filesystem::is_empty(path, unknown)) return true;
    const Hdf5Reader old(path);
    checkFormat(old, path, format);
    for (const auto& [name, mark] : marks)
      if (hasText(old, name)) checkMark(old, path, name, mark);
    return true;
  });
}

}  // namespace latjit
