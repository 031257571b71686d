#include <latjit/dsl/scalar.h>

#include <ostream>

namespace latjit::detail {

void print(std::ostream& out, SiteType type, const double* words) {
  const auto precision = out.precision(type.word == Word::F32 ? 7 : 15);
  for (int i = 0; i < type.words(); ++i) {
    if (i > 0) out << ' ';
    if (type.complex) {
      out << "( " << words[i] << " , " << words[i + 1] << " )";
      ++i;
    } else {
      out << words[i];
    }
  }
  out.precision(precision);
}

}  // namespace latjit::detail
