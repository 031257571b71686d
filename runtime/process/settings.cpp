#include "runtime/process/settings.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <algorithm>
#include <cstdlib>

namespace latjit::detail {
namespace {

std::string askedTuning() { return environmentChoice("LATJIT_TUNING", {"on", "off", "quick"}); }

}  // namespace

std::string environmentText(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : "";
}

std::string environmentChoice(const char* variable, std::initializer_list<const char*> choices) {
  const std::string value = environmentText(variable);
  if (value.empty() || std::ranges::find(choices, value) != choices.end()) return value;
  throw Error(fmt::format("{} is \"{}\": set it to {}, or unset it", variable, value,
                          fmt::join(choices, " or ")));
}

std::string askedCompiler() { return environmentChoice("LATJIT_COMPILER", {"nvrtc", "llvm"}); }
bool mayCompile() { return environmentChoice("LATJIT_JIT", {"on", "off"}) != "off"; }
bool mayDefer() { return environmentChoice("LATJIT_DEFER", {"on", "off"}) != "off"; }
bool mayTune() { return askedTuning() != "off"; }
bool mayTuneVariants() { return askedTuning() != "quick"; }

}  // namespace latjit::detail
