#include "python_command.h"

#include <fmt/core.h>
#include <latjit/error.h>
#include <latjit/ranks.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace latjit::cli {

int runPythonCommand(const std::vector<std::string>& arguments) {
  if (Ranks::count() > 1)
    throw Error(arguments[0] + " runs as one process; start it without mpirun");
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  const std::filesystem::path script =
      program.parent_path() / LATJIT_PACKAGE_FROM_BIN / "commands/main.py";
  if (!std::filesystem::exists(script)) {
    throw Error(script.lexically_normal().string() + " is missing; install latjit again");
  }
  const char* const chosen = std::getenv("LATJIT_PYTHON");
  std::vector<std::string> words{chosen != nullptr ? chosen : "python3", "-B", script};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  execvp(pointers[0], pointers.data());
  throw Error(
      fmt::format("cannot start {}: {}; set LATJIT_PYTHON to a Python with SciPy and matplotlib",
                  words[0], std::generic_category().message(errno)));
}

}  // namespace latjit::cli
