#include <latjit/error.h>
#include <latjit/qdp/streams.h>
#include <latjit/ranks.h>

#include <iostream>

namespace QDP {
namespace {

void printDigits(std::ostream& out, double x, int digits) {
  constexpr int kDefaultPrecision = 6;
  const auto precision = out.precision();
  if (precision == kDefaultPrecision) out.precision(digits);
  out << x;
  out.precision(precision);
}

template <class Extract>
void readStandardInput(const Extract& extract) {
  latjit::Ranks::together([&] {
    if (!latjit::Ranks::primary()) return;
    extract(std::cin);
    if (!std::cin.fail()) return;
    const bool ended = std::cin.eof();
    std::cin.clear();
    throw latjit::Error(ended ? "QDPIO::cin was asked for a value, but standard input has ended"
                              : "QDPIO::cin was asked for a number, and found other text");
  });
}

}  // namespace

std::ostream& StandardOutputStream::stream() const {
  static auto* const nowhere = new std::ostream(nullptr);
  if (!latjit::Ranks::primary()) return *nowhere;
  return errors_ ? std::cerr : std::cout;
}

StandardOutputStream& StandardOutputStream::operator<<(double x) {
  printDigits(stream(), x, 15);
  return *this;
}

StandardOutputStream& StandardOutputStream::operator<<(float x) {
  printDigits(stream(), x, 7);
  return *this;
}

StandardOutputStream& StandardOutputStream::operator<<(const char* text) {
  stream() << text;
  return *this;
}

StandardOutputStream& StandardOutputStream::operator<<(
    std::ostream& (*manipulator)(std::ostream&)) {
  stream() << manipulator;
  return *this;
}

StandardInputStream& StandardInputStream::operator>>(std::string& word) {
  readStandardInput([&](std::istream& in) { in >> word; });
  latjit::Ranks::broadcast(word);
  return *this;
}

void StandardInputStream::read(void* value, std::size_t bytes,
                               void (*extract)(std::istream&, void*)) {
  readStandardInput([&](std::istream& in) { extract(in, value); });
  latjit::Ranks::broadcast(value, bytes);
}

}  // namespace QDP
