#include "gauge_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <complex>
#include <random>
#include <utility>

namespace latjit::test {
namespace {

using Complex = std::complex<double>;
using Matrix = std::array<Complex, 9>;

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product{};
  for (int i = 0; i < 9; ++i) {
    for (int k = 0; k < 3; ++k) product[i] += a[i / 3 * 3 + k] * b[3 * k + i % 3];
  }
  return product;
}

/// A product of rotations in the three SU(2) subgroups.
Matrix randomSu3(std::mt19937& random) {
  std::uniform_real_distribution<double> angle(0, 6.28);
  Matrix u{1, 0, 0, 0, 1, 0, 0, 0, 1};
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const double theta = angle(random);
    const Complex a = std::cos(theta) * std::polar(1.0, angle(random));
    const Complex b = std::sin(theta) * std::polar(1.0, angle(random));
    Matrix rotation{1, 0, 0, 0, 1, 0, 0, 0, 1};
    rotation[4 * i] = a;
    rotation[3 * i + j] = b;
    rotation[3 * j + i] = -conj(b);
    rotation[4 * j] = conj(a);
    u = u * rotation;
  }
  return u;
}

template <class T>
std::string bytesOf(T value, std::endian order) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  if (order != std::endian::native) std::reverse(bytes.begin(), bytes.end());
  return {bytes.begin(), bytes.end()};
}

std::vector<std::uint32_t> wordsOf(const std::string& bytes, std::endian order) {
  std::vector<std::uint32_t> words(bytes.size() / 4);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const std::uint32_t byte = static_cast<unsigned char>(bytes[i]);
    words[i / 4] |= byte << 8 * (order == std::endian::big ? 3 - i % 4 : i % 4);
  }
  return words;
}

std::uint32_t bitwiseCrc32(const std::string& bytes) {
  std::uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc;
}

std::uint32_t rotatedXor(const std::vector<std::uint32_t>& words, int period) {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < words.size(); ++i) sum ^= std::rotl(words[i], int(i % period));
  return sum;
}

}  // namespace

std::string limeFile(const std::vector<LimeRecord>& records) {
  std::string file;
  for (const auto& [type, payload] : records) {
    file += bytesOf<std::uint64_t>(0x456789ab00010000, std::endian::big);
    file += bytesOf<std::uint64_t>(payload.size(), std::endian::big);
    file += type + std::string(128 - type.size(), '\0') + payload;
    file.resize((file.size() + 7) / 8 * 8);
  }
  return file;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

GaugeBuilder::GaugeBuilder(const GaugeDims& extents) : dims(extents) {
  std::mt19937 random(7);
  for (int link = 0; link < 4 * dims[0] * dims[1] * dims[2] * dims[3]; ++link) {
    for (const Complex z : randomSu3(random)) {
      links[link % 4].insert(links[link % 4].end(), {z.real(), z.imag()});
    }
  }
}

std::string GaugeBuilder::payload() const {
  std::string bytes;
  for (std::size_t link = 0; link < 4 * links[0].size() / 18; ++link) {
    for (int i = 0; i < 6 * rows; ++i) {
      const double x = links[link % 4][link / 4 * 18 + i];
      bytes += precision == 32 ? bytesOf(static_cast<float>(x), order) : bytesOf(x, order);
    }
  }
  return bytes;
}

std::string GaugeBuilder::milc() const {
  std::string file = bytesOf(20103, order);
  for (const int extent : dims) file += bytesOf(extent, order);
  file += "Mon Jan  1 <noon>";
  file.resize(88);
  const auto words = wordsOf(payload(), order);
  for (const int period : {29, 31}) file += bytesOf(rotatedXor(words, period), order);
  return file + payload();
}

std::string GaugeBuilder::nersc() const {
  std::uint32_t sum = 0;
  for (const std::uint32_t word : wordsOf(payload(), order)) sum += word;
  std::string file = "BEGIN_HEADER\n";
  for (int mu = 0; mu < 4; ++mu) file += fmt::format("DIMENSION_{} = {}\n", mu + 1, dims[mu]);
  return file +
         fmt::format(
             "DATATYPE = 4D_SU3_GAUGE{}\nCHECKSUM = {:x}\nFLOATING_POINT = IEEE{}{}\n"
             "PLAQUETTE = 0.25\nLINK_TRACE = -0.5\nODD KEY = a=b\nEND_HEADER\n",
             rows == 3 ? "_3x3" : "", sum, precision,
             order == std::endian::big ? "BIG" : "LITTLE") +
         payload();
}

std::string GaugeBuilder::szin(int version) const {
  std::vector<int> words{2, 3, 0, 'd', 0, 'b', '<', 0, version};
  if (version >= 5) words.push_back(1);
  words.insert(words.end(), {4, 3});
  words.resize(9 + std::array{7, 9, 10, 12, 13, 17, 25}[version - 1]);
  words.insert(words.end(), dims.begin(), dims.end());
  words.resize(words.size() + 4 + 820);
  std::string file;
  for (const int word : words) file += bytesOf(word, order);
  for (int block = 0; block < 8; ++block) {
    for (int site = 0; site < dims[0] * dims[1] * dims[2] * dims[3]; ++site) {
      int sum = 0;
      for (int mu = 0, rest = site; mu < 4; rest /= dims[mu++]) sum += rest % dims[mu];
      if (sum % 2 != block % 2) continue;
      for (const int entry : {0, 3, 6, 1, 4, 7, 2, 5, 8}) {
        for (const int part : {0, 1})
          file +=
              bytesOf(static_cast<float>(links[block / 2][18 * site + 2 * entry + part]), order);
      }
    }
  }
  return file;
}

std::string GaugeBuilder::openQcd() const {
  std::string file;
  for (const int mu : {3, 0, 1, 2}) file += bytesOf(dims[mu], order);
  file += bytesOf(3 * meanPlaquette(dims, links), order);
  const auto add = [&](const GaugeDims& x, int mu) {
    const int site = x[0] + dims[0] * (x[1] + dims[1] * (x[2] + dims[2] * x[3]));
    for (int i = 0; i < 18; ++i) file += bytesOf(links[mu][18 * site + i], order);
  };
  for (int rank = 0; rank < dims[0] * dims[1] * dims[2] * dims[3]; ++rank) {
    GaugeDims x{};
    int rest = rank;
    for (const int mu : {2, 1, 0, 3}) x[mu] = std::exchange(rest, rest / dims[mu]) % dims[mu];
    if ((x[0] + x[1] + x[2] + x[3]) % 2 == 0) continue;
    for (const int mu : {3, 0, 1, 2}) {
      GaugeDims behind = x;
      behind[mu] = (x[mu] + dims[mu] - 1) % dims[mu];
      add(x, mu);
      add(behind, mu);
    }
  }
  return file;
}

std::vector<LimeRecord> GaugeBuilder::records(bool ildg) const {
  const std::string data = payload();
  const std::size_t siteBytes = 3 * rows * precision;
  std::vector<std::uint32_t> crcs;
  for (std::size_t at = 0; at < data.size(); at += siteBytes) {
    crcs.push_back(bitwiseCrc32(data.substr(at, siteBytes)));
  }
  std::vector<LimeRecord> all = {
      {"scidac-private-file-xml",
       fmt::format("<f><dims>{} </dims><volfmt>0</volfmt></f>", fmt::join(dims, " "))},
      {"scidac-file-xml", "plain text"},
      {"scidac-private-record-xml",
       fmt::format("<r><precision>{}</precision><typesize>{}</typesize>"
                   "<datacount>4</datacount></r>",
                   precision == 32 ? 'F' : 'D', siteBytes / 4)},
      {"scidac-record-xml", std::string("<run><beta>6</beta></run>") + '\0'}};
  if (ildg) {
    all.push_back({"ildg-format",
                   fmt::format("<i><field>su3gauge</field><rows>{}</rows><precision>{}</precision>"
                               "<lx>{}</lx><ly> {} </ly><lz>{}</lz><lt>{}</lt></i>",
                               rows, precision, dims[0], dims[1], dims[2], dims[3])});
  }
  all.push_back({ildg ? "ildg-binary-data" : "scidac-binary-data", data});
  all.push_back({"scidac-checksum", fmt::format("<c><suma>{:x}</suma><sumb>{:x}</sumb></c>",
                                                rotatedXor(crcs, 29), rotatedXor(crcs, 31))});
  return all;
}

std::string GaugeBuilder::file(GaugeFormat format) const {
  if (format == GaugeFormat::Milc) return milc();
  if (format == GaugeFormat::Nersc) return nersc();
  if (format == GaugeFormat::Szin) return szin();
  if (format == GaugeFormat::OpenQcd) return openQcd();
  if (format == GaugeFormat::BareLime) return limeFile({{"ildg-binary-data", payload()}});
  return limeFile(records(format == GaugeFormat::Ildg));
}

double meanPlaquette(const GaugeDims& dims, const Links& links, int firstNu) {
  const int strides[] = {1, dims[0], dims[0] * dims[1], dims[0] * dims[1] * dims[2]};
  const auto next = [&](int site, int mu) {
    return site + strides[mu] * (site / strides[mu] % dims[mu] + 1 < dims[mu] ? 1 : 1 - dims[mu]);
  };
  const auto u = [&](int site, int mu) {
    const double* reals = &links[mu][18 * site];
    Matrix link;
    for (int i = 0; i < 9; ++i) link[i] = {reals[2 * i], reals[2 * i + 1]};
    return link;
  };
  double sum = 0;
  int count = 0;
  for (int site = 0; site < strides[3] * dims[3]; ++site) {
    for (int nu = firstNu; nu < 4; ++nu) {
      for (int mu = 0; mu < nu; ++mu, ++count) {
        const Matrix a = u(site, mu) * u(next(site, mu), nu);
        const Matrix b = u(site, nu) * u(next(site, nu), mu);
        for (int i = 0; i < 9; ++i) sum += (a[i] * conj(b[i])).real();
      }
    }
  }
  return sum / (3 * count);
}

double meanLinkTrace(const Links& links) {
  double sum = 0;
  for (const auto& u : links) {
    for (std::size_t at = 0; at < u.size(); at += 18) sum += u[at] + u[at + 8] + u[at + 16];
  }
  return sum * 18 / (12.0 * links[0].size());
}

}  // namespace latjit::test
