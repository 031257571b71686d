#include "hmc/checkpoints.h"

#include <fmt/format.h>
#include <latjit/gauge_files/save.h>
#include <latjit/ranks.h>

#include <charconv>
#include <filesystem>
#include <set>

#include "common_groups.h"
#include "configuration.h"

namespace latjit::detail::chroma {
namespace {

/// The last run of digits in a file's name, or 0.
std::int64_t numberInName(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename();
  const std::size_t end = name.find_last_of("0123456789") + 1;
  const std::size_t begin = name.substr(0, end).find_last_not_of("0123456789") + 1;
  std::int64_t number = 0;
  std::from_chars(name.data() + begin, name.data() + end, number);
  return number;
}

}  // namespace

Checkpoints::Checkpoints(XmlElement root, XmlElement algorithm, ChainStyle style,
                         Warnings& warnings)
    : root_(std::move(root)),
      algorithm_(std::move(algorithm)),
      style_(style),
      prefix_(readName(root_.child("MCControl/SavePrefix"))),
      interval_(root_.child("MCControl/SaveInterval").positive<std::int64_t>()) {
  const XmlElement format = root_.child("MCControl/SaveVolfmt");
  if (format.choiceIndex({"SINGLEFILE", "MULTIFILE", "PARTFILE"}) != 0) {
    warnings.add(format, "the links go into a single file, which any grid of ranks can read");
  }
  root_.getOr("MCControl/ParallelIO", true);  // each rank always writes its own sites
}

Checkpoints::Names Checkpoints::namesOf(std::int64_t update, std::int64_t warmUpsLeft) const {
  if (style_ == ChainStyle::Purgaug && update > 0 && isDue(update) && warmUpsLeft == 0) {
    return {fmt::format("{}.ini.xml{}", prefix_, update / interval_),
            fmt::format("{}.lime{}", prefix_, update / interval_)};
  }
  const std::string number =
      warmUpsLeft == 0 ? std::to_string(update) : fmt::format("{}_less_{}", update, warmUpsLeft);
  return {fmt::format("{}_restart_{}.xml", prefix_, number),
          fmt::format("{}_cfg_{}.lime", prefix_, number)};
}

void Checkpoints::check(std::int64_t first, std::int64_t last,
                        const std::vector<std::string>& others, JobFiles& files) const {
  std::set<std::int64_t> updates{last};
  for (const std::string& path : others) {
    const std::int64_t number = numberInName(path);
    updates.insert(number);
    if (number <= last / interval_) updates.insert(number * interval_);
  }
  for (const std::int64_t update : updates) {
    if (update < first || update > last) continue;
    const std::string role = fmt::format("the checkpoint of update {}", update);
    blaming(root_.child("MCControl/SavePrefix"), [&] {
      files.addOutput(namesOf(update, 0).links, role);
      files.addOutput(namesOf(update, 0).input, role);
    });
  }
}

std::string Checkpoints::save(const ChainState& state) const {
  const Names names = namesOf(state.update, state.warmUpsLeft);
  XmlWriter record;
  writeRecord(record, state);
  saveGaugeField(names.links, state.links, GaugeForm{.recordXml = record.str()});
  XmlWriter input;
  writeInput(input, root_, state);
  Ranks::onFirst([&] { input.save(names.input); });
  return names.input;
}

void Checkpoints::writeRecord(XmlWriter& xml, const ChainState& state) const {
  xml.push(root_.name());
  xml.push("MCControl");
  writeSeed(xml, state.seed);
  xml.write("StartUpdateNum", state.update);
  xml.pop();
  xml.embed(algorithm_);
  xml.pop();
}

void Checkpoints::compareWithRecord(const GaugeRecord& record, const ChainState& state,
                                    Warnings& warnings) const {
  XmlWriter xml;
  writeConfigInfo(xml, record);
  const XmlElement info = XmlElement::parse(xml.str(), "the record of the links");
  const std::string sameUpdate = fmt::format("*/MCControl[StartUpdateNum = {}]/RNG", state.update);
  for (const XmlElement& rng : info.select(sameUpdate)) {
    if (readSeed(rng) == state.seed) continue;
    warnings.add(root_.child("MCControl/RNG"),
                 "the links were saved with another state, so the chain branches off here");
  }
}

/// A copy of the root or of <MCControl>, with the elements that say where the chain is replaced.
void Checkpoints::writeInput(XmlWriter& xml, const XmlElement& group,
                             const ChainState& state) const {
  xml.push(group.name());
  for (const XmlElement& child : group.children()) {
    const std::string name = child.name();
    if (name == "MCControl") {
      writeInput(xml, child, state);
    } else if (name == "Cfg") {
      xml.push(name);
      xml.write("cfg_type", "SZINQIO");
      xml.write("cfg_file", namesOf(state.update, state.warmUpsLeft).links);
      xml.pop();
    } else if (name == "RNG") {
      writeSeed(xml, state.seed);
    } else if (name == "StartUpdateNum") {
      xml.write(name, state.update);
    } else if (name == "NWarmUpUpdates" && style_ == ChainStyle::Purgaug) {
      xml.write(name, state.warmUpsLeft);
    } else {
      xml.embed(child);
    }
  }
  xml.pop();
}

}  // namespace latjit::detail::chroma
