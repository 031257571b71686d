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

/// Returns the bytes of messages that arrived altered.
double measureAll(MachineFile& machine) {
  machine.device = describeDevice();
  measureDevice(machine);
  return measureLinks(machine);
}

void benchMachine(const BenchOptions& options, Report& report) {
  if (!options.output.empty()) Ranks::onFirst([&] { checkWritable(options.output); });
  MachineFile machine;
  double error = 0;
  report.add("seconds", secondsOf([&] { error = measureAll(machine); }));
  report.addText("device", machine.device);
  for (const auto& [key, number] : machineNumbers(machine)) report.add(key, number);
  report.addFlag("messages_staged", machine.staged);
  report.addFlag("messages_hidden", machine.hidesMessages);
  report.addText("notes", machine.notes);
  report.add("error", error);
  if (!options.output.empty())
    Ranks::onFirst([&] { writeWholeFile(options.output, machineFileText(machine)); });
}

const Benchmark kMachineBenchmark("machine", benchMachine, Benchmark::kDoubleOnly,
                                  "the machine file for `latjit model`; -o FILE writes it");

}  // namespace

MachineFile measureMachine() {
  MachineFile machine;
  measureAll(machine);
  return machine;
}

}  // namespace latjit::cli
