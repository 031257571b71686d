// `latjit info`: what was found on this machine, and for what is missing the remedy.
#pragma once

namespace latjit::cli {

struct InfoOptions {
  bool json = false;
};

void info(const InfoOptions& options);

}  // namespace latjit::cli
