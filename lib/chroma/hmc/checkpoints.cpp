#include "hmc/checkpoints.h"

#include <fmt/format.h>
#include <latjit/gauge_files/save.h>
#include <latjit/io/output_file.h>
#include <latjit/ranks.h>
#include <xxhash.h>

#include <charconv>
#include <filesystem>
#include <limits>
#include <set>
#include <sstream>

#include "colours.h"
#include "common_groups.h"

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

/// What an element says, however its numbers are spelt, and without what changes no result.
std::string settingsOf(const XmlElement& element) {
  const std::string name = element.name();
  if (name == "annotation" || name == "MaxCG" || name == "MaxIter") return {};
  std::string settings;
  const std::vector<XmlElement> children = element.children();
  for (const XmlElement& child : children) settings += settingsOf(child);
  std::istringstream words(children.empty() ? element.text() : "");
  for (std::string word; words >> word;) {
    double number = 0;
    const char* const end = word.data() + word.size();
    const bool isNumber = std::from_chars(word.data(), end, number).ptr == end;
    settings += ' ' + (isNumber ? fmt::to_string(number) : word);
  }
  return fmt::format("{}({})", name, settings);
}

[[noreturn]] void failAsOther(const std::string& path, std::string_view found) {
  throw Error(fmt::format(
      "{}: this name is for a checkpoint of this chain, but the file holds {}; choose another "
      "<SavePrefix>, or move the other files away",
      path, found));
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

void Checkpoints::begin(const XmlElement& cfg, const Configuration& links, const ChainState& state,
                        std::int64_t last, Warnings& warnings) {
  const Stamp found = stampOf(links.record);
  own_ = stampOf([&](XmlWriter& xml) { writeRecord(xml, state); });
  const bool continues = found.update == own_.update && found.generator == own_.generator;
  const bool isFile = links.name != cfg.get<std::string>("cfg_type");
  const std::vector<int> nrow = Layout::lattSize().toVector();
  const std::string checksum =
      isFile ? checksumText(shareGaugeHeader(links.name, {{nrow[0], nrow[1], nrow[2], nrow[3]}},
                                             groupOf(cfg).colours()))
             : links.name;
  const auto stated = cfg.optionalChild("checksum");
  if (isFile && stated && stated->as<std::string>() != checksum) {
    stated->fail(fmt::format(
        "this input was saved with other links than those in {}; restore its own, or remove "
        "<checksum> to start from these",
        links.name));
  }
  const auto fileName = [](const std::filesystem::path& path) { return path.filename(); };
  if (!stated && !continues && !found.update.empty() &&
      fileName(links.name) == fileName(namesOf(state.update, 0).links)) {
    cfg.fail(fmt::format(
        "{} was saved with another <RNG> or <StartUpdateNum> than this input has; restore its own "
        "links, or add <checksum>{}</checksum> here to branch off from these",
        links.name, checksum));
  }
  if (found.update == own_.update && !continues) {
    warnings.add(root_.child("MCControl/RNG"),
                 "the links were saved with another state, so the chain branches off here");
  }

  const std::string origin =
      fmt::format("{} {}{}{} {}", checksum, own_.update, own_.generator, own_.algorithm,
                  root_.get<std::int64_t>("MCControl/NWarmUpUpdates"));
  own_.chain = continues && !found.chain.empty()
                   ? found.chain
                   : fmt::format("chain-{:016x}", XXH3_64bits(origin.data(), origin.size()));
  start_ = state.update;
  last_ = last;
  Ranks::onFirst([&] {
    const auto files = laterFiles();
    const auto next = files.lower_bound(last);
    horizon_ = next == files.end() ? std::numeric_limits<std::int64_t>::max() : next->first;
  });
  refuseOtherChains();
}

void Checkpoints::refuseOtherChains() const {
  if (last_ == start_) return;
  Ranks::onFirst([&] {
    for (const auto& [update, path] : laterFiles()) {
      if (update <= horizon_) requireOwn(path, update);
    }
  });
}

std::multimap<std::int64_t, std::string> Checkpoints::laterFiles() const {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(prefix_).parent_path();
  std::multimap<std::int64_t, std::string> files;
  std::error_code fault;
  for (fs::directory_iterator entry(folder / ".", fault), end; !fault && entry != end;
       entry.increment(fault)) {
    const fs::path path = folder / entry->path().filename();
    const std::int64_t number = numberInName(path);
    const bool byInterval = number <= std::numeric_limits<std::int64_t>::max() / interval_;
    for (const std::int64_t update : std::set{number, byInterval ? number * interval_ : 0}) {
      if (update > start_ && namesOf(update, 0).links == path) files.emplace(update, path);
    }
  }
  return files;
}

Checkpoints::Stamp Checkpoints::stampOf(const GaugeRecord& record) const {
  XmlWriter xml;
  writeConfigInfo(xml, record);
  const XmlElement info = XmlElement::parse(xml.str(), "the record of the links");
  const auto at = [&](const std::string& path) {
    const std::vector<XmlElement> found = info.select("*/" + path);
    return found.empty() ? "" : settingsOf(found.front());
  };
  const std::vector<XmlElement> chain = info.select("*/MCControl/chain_id");
  return {at("MCControl/StartUpdateNum"), at("MCControl/RNG"), at(algorithm_.name()),
          chain.empty() ? "" : chain.front().as<std::string>()};
}

GaugeHeader Checkpoints::requireOwn(const std::string& path, std::int64_t update) const {
  GaugeHeader header;
  try {
    header = readGaugeHeader(path, {}, std::nullopt);
  } catch (const Error& error) {
    failAsOther(path, fmt::format("something that cannot be read ({})", error.what()));
  }
  const Stamp found = stampOf([&](XmlWriter& xml) { writeGaugeRecord(xml, header); });
  if (found.update != fmt::format("StartUpdateNum( {})", update)) {
    if (update > last_) return header;  // of an earlier <SaveInterval>, and not replaced yet
    failAsOther(path, fmt::format("other links than those of update {}", update));
  }
  if (found.algorithm != own_.algorithm)
    failAsOther(path, fmt::format("links that were made with another <{}>", algorithm_.name()));
  if (!found.chain.empty() && found.chain != own_.chain)
    failAsOther(path, "links of a chain that had another start, seed or warm-up");
  return header;
}

std::string Checkpoints::save(const ChainState& state) const {
  const Names names = namesOf(state.update, state.warmUpsLeft);
  XmlWriter record;
  writeRecord(record, state);
  GaugeHeader header;
  const auto write = [&](const std::string& draft) {
    header = saveGaugeField(draft, state.links, GaugeForm{.recordXml = record.str()});
  };
  const auto isSame = [&] {
    if (requireOwn(names.links, state.update).checksum == header.checksum) return true;
    failAsOther(names.links, "other links");
  };
  keepFile(names.links, write, isSame, Writers::AllRanks);
  XmlWriter input;
  writeInput(input, root_, state, checksumText(header));
  Ranks::onFirst([&] { input.save(names.input); });
  return names.input;
}

void Checkpoints::writeRecord(XmlWriter& xml, const ChainState& state) const {
  xml.push(root_.name());
  xml.push("MCControl");
  writeSeed(xml, state.seed);
  xml.write("StartUpdateNum", state.update);
  xml.write("chain_id", own_.chain);
  xml.pop();
  xml.embed(algorithm_);
  xml.pop();
}

/// A copy of the root or of <MCControl>, with the elements that say where the chain is replaced.
void Checkpoints::writeInput(XmlWriter& xml, const XmlElement& group, const ChainState& state,
                             const std::string& checksum) const {
  xml.push(group.name());
  for (const XmlElement& child : group.children()) {
    const std::string name = child.name();
    if (name == "MCControl") {
      writeInput(xml, child, state, checksum);
    } else if (name == "Cfg") {
      xml.push(name);
      xml.write("cfg_type", "SZINQIO");
      xml.write("cfg_file", namesOf(state.update, state.warmUpsLeft).links);
      xml.write("checksum", checksum);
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
