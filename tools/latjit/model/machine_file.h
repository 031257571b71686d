// What the model knows of a machine, for one rank and its device; and the JSON file that holds it.
// Members are in seconds, bytes and flops, whereas each key of the file names its own unit.
#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

namespace latjit::cli {

struct Link {
  double latency = 0;
  double rate = 0;  // of the bytes that one rank sends, while it receives as many
};

struct Arithmetic {
  double peak = 0;
  double sustained = 1;  // the share of the peak that products of links reach
  double overlap = 1;    // how much of a kernel's shorter activities hides behind its longest
};

struct MachineFile {
  /// For a message to go to the host, and as much to come back.
  double stagingSeconds(double bytes) const {
    return 2 * pcieLatency + bytes / toHostRate + bytes / toDeviceRate;
  }

  std::string device;
  std::string notes;
  double launchLatency = 0;
  double sumLatency = 0;  // of a tiny sum, from its launch until the host has it
  double memoryRate = 0;
  double stencilRate = 0;  // the most that a kernel with reloads gets from memory; 0 for no limit
  double memoryBytes = 0;  // 0 for no limit
  double cacheBytes = 0;
  double cacheRate = 0;
  double cacheFalloff = 1;                 // the power of its share of a working set that hits it
  double reloadRate = 0;                   // of words that a launch reads again; 0 if that is free
  double conversionRate = 0;               // of 16-bit numbers; likewise
  std::array<Arithmetic, 2> arithmetic{};  // single, double
  bool direct = false;                     // the ranks of a node write to each other's memory
  bool staged = false;                     // other messages pass through host memory
  bool hidesMessages = false;              // they travel while kernels run
  double rankSumLatency = 0;               // what the way over ranks adds to a sum, even on one
  double pcieLatency = 0;
  double toHostRate = 0;
  double toDeviceRate = 0;
  Link node;     // between ranks of one node
  Link network;  // between nodes
  double devicesPerNode = 1;
};

/// Throws unless every key is known and every value makes sense.
MachineFile readMachineFile(const std::string& path);

std::string machineFileText(const MachineFile& machine);
/// The numbers of that text, by key.
std::vector<std::pair<std::string, double>> machineNumbers(const MachineFile& machine);
std::vector<std::pair<std::string, bool>> machineFlags(const MachineFile& machine);

}  // namespace latjit::cli
