// A library opened at run time, so that latjit starts on machines that lack it. It is never closed.
#pragma once

#include <string>
#include <vector>

namespace latjit::detail {

class SharedLibrary {
 public:
  /// Opens the first that loads; else throws, with the loader's complaint and then `remedy`.
  SharedLibrary(const std::vector<std::string>& candidates, const std::string& remedy);

  template <class Function>
  void bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(symbol(name));
  }

  /// The folder that the library holding this address was loaded from.
  static std::string folderOf(const void* address);

 private:
  void* symbol(const char* name) const;

  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace latjit::detail
