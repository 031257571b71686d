// The 64-bit FNV-1a hash. Saved files and the keys of the noise depend on its value.
#pragma once

#include <cstdint>
#include <string_view>

namespace latjit::detail {

class Digest {
 public:
  Digest& add(std::string_view text) {
    for (const char c : text) addByte(static_cast<unsigned char>(c));
    return *this;
  }
  /// Lowest byte first.
  Digest& add(std::uint64_t word) {
    for (int bit = 0; bit < 64; bit += 8) addByte((word >> bit) & 0xff);
    return *this;
  }
  std::uint64_t value() const { return value_; }

 private:
  void addByte(std::uint64_t byte) { value_ = (value_ ^ byte) * 0x100000001b3; }

  std::uint64_t value_ = 0xcbf29ce484222325;
};

}  // namespace latjit::detail
