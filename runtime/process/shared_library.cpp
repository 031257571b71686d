#include "runtime/process/shared_library.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <latjit/error.h>

#include <filesystem>

namespace latjit::detail {

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates,
                             const std::string& remedy) {
  std::string complaint;
  for (const std::string& candidate : candidates) {
    handle_ = ::dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    name_ = candidate;
    if (handle_ != nullptr) return;
    if (complaint.empty()) complaint = ::dlerror();
  }
  throw Error(fmt::format("{}; {}", complaint, remedy));
}

void* SharedLibrary::symbol(const char* name) const {
  void* const address = ::dlsym(handle_, name);
  if (address != nullptr) return address;
  throw Error(fmt::format("{} lacks the function {}: install a newer version", name_, name));
}

std::string SharedLibrary::folderOf(const void* address) {
  Dl_info info{};
  if (::dladdr(address, &info) == 0) return ".";
  return std::filesystem::path(info.dli_fname).parent_path();
}

}  // namespace latjit::detail
