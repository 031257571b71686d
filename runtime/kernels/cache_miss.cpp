#include "runtime/kernels/cache_miss.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "codegen/fingerprint.h"
#include "runtime/kernels/variants.h"
#include "runtime/process/settings.h"

namespace latjit::detail {
namespace {

namespace fs = std::filesystem;

std::string shellWord(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '_' || c == '-';
  };
  if (std::ranges::all_of(text, plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

/// The home folder comes first, since a login node is likely to see it.
std::optional<fs::path> leaveElsewhere(const std::string& description, const std::string& request) {
  const std::string temporary = environmentText("TMPDIR");
  for (const fs::path& base : {cache::userCacheFolder() / "latjit-missed",
                               fs::path(temporary.empty() ? "/tmp" : temporary) /
                                   fmt::format("latjit-missed-{}", ::geteuid())}) {
    try {
      const cache::KernelStore store(
          {base, "TMPDIR", cache::Holding::Code, cache::Sharing::Private}, generatorFingerprint());
      if (store.record(description, request)) return store.folder().root().parent_path();
    } catch (const Error&) {
      continue;  // not ours alone
    }
  }
  return std::nullopt;
}

std::string commandFor(const cache::KernelStore& store, const std::string& processor) {
  return fmt::format("QDP_TEMP={} latjit cache compile --target {}",
                     shellWord(store.folder().root().parent_path()), processor);
}

}  // namespace

std::string commandForLattice(const cache::KernelStore& store, const std::string& processor,
                              const std::vector<int>& extents, const std::vector<int>& grid) {
  return fmt::format("{} --lattice {} --geom {}", commandFor(store, processor),
                     fmt::join(extents, "x"), fmt::join(grid, " "));
}

std::string arrangeRemedy(const cache::KernelStore& store, const std::string& description,
                          const Target& target) {
  std::string command = commandFor(store, target.processor);
  if (target.gpu() && !askedCompiler().empty()) {
    command += target.compiler == Compiler::Nvrtc ? " --compiler nvrtc" : " --compiler llvm";
  }
  if (!store.record(description, requestFor(target))) {
    const std::optional<fs::path> elsewhere = leaveElsewhere(description, requestFor(target));
    if (!elsewhere) {
      return "No folder could take its description. On a machine with a compiler, run this job on "
             "a small lattice with the same QDP_TEMP, and then: " +
             command;
    }
    command += " --from " + shellWord(*elsewhere);
  }
  return "On a machine with a compiler, run: " + command;
}

}  // namespace latjit::detail
