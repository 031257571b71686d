#include "chroma.h"

#include <latjit/chroma/run.h>

#include <filesystem>
#include <iostream>

namespace latjit::cli {

void chroma(const ChromaOptions& options) {
  const auto placed = [&](const std::string& name) {
    if (name.empty() || name.starts_with('.')) return name;
    return (std::filesystem::path(options.folder) / name).string();
  };
  runChroma({placed(options.input), placed(options.output), placed(options.log)}, std::cout,
            std::cerr);
}

}  // namespace latjit::cli
