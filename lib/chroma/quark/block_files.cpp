#include "block_files.h"

#include <fmt/format.h>
#include <latjit/io/output_file.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <map>

#include "spectrum_groups.h"

namespace latjit::detail::chroma {
namespace {

constexpr int kBlockFileVersion = 3;
constexpr std::size_t kTypeBytes = 64;

/// As printf would with the sign and the size of q_z, q_y and q_x. Any later ones may be left out.
std::string blockFileName(const XmlElement& element, const Momentum& q) {
  const std::string pattern = readName(element);
  std::string name;
  int used = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const bool marked = pattern[i] == '%';
    if (marked) ++i;
    if (!marked || pattern[i] == '%') {
      name += pattern[i];
      continue;
    }
    const char filler = pattern[i] == '0' ? pattern[i++] : ' ';
    const int width = pattern[i] >= '1' && pattern[i] <= '9' ? pattern[i++] - '0' : 0;
    const bool isSign = used % 2 == 0;
    if (used == 2 * std::ssize(q) || pattern[i] != (isSign ? 'c' : 'd')) {
      element.fail(fmt::format(
          R"(expected %c and %d for each of q_z, q_y and q_x, found "{}"; write it like )"
          "u_qz%c%1d_qy%c%1d_qx%c%1d.bb",
          pattern));
    }
    const int component = q[q.size() - 1 - used++ / 2];
    const std::string sign = component < 0 ? "-" : "+";
    const std::string text = isSign ? sign : std::to_string(std::abs(component));
    name.append(std::max(0, width - static_cast<int>(text.size())), filler).append(text);
  }
  return name;
}

template <class List>
void writeShorts(QDP::BinaryWriter& bytes, const List& numbers) {
  for (const int number : numbers) bytes.write(static_cast<std::int16_t>(number));
}

}  // namespace

std::vector<BlockFilePlan> planBlockFiles(const XmlElement& pattern,
                                          const std::vector<Momentum>& momenta, bool canonical,
                                          Job& job) {
  std::map<Momentum, std::vector<std::size_t>> classes;
  for (std::size_t i = 0; i < momenta.size(); ++i) {
    Momentum q = momenta[i];
    if (canonical) {
      for (int& component : q) component = std::abs(component);
      std::ranges::sort(q, std::greater());
    }
    classes[q].push_back(i);
  }
  std::vector<BlockFilePlan> plans;
  for (const auto& [q, members] : classes) {
    plans.push_back({blockFileName(pattern, q), members});
    const std::string role =
        fmt::format("the file of line {} for the momentum {}", pattern.line(), fmt::join(q, " "));
    blaming(pattern, [&] { job.files.addOutput(plans.back().name, role); });
  }
  return plans;
}

BlockFiles::BlockFiles(const std::vector<BlockFilePlan>& plans, std::vector<Momentum> momenta)
    : momenta_(std::move(momenta)) {
  for (const BlockFilePlan& plan : plans) files_.emplace_back().plan = plan;
}

void BlockFiles::add(const LinkPath& path, const std::vector<Correlator>& correlators) {
  ++paths_;
  Ranks::onFirst([&] {
    for (auto& [plan, bytes] : files_) {
      bytes.write(static_cast<std::int16_t>(path.size()));
      writeShorts(bytes, path);
      for (const Correlator& correlator : correlators) {
        for (const std::size_t p : plan.momenta) {
          writeShorts(bytes, momenta_[p]);
          for (const std::complex<double> value : correlator[p])
            bytes.write(inSinglePrecision(value));
        }
      }
    }
  });
}

std::vector<std::string> BlockFiles::save(const BlockFooter& footer, const Job& job) {
  constexpr int kConnected = 0, kBuildingBlocks = 0;
  std::string type = footer.sequentialType;
  type.resize(kTypeBytes);
  std::vector<std::string> names;
  for (; !files_.empty(); files_.pop_front()) {
    QDP::BinaryBufferWriter& bytes = files_.front().bytes;
    const BlockFilePlan& plan = files_.front().plan;
    writeShorts(bytes, std::array{footer.flavour, kConnected});
    bytes.writeArray(type.data(), 1, type.size());
    writeShorts(bytes, std::array{footer.gamma});
    writeShorts(bytes, job.extents);
    writeShorts(bytes, std::array{footer.decayDirection, 0, job.extents[footer.decayDirection] - 1,
                                  footer.maxLinks, paths_, static_cast<int>(plan.momenta.size())});
    writeShorts(bytes, footer.sinkMomentum);
    bytes.write(bytes.getChecksum());
    writeShorts(bytes, std::array{kBuildingBlocks, kBlockFileVersion});
    names.push_back(job.writeFile(plan.name, [&](const std::string& to) {
      Ranks::onFirst([&] { writeWholeFile(to, bytes.str()); });
    }));
  }
  return names;
}

}  // namespace latjit::detail::chroma
