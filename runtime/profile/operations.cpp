#include "runtime/profile/operations.h"

#include <latjit/operation.h>

#include <algorithm>
#include <exception>
#include <vector>

#include "runtime/graph/waiting.h"
#include "runtime/profile/profile.h"

namespace latjit::detail {
namespace {

struct OpenOperation {
  const char* name;
  bool byKernel;
  std::map<std::weak_ptr<Buffer>, FieldTraffic, std::owner_less<>> fields{};
  OperationTotals call{};
  double flopSeconds = 0;
  double copyRate = 0;
};

/// The innermost is last.
std::vector<OpenOperation>& openOperations() {
  static auto* const open = new std::vector<OpenOperation>{{"other statements", true}};
  return *open;
}

/// Books what has run since the last time.
void settle(OpenOperation& open, double ownBytes) {
  OperationTotals& call = open.call;
  call.calls = 1;
  call.bytes = ownBytes;
  call.byteSeconds = ownBytes / open.copyRate;
  call.leastSeconds = std::max(call.byteSeconds, open.flopSeconds);
  operationTotals()[open.name] += call;
  open = {open.name, open.byKernel};
}

WaitingScope scopeOf(bool byKernel) {
  return byKernel ? WaitingScope::Undeferred : WaitingScope::Operation;
}

void closeOperation() {
  OpenOperation& open = openOperations().back();
  double bytes = 0;
  for (const auto& [buffer, traffic] : open.fields) {
    bytes += traffic.read[0] + traffic.read[1];
    if (!buffer.expired()) bytes += traffic.written[0] + traffic.written[1];
  }
  if (open.copyRate != 0) settle(open, bytes);
  openOperations().pop_back();
}

}  // namespace

OperationTotals& OperationTotals::operator+=(const OperationTotals& other) {
  calls += other.calls;
  seconds += other.seconds;
  bytes += other.bytes;
  kernelBytes += other.kernelBytes;
  flops += other.flops;
  byteSeconds += other.byteSeconds;
  leastSeconds += other.leastSeconds;
  return *this;
}

std::map<std::string, OperationTotals>& operationTotals() {
  static auto* const totals = new std::map<std::string, OperationTotals>;
  return *totals;
}

OperationTotals allOperations() {
  OperationTotals all;
  for (const auto& [name, operation] : operationTotals()) all += operation;
  return all;
}

void countTraffic(const std::shared_ptr<Buffer>& buffer, const FieldTraffic& traffic) {
  OpenOperation& open = openOperations().back();
  if (open.byKernel) return;
  FieldTraffic& known = open.fields[buffer];
  for (std::size_t parity = 0; parity < 2; ++parity) {
    if (known.written[parity] == 0)
      known.read[parity] = std::max(known.read[parity], traffic.read[parity]);
    known.written[parity] = std::max(known.written[parity], traffic.written[parity]);
  }
}

void countInOperation(const LaunchCost& launch) {
  OpenOperation& open = openOperations().back();
  open.call += {.seconds = launch.seconds, .kernelBytes = launch.bytes, .flops = launch.flops};
  open.copyRate = launch.copyRate;
  if (launch.peakFlops > 0) open.flopSeconds += launch.flops / launch.peakFlops;
  if (open.byKernel) settle(open, launch.bytes);
}

}  // namespace latjit::detail

namespace latjit {

Operation::Operation(const char* name, Counting counting)
    : byKernel_(counting == Counting::ByKernel),
      opened_(detail::profiling()),
      exceptions_(std::uncaught_exceptions()) {
  enterScope(detail::scopeOf(byKernel_));
  if (!opened_) return;
  std::vector<detail::OpenOperation>& open = detail::openOperations();
  opened_ = byKernel_ || open.back().byKernel;
  if (opened_) open.push_back({name, byKernel_});
}

Operation::~Operation() noexcept(false) {
  std::exception_ptr failure;
  leaveScope(detail::scopeOf(byKernel_));
  try {
    detail::finishWaiting();
  } catch (...) {
    failure = std::current_exception();
  }
  if (opened_) detail::closeOperation();
  // Otherwise the first error is the one to report.
  if (failure && std::uncaught_exceptions() == exceptions_) std::rethrow_exception(failure);
}

}  // namespace latjit
