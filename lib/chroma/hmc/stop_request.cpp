#include "hmc/stop_request.h"

#include <latjit/ranks.h>

#include <atomic>

namespace latjit::detail::chroma {
namespace {

struct StopSignal {
  int number;
  const char* name;
};
constexpr std::array<StopSignal, 3> kStopSignals{
    {{SIGTERM, "SIGTERM"}, {SIGUSR1, "SIGUSR1"}, {SIGINT, "SIGINT"}}};

std::atomic<int> caughtSignal;

}  // namespace

StopRequest::StopRequest(double wallSeconds) : wallSeconds_(wallSeconds) {
  caughtSignal = 0;
  for (std::size_t i = 0; i < kStopSignals.size(); ++i) {
    struct sigaction action{};
    action.sa_handler = [](int number) { caughtSignal = number; };
    action.sa_flags = SA_RESTART | (kStopSignals[i].number == SIGINT ? SA_RESETHAND : 0);
    sigaction(kStopSignals[i].number, &action, &earlier_[i]);
  }
}

StopRequest::~StopRequest() {
  for (std::size_t i = 0; i < kStopSignals.size(); ++i) {
    sigaction(kStopSignals[i].number, &earlier_[i], nullptr);
  }
}

void StopRequest::poll(double neededSeconds) const {
  std::string own;
  if (wallSeconds_ > 0 && clock_.seconds() + neededSeconds > wallSeconds_) own = "the wall time";
  for (const auto& [number, name] : kStopSignals) {
    if (number == caughtSignal) own = name;
  }
  for (const std::string& reason : Ranks::gather(own)) {
    if (!reason.empty()) throw Stop{reason};
  }
}

}  // namespace latjit::detail::chroma
