// Reading a gauge file, against reading only its bytes. The file is made in the working folder.
#include <fcntl.h>
#include <latjit/gauge/start.h>
#include <latjit/gauge_files/load.h>
#include <latjit/gauge_files/save.h>
#include <latjit/ranks.h>

#include <filesystem>

#include "../benchmarks.h"
#include "lib/io/draft_names.h"
#include "lib/io/input_file.h"

namespace latjit::cli {
namespace {

/// Removed at the end of its life.
struct BenchFile {
  BenchFile() = default;
  BenchFile(const BenchFile&) = delete;
  ~BenchFile() {
    std::error_code ignored;
    if (Ranks::primary()) std::filesystem::remove(path, ignored);
  }

  void dropFromMemory() const {
    const detail::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    posix_fadvise(file.number(), 0, 0, POSIX_FADV_DONTNEED);
  }

  std::string path = Ranks::fromFirst(detail::newDraftName);
};

void readOwnBytes(const std::string& path) {
  const detail::InputFile file(path);
  std::vector<std::byte> buffer(std::size_t{4} << 20);
  const std::uint64_t end = file.size() * (Ranks::self() + 1) / Ranks::count();
  for (std::uint64_t at = file.size() * Ranks::self() / Ranks::count(); at < end;
       at += buffer.size()) {
    file.read(at, std::span(buffer).first(std::min<std::uint64_t>(buffer.size(), end - at)),
              "data");
  }
}

/// The median of three times, each after `prepare`.
double preparedSeconds(const std::function<void()>& prepare, const std::function<void()>& work) {
  return medianOf(3, [&] {
    prepare();
    Ranks::barrier();
    return secondsOf([&] {
      work();
      Ranks::barrier();
    });
  });
}

void benchRead(const BenchOptions& options, Report& report) {
  GaugeField written = startingField(GaugeStart::WeakField);
  const bool single = options.precision == "single";
  if (single) {
    for (LatticeColorMatrix& link : written) link = LatticeColorMatrixF(link);
  }
  const BenchFile file;
  saveGaugeField(file.path, written, single ? 32 : 64);
  const GaugeHeader header = shareGaugeHeader(file.path);
  const auto bytes = static_cast<double>(header.sites() * header.siteBytes());

  GaugeField read = loadGaugeField(file.path).links;
  double error = 0;
  for (int mu = 0; mu < Nd; ++mu) error += toDouble(norm2(read[mu] - written[mu]));
  read = GaugeField();
  written = GaugeField();

  const auto drop = [&] { file.dropFromMemory(); };
  const auto load = [&] { loadGaugeField(file.path); };
  const double disk = preparedSeconds(drop, [&] { readOwnBytes(file.path); });
  const double cold = preparedSeconds(drop, load);
  const double cached = preparedSeconds([] {}, load);
  report.add({cold, 0, bytes, 0});
  report.add("disk_gbs", 1e-9 * bytes / disk);
  report.add("cached_gbs", 1e-9 * bytes / cached);
  report.add("of_disk", disk / cold);
  report.add("error", std::sqrt(error));
}

const Benchmark kReadBenchmark("read", benchRead, Benchmark::kDoubleOrSingle,
                               "loading and verifying an ILDG file, against the disk");

}  // namespace
}  // namespace latjit::cli
