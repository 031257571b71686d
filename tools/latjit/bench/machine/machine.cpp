// `latjit bench machine`: the machine file of `latjit model`.
#include <latjit/io/output_file.h>
#include <latjit/ranks.h>

#include "../benchmarks.h"
#include "probes.h"
#include "runtime/machine.h"

namespace latjit::cli {
namespace {

std::string describeDevice() {
  const detail::Device& device = *detail::machineOf(defaultBackend()).device;
  std::string name = device.info().name;
  std::erase_if(name, [](unsigned char c) { return c == '"' || c == '\\' || c < ' '; });
  return device.info().gpu ? name : fmt::format("{}, {} thread(s)", name, device.workers());
}

/// Returns the sites that arrived altered.
double measureAll(MachineFile& machine) {
  machine.device = describeDevice();
  measureDevice(machine);
  return measureLinks(machine);
}

void benchMachine(const BenchOptions& options, Report& report) {
  double error = 0;
  report.add("seconds", secondsOf([&] { reportMachine(options, report, error); }));
  report.add("error", error);
}

const Benchmark kMachineBenchmark("machine", benchMachine, Benchmark::kDoubleOnly,
                                  "the machine file for `latjit model`; -o FILE writes it");

}  // namespace

MachineFile reportMachine(const BenchOptions& options, Report& report, double& alteredSites) {
  if (!options.output.empty()) Ranks::onFirst([&] { checkWritable(options.output); });
  MachineFile machine;
  alteredSites = measureAll(machine);
  report.addText("device", machine.device);
  for (const auto& [key, number] : machineNumbers(machine)) report.add(key, number);
  for (const auto& [key, flag] : machineFlags(machine)) report.addFlag(key, flag);
  report.addText("notes", machine.notes);
  if (!options.output.empty())
    Ranks::onFirst([&] { writeWholeFile(options.output, machineFileText(machine)); });
  return machine;
}

MachineFile measureMachine() {
  MachineFile machine;
  measureAll(machine);
  return machine;
}

}  // namespace latjit::cli
