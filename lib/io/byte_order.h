// Numbers as files store them, in either byte order.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>

namespace latjit::detail {

inline std::uint32_t swapBytes(std::uint32_t word) { return __builtin_bswap32(word); }
inline std::uint64_t swapBytes(std::uint64_t word) { return __builtin_bswap64(word); }

/// The 4- or 8-byte number that is stored at `bytes` in the given order.
template <class T>
T loadNumber(const void* bytes, std::endian order) {
  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> word;
  std::memcpy(&word, bytes, sizeof word);
  return std::bit_cast<T>(order == std::endian::native ? word : swapBytes(word));
}

template <class T>
void storeNumber(T number, void* bytes, std::endian order) {
  auto word =
      std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(number);
  if (order != std::endian::native) word = swapBytes(word);
  std::memcpy(bytes, &word, sizeof word);
}

template <class T>
void appendNumber(std::string& bytes, T number, std::endian order) {
  bytes.resize(bytes.size() + sizeof number);
  storeNumber(number, &bytes[bytes.size() - sizeof number], order);
}

/// Converts words between the host's byte order and big-endian, in place.
inline void swapBigEndian(char* words, std::size_t wordBytes, std::size_t count) {
  if (std::endian::native == std::endian::big) return;
  for (std::size_t i = 0; i < count; ++i, words += wordBytes)
    std::reverse(words, words + wordBytes);
}

}  // namespace latjit::detail
