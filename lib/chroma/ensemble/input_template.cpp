#include "ensemble/input_template.h"

#include <fmt/format.h>
#include <latjit/ranks.h>
#include <xxhash.h>

#include <algorithm>
#include <map>

#include "colours.h"
#include "ensemble/config_list.h"
#include "job_lattice.h"
#include "lib/io/input_file.h"
#include "lib/io/text.h"

namespace latjit::detail::chroma {
namespace {

std::uint64_t hashOfText(const std::string& text) { return XXH3_64bits(text.data(), text.size()); }

std::string replaced(std::string text, std::string_view mark, const std::string& value) {
  for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos; at += value.size())
    text.replace(at, mark.size(), value);
  return text;
}

XmlElement childOrNew(const XmlElement& group, const std::string& name) {
  const auto child = group.optionalChild(name);
  return child ? *child : group.addChild(name);
}

/// The same for any spelling of the numbers, and any order outside lists.
std::string canonicalForm(const XmlElement& element) {
  const std::vector<XmlElement> children = element.children();
  std::string form;
  if (children.empty()) {
    const std::string text = element.text();
    for (const std::string_view word : splitWords(text)) {
      const std::optional<double> number = parseReal(word);
      form += number ? fmt::format("{} ", *number) : fmt::format("{} ", word);
    }
  }
  std::map<std::string, std::string> formsByName;
  for (const XmlElement& child : children) {
    if (child.name() != "annotation") formsByName[child.name()] += canonicalForm(child);
  }
  for (const auto& [name, forms] : formsByName) form += forms;
  return form.empty() ? form : fmt::format("{}({})", element.name(), form);
}

/// Equal seeds stay equal, so that the parts of diluted noise still belong together.
void varySeed(const XmlElement& rng, const std::string& variation) {
  const Seed given = rng.has("Seed") ? readSeed(rng) : Seed();
  const Seed varied(hashOfText(fmt::format("{} {}", given.state(), variation)) | 1);
  const XmlElement limbs = childOrNew(rng, "Seed");
  limbs.setText("");
  for (const int limb : varied.limbs()) limbs.addChild("elem").setText(std::to_string(limb));
}

bool drawsFromGenerator(const XmlElement& root) {
  return std::ranges::any_of(root.select("Param/InlineMeasurements/elem/Name"), [](auto& element) {
    const auto name = element.template as<std::string>();
    return name == "GAUSSIAN_INIT_NAMED_OBJECT" || isUsersMeasurement(name);
  });
}

void varySeeds(const XmlElement& root, const std::string& config, int source) {
  for (const XmlElement& rng : root.select("Param/InlineMeasurements/elem//ran_seed[Seed]"))
    varySeed(rng, fmt::format("{} {}", source, config));
  if (!drawsFromGenerator(root)) return;
  varySeed(childOrNew(root, "RNG"), config);
  for (const XmlElement& rng : root.select("Param/InlineMeasurements/elem/RNG"))
    varySeed(rng, config);
}

/// Whether a text may name a file that must exist before the job.
bool mayNameInput(const XmlElement& leaf) {
  const auto measurement = leaf.select("ancestor::elem[parent::InlineMeasurements]/Name");
  if (measurement.empty() || leaf.name() == "xml_file") return false;
  const auto name = measurement[0].as<std::string>();
  if (name.find("_READ_") == std::string::npos) return isUsersMeasurement(name);
  return std::ranges::none_of(leaf.select("//elem[contains(Name, '_WRITE_')]/File/file_name"),
                              [&](auto& written) { return readName(written) == readName(leaf); });
}

}  // namespace

std::string withConfig(std::string name, const std::string& config) {
  return replaced(std::move(name), kConfigMark, config);
}

InputTemplate::InputTemplate(ChromaFiles paths)
    : paths_(std::move(paths)),
      text_(Ranks::fromFirst([&] { return readUpTo(paths_.input, XmlElement::kMaxBytes); })) {
  const XmlElement root = parsed();
  requireRoot(root, "chroma");
  extents_ = createLattice(root.child("Param/nrow"), paths_);
  if (paths_.sources != 0) places_.emplace(root, extents_, paths_.sources);
}

int InputTemplate::colours() const { return groupOf(parsed()).colours(); }

std::string InputTemplate::mark() const {
  const XmlElement root = parsed();
  for (const XmlElement& element : root.select("Cfg/cfg_type | Cfg/cfg_file")) element.setText("");
  return fmt::format("{:016x}",
                     hashOfText(fmt::format("{} {}", paths_.sources, canonicalForm(root))));
}

JobInput InputTemplate::alone() const {
  return places_ ? made(nullptr, false) : JobInput{{parsed()}, paths_, extents_};
}

JobInput InputTemplate::made(const GaugeHeader* field, bool keepsOutputs) const {
  const std::string config =
      configName(field != nullptr ? field->path : parsed().getOr<std::string>("Cfg/cfg_file", ""));
  JobInput input{{}, paths_, extents_};
  for (std::string* name : {&input.paths.output, &input.paths.log, &input.paths.hdf5}) {
    if (!keepsOutputs) *name = withConfig(*name, config);
  }
  for (int source = 0; source < (places_ ? places_->count() : 1); ++source) {
    const XmlElement& root = input.roots.emplace_back(parsed());
    if (places_) places_->move(root, source, hashOfText(config));
    varySeeds(root, config, source);
    std::vector<std::pair<XmlElement, std::string>> texts;
    for (const XmlElement& leaf : root.select("Param//*[not(*)][contains(., '{')]")) {
      const std::string text = replaced(leaf.text(), "{source}", std::to_string(source));
      texts.emplace_back(leaf,
                         keepsOutputs && !mayNameInput(leaf) ? text : withConfig(text, config));
    }
    for (const auto& [leaf, text] : texts) leaf.setText(text);
    if (field != nullptr) {
      const XmlElement cfg = childOrNew(root, "Cfg");
      childOrNew(cfg, "cfg_type").setText(cfgTypeOf(field->format));
      childOrNew(cfg, "cfg_file").setText(field->path);
    }
    root.forgetReading();
  }
  return input;
}

}  // namespace latjit::detail::chroma
