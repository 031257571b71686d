// Wall time since construction, between finished work.
#pragma once

#include <latjit/backend.h>

#include <chrono>

namespace latjit::detail::chroma {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(nowWhenIdle() - start_).count(); }

 private:
  static std::chrono::steady_clock::time_point nowWhenIdle() {
    synchronize();
    return std::chrono::steady_clock::now();
  }

  std::chrono::steady_clock::time_point start_ = nowWhenIdle();
};

}  // namespace latjit::detail::chroma
