#include <fmt/format.h>
#include <latjit/options.h>
#include <latjit/qdp/program.h>
#include <latjit/qdp/streams.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <utility>

namespace QDP {
namespace {

bool initialized = false;
int profileLevel = 0;

/// Without a final line break.
std::string formatted(const char* format, std::va_list arguments) {
  std::va_list again;
  va_copy(again, arguments);
  std::string text(std::max(std::vsnprintf(nullptr, 0, format, again), 0), ' ');
  va_end(again);
  std::vsnprintf(text.data(), text.size() + 1, format, arguments);
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

void QDP_initialize(int* argc, char*** argv) {
  const bool given = argc != nullptr && argv != nullptr;
  latjit::initialize(given ? *argc : 0, given ? *argv : nullptr);
  initialized = true;
}

bool QDP_isInitialized() { return initialized; }

void QDP_finalize() {
  QDPIO::cout.flush();
  latjit::Ranks::barrier();
  initialized = false;
}

void QDP_abort(int status) {
  QDPIO::cout.flush();
  latjit::Ranks::fail(fmt::format("the program called QDP_abort({})", status),
                      status % 256 == 0 ? 1 : status);
}

void QDP_error_exit(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const std::string message = formatted(format, arguments);
  va_end(arguments);
  QDPIO::cout.flush();
  latjit::Ranks::fail(message);
}

int QDP_error(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const std::string message = formatted(format, arguments);
  va_end(arguments);
  fmt::print(stderr, "{}\n", message);
  return 0;
}

int QDP_info(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const std::string message = formatted(format, arguments);
  va_end(arguments);
  QDPIO::cout << message << '\n' << std::flush;
  return 0;
}

int getProfileLevel() { return profileLevel; }
int setProfileLevel(int level) { return std::exchange(profileLevel, level); }

}  // namespace QDP
