#include "runtime/profile/call_site.h"

#ifdef LATJIT_BACKTRACE_HEADER

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <string_view>

#include LATJIT_BACKTRACE_HEADER

namespace latjit::detail {
namespace {

void ignoreError(void* /*data*/, const char* /*message*/, int /*number*/) {}

backtrace_state* symbols() {
  static backtrace_state* const state = backtrace_create_state(nullptr, 0, ignoreError, nullptr);
  return state;
}

/// "a::b" from "_ZN1a1b...", for manglings that are newer than the C++ library's demangler.
std::string leadingNames(const char* symbol) {
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  std::string names;
  const char* next = symbol + std::strspn(symbol, "_ZNK");
  while (*next >= '1' && *next <= '9') {
    char* end = nullptr;
    const std::size_t length = std::strtoul(next, &end, 10);
    const std::string_view name = std::string_view(end).substr(0, length);
    names.append(names.empty() ? "" : "::").append(name);
    next = end + name.size();
  }
  return names.empty() ? symbol : names;
}

/// The qualified name alone, without result type, template arguments and parameters.
std::string functionName(const char* symbol) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  std::string name;
  int depth = 0;
  for (const char letter : demangled ? std::string(demangled.get()) : leadingNames(symbol)) {
    const bool opens = letter == '<' || letter == '(' || letter == '{' || letter == '[';
    const bool closes = letter == '>' || letter == ')' || letter == '}' || letter == ']';
    if (depth == 0 && !opens && !closes) name += letter;
    depth = std::max(0, depth + (opens ? 1 : 0) - (closes ? 1 : 0));
  }
  for (const std::string_view noise : {" const", "::::"}) {
    for (std::size_t at = 0; (at = name.find(noise)) != std::string::npos;) {
      name.erase(at, noise == "::::" ? 2 : noise.size());
    }
  }
  name.erase(name.find_last_not_of(' ') + 1);
  return name.substr(name.rfind(' ') + 1);
}

bool isLanguage(const std::string& function, std::string_view file) {
  constexpr std::array kPrefixes{"latjit::detail::", "latjit::OLattice", "latjit::OSubLattice",
                                 "latjit::Batch",    "latjit::Pending",  "latjit::later",
                                 "latjit::fuse",     "latjit::sum",      "latjit::norm2",
                                 "latjit::inner",    "latjit::global",   "std::"};
  constexpr std::array kNames{"latjit::random",    "latjit::gaussian", "latjit::pokeSpin",
                              "latjit::pokeColor", "latjit::copymask", "latjit::isfinite",
                              "latjit::Set::make"};
  return file.find("latjit/dsl/") != std::string_view::npos ||
         std::ranges::count(kNames, function) != 0 ||
         std::ranges::any_of(kPrefixes,
                             [&](const char* prefix) { return function.starts_with(prefix); });
}

/// "" if the address lies in latjit's own machinery.
std::string describeAddress(std::uintptr_t address) {
  struct Search {
    std::string symbol;
    std::string site;
  } search;
  backtrace_syminfo(
      symbols(), address,
      [](void* data, std::uintptr_t, const char* name, std::uintptr_t, std::uintptr_t) {
        static_cast<Search*>(data)->symbol = name != nullptr ? functionName(name) : "unknown";
      },
      ignoreError, &search);
  // With debugging information this visits the functions inlined here, innermost first.
  backtrace_pcinfo(
      symbols(), address,
      [](void* data, std::uintptr_t, const char* file, int line, const char* name) {
        auto& found = *static_cast<Search*>(data);
        if (file == nullptr) return 0;
        // Clang's line tables name only the functions that were inlined.
        const std::string function = name != nullptr ? functionName(name) : found.symbol;
        const std::string_view path = file;
        if (isLanguage(function, path) || path.find("/c++/") != path.npos) return 0;
        if (path.find("runtime/") != path.npos && isLanguage(found.symbol, "")) return 0;
        found.site = fmt::format("{} ({}:{})", function, path.substr(path.rfind('/') + 1), line);
        return 1;
      },
      ignoreError, &search);
  return search.site.empty() && !isLanguage(search.symbol, "") ? search.symbol : search.site;
}

}  // namespace

const std::string& callSite() {
  static const std::string unknown = "unknown";
  const std::string* site = &unknown;
  backtrace_simple(
      symbols(), 0,
      [](void* data, std::uintptr_t address) {
        static auto& known = *new std::map<std::uintptr_t, std::string>;
        const auto [entry, isNew] = known.try_emplace(address);
        if (isNew) entry->second = describeAddress(address);
        if (entry->second.empty()) return 0;
        *static_cast<const std::string**>(data) = &entry->second;
        return 1;
      },
      ignoreError, static_cast<void*>(&site));
  return *site;
}

}  // namespace latjit::detail

#else

const std::string& latjit::detail::callSite() {
  static const std::string unknown = "unknown: built without libbacktrace";
  return unknown;
}

#endif
