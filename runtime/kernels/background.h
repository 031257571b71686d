// Runs compilations on other threads, at most one for each core that the process may use. At exit
// those that have started are awaited, so that their results reach the cache. A fork awaits all.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <string>

namespace latjit::detail {

enum class Urgency : std::uint8_t {
  Needed,   // a launch is waiting
  Optional  // gives way, leaves one core to the program, and is dropped at exit
};

std::shared_future<std::string> runInBackground(Urgency urgency, std::function<std::string()> work);

bool backgroundBusy();
void awaitBackground();

}  // namespace latjit::detail
