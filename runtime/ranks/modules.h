// The MPI modules that lie beside the library.
#pragma once

#include <string>
#include <vector>

namespace latjit::detail {

/// Of "openmpi" and "mpich". Loads nothing.
std::vector<std::string> installedMpiModules();

}  // namespace latjit::detail
