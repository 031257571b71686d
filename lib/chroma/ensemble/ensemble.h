// `chroma --configs`: one input on many gauge files. docs/reference/ensembles.md has the rules.
#pragma once

#include <latjit/chroma/run.h>

namespace latjit::detail::chroma {

void runEnsemble(const ChromaFiles& paths, std::ostream& out, std::ostream& warnings);

}  // namespace latjit::detail::chroma
