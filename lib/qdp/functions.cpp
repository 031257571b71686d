#include <latjit/qdp/functions.h>
#include <latjit/ranks.h>

namespace QDP {

void detail::WordClasses::addField(const latjit::detail::Ref& field,
                                   latjit::detail::SiteType type) {
  std::vector<double> words(geometryOf(field).localVolume() * type.words());
  exportSites(field, words.data(), latjit::detail::Word::F64, words.size());
  const bool single = type.word == latjit::detail::Word::F32;
  for (const double word : words) {
    add(single ? std::fpclassify(static_cast<float>(word)) : std::fpclassify(word));
  }
  for (const std::string& mask : latjit::Ranks::gather(std::to_string(mask_))) {
    mask_ |= std::stoi(mask);
  }
}

}  // namespace QDP
