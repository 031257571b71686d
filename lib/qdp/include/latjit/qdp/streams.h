// The standard streams of a job: the first rank writes and reads for all.
#pragma once

#include <latjit/dsl/random.h>

#include <istream>
#include <ostream>
#include <string>

namespace QDP {

class StandardOutputStream {
 public:
  constexpr explicit StandardOutputStream(bool errors) : errors_(errors) {}

  /// With 15 and 7 digits, unless the stream was given a precision.
  StandardOutputStream& operator<<(double x);
  StandardOutputStream& operator<<(float x);
  StandardOutputStream& operator<<(const char* text);
  StandardOutputStream& operator<<(std::ostream& (*manipulator)(std::ostream&));
  template <class T>
    requires requires(std::ostream& out, const T& x) { out << x; }
  StandardOutputStream& operator<<(const T& x) {
    stream() << x;
    return *this;
  }

  void flush() { stream().flush(); }

  /// On ranks other than the first, one that discards everything.
  std::ostream& stream() const;
  operator std::ostream&() const { return stream(); }

 private:
  bool errors_;
};

/// Reading is collective, and throws if the input has no such value.
class StandardInputStream {
 public:
  StandardInputStream& operator>>(std::string& word);

  template <class T>
    requires std::is_arithmetic_v<T>
  StandardInputStream& operator>>(T& x) {
    read(&x, sizeof x, [](std::istream& in, void* value) { in >> *static_cast<T*>(value); });
    return *this;
  }
  template <class W>
  StandardInputStream& operator>>(latjit::detail::HostReal<W>& x) {
    return *this >> *x.words();
  }
  /// As many as it has members.
  template <class T>
  StandardInputStream& operator>>(latjit::multi1d<T>& array) {
    for (T& member : array) *this >> member;
    return *this;
  }
  /// Its four limbs.
  StandardInputStream& operator>>(latjit::Seed& seed) {
    std::array<int, 4> limbs{};
    for (int& limb : limbs) *this >> limb;
    seed = latjit::Seed::fromLimbs(limbs);
    return *this;
  }

 private:
  static void read(void* value, std::size_t bytes, void (*extract)(std::istream&, void*));
};

namespace QDPIO {

inline constinit StandardOutputStream cout(false);
inline constinit StandardOutputStream cerr(true);
inline constinit StandardInputStream cin;

}  // namespace QDPIO
}  // namespace QDP
