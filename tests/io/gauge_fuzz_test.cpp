// Seeded damage to files of every format. A reader must refuse with an Error that names the file,
// or give links that are finite. After one change, a surviving checksum vouches for the original
// links; two changes can cancel in NERSC's sum.
// LATJIT_FUZZ_SEED and LATJIT_FUZZ_COUNT widen the search.
#include <latjit/io/quark_file.h>
#include <latjit/io/xml_element.h>
#include <latjit/io/xml_writer.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "gauge_builder.h"
#include "support.h"

using namespace latjit;
using namespace latjit::test;

namespace {

constexpr GaugeDims kFuzzDims{2, 2, 2, 2};
constexpr GaugeFormat kFuzzFormats[] = {
    GaugeFormat::Milc,  GaugeFormat::Ildg, GaugeFormat::Scidac, GaugeFormat::BareLime,
    GaugeFormat::Nersc, GaugeFormat::Szin, GaugeFormat::OpenQcd};

void mutate(std::string& bytes, std::size_t headerBytes, std::mt19937_64& random) {
  constexpr std::uint32_t kWords[] = {
      0, 1, 2, 7, 99, 1 << 16, 1 << 20, 0x7fffffff, 0x80000000, 0xffffffff, 0x7ff80000};
  constexpr const char* kTexts[] = {"0",     "-1",  "4294967298", "99999999999999999999",
                                    "1e308", "nan", "",           "<",
                                    "&",     "=",   "\n",         "\xff"};
  const auto pick = [&](const auto& choices) { return choices[random() % std::size(choices)]; };
  if (bytes.size() < 8) return;
  // Mostly in the header, where the parsing is, and of that often in the first words.
  const std::size_t reach =
      pick(std::array{std::size_t{32}, headerBytes, headerBytes, bytes.size()});
  const std::size_t at = random() % std::min(reach, bytes.size() - 4);
  switch (random() % 8) {
    case 0: bytes[at] ^= static_cast<char>(1 << random() % 8); break;
    case 1: bytes.resize(at); break;
    case 2: bytes.erase(at, 1 + random() % 16); break;
    case 3: bytes.insert(at, bytes.substr(random() % bytes.size(), random() % 300)); break;
    case 4:
    case 5: {
      const std::uint32_t word = random() % 2 == 0 ? pick(kWords) : __builtin_bswap32(pick(kWords));
      bytes.replace(at / 4 * 4, 4, reinterpret_cast<const char*>(&word), 4);
      break;
    }
    default: {
      const std::size_t digit = bytes.find_first_of("0123456789", at);
      const std::string text = pick(kTexts);
      // LIME records keep their length only if the text is written over what follows.
      if (digit != std::string::npos)
        bytes.replace(digit, random() % 2 == 0 ? 1 : text.size(), text);
    }
  }
}

void requireCleanOutcome(const std::string& path, const std::function<void()>& read) {
  try {
    read();
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    if (!std::string(error.what()).starts_with(path + ": ")) FAIL(error.what());
  }
}

class Fuzzer {
 public:
  Fuzzer() {
    for (const GaugeFormat format : kFuzzFormats) {
      for (const std::endian order : {std::endian::big, std::endian::little}) {
        GaugeBuilder built(kFuzzDims);
        built.order = order;
        built.precision = storablePrecisions(format).back();
        const std::string bytes = built.file(format);
        const GaugeHeader header = readGaugeHeader(scratch_.write(bytes), kFuzzDims);
        sound_.push_back({bytes, header, readGaugeLinks<double>(header).links});
      }
    }
  }

  void run(std::uint64_t seed) const {
    std::mt19937_64 random(seed);
    const Sound& sound = sound_[random() % sound_.size()];
    INFO("seed ", seed, ", ", std::string(formatName(sound.header.format)));
    std::string bytes = sound.bytes;
    const auto changes = 1 + random() % 3;
    for (auto count = changes; count > 0; --count)
      mutate(bytes, sound.header.payloadOffset, random);
    std::filesystem::remove(scratch_.path("file"));  // some file systems sync what is overwritten
    const std::string path = scratch_.write(bytes);
    const auto lattice = random() % 2 == 0 ? std::optional(kFuzzDims) : std::nullopt;

    requireCleanOutcome(path, [&] { shareScidacSummary(path, kFuzzDims); });
    requireCleanOutcome(path, [&] {
      check(readGaugeHeader(path, lattice), changes == 1 ? &sound : nullptr, bytes.size());
    });
  }

 private:
  struct Sound {
    std::string bytes;
    GaugeHeader header;
    Links links;
  };

  static void check(const GaugeHeader& header, const Sound* original, std::size_t fileBytes) {
    REQUIRE(header.payloadOffset + header.sites() * header.siteBytes() <= fileBytes);
    XmlWriter record;
    writeGaugeRecord(record, header);
    REQUIRE(XmlElement::parseIfXml(record.str(), "record"));
    const Links links = readGaugeLinks<double>(header).links;
    for (const std::vector<double>& direction : links) {
      REQUIRE(std::ranges::all_of(direction, [](double real) { return std::isfinite(real); }));
    }
    if (header.checksum && original != nullptr) REQUIRE(links == original->links);
  }

  Scratch scratch_;
  std::vector<Sound> sound_;
};

std::uint64_t fuzzSetting(const char* variable, std::uint64_t fallback) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? std::stoull(text) : fallback;
}

}  // namespace

TEST_CASE("fuzzed gauge files") {
  const Fuzzer fuzzer;
  const std::uint64_t first = fuzzSetting("LATJIT_FUZZ_SEED", 1);
  const std::uint64_t count = fuzzSetting("LATJIT_FUZZ_COUNT", 4000);
  for (std::uint64_t seed = first; seed < first + count; ++seed) fuzzer.run(seed);
}
