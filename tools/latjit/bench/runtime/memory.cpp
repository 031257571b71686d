// How fast bytes move: within the device, and between it and the host.
#include <latjit/dsl.h>

#include <algorithm>

#include "../benchmarks.h"
#include "runtime/machine.h"
#include "runtime/profile/probes.h"

namespace latjit::cli {
namespace {

/// A plain copy would share memory instead of running, so these kernels conjugate.
template <class Field>
void reportCopy(Report& report) {
  Field from;
  Field to;
  gaussian(from);
  report.add(timeCall([&] { to = conj(from); }));
  report.add("error", std::sqrt(toDouble(norm2(conj(to) - from) / norm2(from))));
}

template <class Field>
void reportAxpy(Report& report) {
  const Real a = 0.25;
  Field x;
  Field y;
  Field z;
  gaussian(x);
  gaussian(y);
  report.add(timeCall([&] { z = a * x + y; }));
  report.add("error", std::sqrt(toDouble(norm2((z - y) / a - x) / norm2(x))));
}

}  // namespace

std::size_t probeBytes() {
  const detail::Machine& machine = detail::machineOf(defaultBackend());
  const std::size_t wanted = machine.device->info().gpu ? 1 << 30 : 1 << 28;
  std::size_t bytes = std::min(wanted, machine.pool.capacity() / 5);
  Ranks::broadcast(&bytes, sizeof bytes);
  return bytes;
}

double measureCopyRate() {
  // Ranks that share a device would not overlap their own copies reliably.
  const double ownCopy =
      Ranks::count() == 1 ? detail::measureCopyRate(defaultBackend(), probeBytes()) : 0;
  const int slices = std::max(1, static_cast<int>(probeBytes() / sizeof(ComplexD) / 1024));
  LatticeComplexD from(Geometry({8, 8, 4, 4 * slices}, defaultBackend(), {.replicated = true}));
  from = 1;
  LatticeComplexD to;
  const Timing kernel = timeCall([&] { to = conj(from); });
  return std::max(ownCopy, kernel.bytes / kernel.seconds);
}

namespace {

void benchCopy(const BenchOptions& options, Report& report) {
  (options.precision == "single" ? reportCopy<LatticeFermionF>
                                 : reportCopy<LatticeFermionD>)(report);
}

void benchAxpy(const BenchOptions& options, Report& report) {
  (options.precision == "single" ? reportAxpy<LatticeFermionF>
                                 : reportAxpy<LatticeFermionD>)(report);
}

void benchTransfer(const BenchOptions& /*options*/, Report& report) {
  const auto bytes = static_cast<double>(probeBytes());
  const detail::TransferRates rates = detail::measureTransfers(defaultBackend(), probeBytes());
  const double seconds = bytes / rates.toDevice;
  report.add({seconds, 0, bytes, 0});
  report.add("to_device_gbs", 1e-9 * rates.toDevice);
  report.add("to_host_gbs", 1e-9 * rates.toHost);
  report.add("both_ways_gbs", 1e-9 * rates.bothWays);
  report.add("latency_seconds", rates.latency);

  LatticeReal sent;
  LatticeReal received;
  random(sent);
  std::vector<double> words(defaultGeometry().localVolume());
  exportField(sent, words);
  importField(received, words);
  report.add("error", toDouble(globalMax(fabs(received - sent))));
}

const Benchmark kCopyBenchmark("copy", benchCopy, Benchmark::kDoubleOrSingle,
                               "a kernel that reads one fermion and writes another");

const Benchmark kAxpyBenchmark("axpy", benchAxpy, Benchmark::kDoubleOrSingle,
                               "z = a * x + y on fermions");

const Benchmark kTransferBenchmark("transfer", benchTransfer, Benchmark::kDoubleOnly,
                                   "pinned copies to and from the device");

}  // namespace
}  // namespace latjit::cli
