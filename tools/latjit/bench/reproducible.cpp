#include "reproducible.h"

#include <latjit/gauge/su3.h>

namespace latjit::cli {
namespace {

double splitMix(std::uint64_t n) {
  std::uint64_t z = (n + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return static_cast<double>((z ^ z >> 31) >> 11) * 0x1p-52 - 1;
}

/// `word(s, w)` gives each word of each of this rank's sites.
template <class Field, class Word>
Field fieldOfWords(const Word& word) {
  const Geometry& geometry = defaultGeometry();
  constexpr int kWords = detail::typeOf<Field>().words();
  std::vector<double> words;
  words.reserve(geometry.localVolume() * kWords);
  std::vector<int> site = geometry.localOrigin();
  do {
    const std::uint64_t s = geometry.indexOfSite(site);
    for (int w = 0; w < kWords; ++w) words.push_back(word(s, w));
  } while (geometry.nextLocalSite(site));
  Field field(geometry);
  importField(field, words);
  return field;
}

}  // namespace

GaugeField reproducibleLinks() {
  GaugeField links(Nd);
  for (int mu = 0; mu < Nd; ++mu) {
    links[mu] = fieldOfWords<LatticeColorMatrix>([mu](std::uint64_t s, int w) {
      return (w % 8 == 0 ? 1 : 0) + (w < 12 ? 0.375 * splitMix(12 * (4 * s + mu) + w) : 0);
    });
    // `reunitarise` starts from the first two columns.
    links[mu] = transpose(links[mu]);
    reunitarise(links[mu]);
    links[mu] = transpose(links[mu]);
  }
  return links;
}

template <class Field>
Field reproducibleSource() {
  return fieldOfWords<Field>([](std::uint64_t s, int w) {
    return splitMix((std::uint64_t{1} << 40) + detail::typeOf<Field>().words() * s + w);
  });
}

template LatticeFermion reproducibleSource();
template LatticeColorVector reproducibleSource();

}  // namespace latjit::cli
