// Scratch files and error messages for the tests of lib/io.
#pragma once

#include <doctest/doctest.h>
#include <latjit/error.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace latjit::test {

/// A new folder, removed with all that it holds.
class Scratch {
 public:
  Scratch() : folder_(std::filesystem::temp_directory_path() / "latjit-io-XXXXXX") {
    REQUIRE(mkdtemp(folder_.data()) != nullptr);
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  std::string write(const std::string& bytes, const std::string& name = "file") const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }
  long entries() const { return std::distance(std::filesystem::directory_iterator(folder_), {}); }

 private:
  std::string folder_;
};

inline std::string contentsOf(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// The message of the Error that `action` throws.
template <class Action>
std::string errorOf(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

/// `part` if `text` holds it, or else all of `text`, so that a failed comparison shows both.
inline std::string partOf(const std::string& text, const std::string& part) {
  return text.find(part) == std::string::npos ? text : part;
}

}  // namespace latjit::test

#define ERROR_OF(...) latjit::test::errorOf([&] { (void)(__VA_ARGS__); })

#define CHECK_HAS(text, part) CHECK(latjit::test::partOf(text, part) == std::string(part))
