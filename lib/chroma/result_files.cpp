#include "result_files.h"

#include <fmt/format.h>
#include <latjit/io/output_file.h>
#include <latjit/io/xml_to_hdf5.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <filesystem>

namespace latjit::detail::chroma {
namespace {

constexpr std::chrono::seconds kTimeBetweenSaves(30);

bool holdsEarlierResult(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) &&
         std::filesystem::file_size(path, ignored) > 0;
}

/// With the open elements closed.
void saveUnfinished(const XmlWriter& xml, const std::string& path) {
  writeWholeFile(path, "<?xml version=\"1.0\"?>\n" + xml.snapshot());
}

/// Echoed input and the records of objects.
bool isEcho(std::string_view tag) {
  return tag == "Input" || tag == "ProgramInfo" || tag == "RNG" || tag.ends_with("_info") ||
         tag.ends_with("_headers") || tag.ends_with("_header");
}

/// What an analysis needs of those: the same in every run, and for any number of ranks.
bool isDescription(const ResultNode& node) {
  return node.name == "latt_size" ||
         (isEcho(node.name) && node.name != "ProgramInfo" && node.name != "RNG");
}

bool holdsDescription(const ResultNode& node) {
  return isDescription(node) || std::ranges::any_of(node.children, holdsDescription);
}

/// Copies the descriptions, and the groups that lead to them.
void describe(XmlWriter& xml, const ResultNode& node, bool inside) {
  if (!inside && !holdsDescription(node)) return;
  if (!node.name.empty()) xml.push(node.name);
  std::visit(
      [&]<class Value>(const Value& value) {
        if constexpr (std::same_as<Value, std::string>) {
          xml.text(value);
        } else if constexpr (std::ranges::range<Value>) {
          xml.text(fmt::to_string(fmt::join(value, " ")));
        }
      },
      node.value);
  for (const ResultNode& child : node.children) describe(xml, child, inside || isDescription(node));
  if (!node.name.empty()) xml.pop();
}

std::string resultsIn(const XmlElement& element) {
  const std::string tag = element.name();
  if (isEcho(tag) || tag == "Param" || tag.find("seconds") != std::string::npos) return {};
  const std::vector<XmlElement> children = element.children();
  std::string results = children.empty() ? element.text() : "";
  for (const XmlElement& child : children) results += resultsIn(child);
  return fmt::format("{}({})", tag, results);
}

}  // namespace

bool sameResults(const std::string& path, const std::string& other) try {
  return resultsIn(XmlElement::readFile(path)) == resultsIn(XmlElement::readFile(other));
} catch (const Error&) {
  return false;
}

OutputXml::OutputXml(std::string path, JobFiles& files, bool inEnsemble)
    : path_(std::move(path)),
      partial_(Ranks::fromFirst([&] { return isStream(path_) ? "" : path_ + kPartialEnding; })),
      inEnsemble_(inEnsemble),
      nextSave_(std::chrono::steady_clock::now() + kTimeBetweenSaves) {
  if (!partial_.empty()) files.addOutput(partial_, "the output of a run that fails");
}

void OutputXml::keep(const XmlWriter& xml) {
  Ranks::onFirst([&] {
    if (partial_.empty() || std::chrono::steady_clock::now() < nextSave_) return;
    saveUnfinished(xml, partial_);
    wrotePartial_ = true;
    nextSave_ = std::chrono::steady_clock::now() + kTimeBetweenSaves;
  });
}

void OutputXml::finish(const XmlWriter& xml) {
  Ranks::onFirst([&] {
    xml.save(path_);
    dropPartial();
  });
}

std::string OutputXml::salvage(XmlWriter xml, const std::string& cause) {
  if (!Ranks::primary()) return {};
  while (xml.depth() > 1) xml.pop();
  xml.write("Failure", cause);
  const bool beside = !partial_.empty() && (inEnsemble_ || holdsEarlierResult(path_));
  const std::string& path = beside ? partial_ : path_;
  try {
    saveUnfinished(xml, path);
  } catch (const Error& error) {
    return fmt::format("; the finished results could not be kept: {}", error.what());
  }
  if (!beside) dropPartial();
  return "; the finished results are in " + path;
}

void OutputXml::dropPartial() {
  std::error_code ignored;
  if (wrotePartial_) std::filesystem::remove(partial_, ignored);
}

Hdf5Results::Hdf5Results(std::string path, JobFiles& files) : path_(std::move(path)) {
  if (path_.empty()) return;
  files.addOutput(path_, "the HDF5 output");
  Ranks::onFirst([&] { const Hdf5Writer trial(files.placeToTry(path_)); });
}

void Hdf5Results::add(std::int64_t update, std::size_t position, const std::string& group,
                      const std::function<ResultNode()>& results) {
  if (path_.empty()) return;
  Ranks::onFirst(
      [&] { store(fmt::format("update_{}/{:03}_{}", update, position, group), results()); });
}

void Hdf5Results::store(const std::string& group, const ResultNode& results) {
  copyToHdf5(results, file_ ? *file_ : file_.emplace(path_), group, isEcho);
  if (!holdsDescription(results)) return;
  XmlWriter description;
  describe(description, results, false);
  file_->makeGroup(group);
  file_->setAttribute(group, "description", description.snapshot());
}

void Hdf5Results::markAsFailed() {
  file_->setAttribute("/", "Failure", "the run did not get to its end");
}

void Hdf5Results::finish(const XmlWriter::Attributes& attributes) {
  if (path_.empty()) return;
  Ranks::onFirst([&] {
    Hdf5Writer& file = file_ ? *file_ : file_.emplace(path_);
    for (const auto& [name, text] : attributes) file.setAttribute("/", name, text);
    file.commit();
  });
  file_.reset();
}

std::string Hdf5Results::salvage() {
  if (!file_ || holdsEarlierResult(path_)) return {};
  try {
    markAsFailed();
    file_->commit();
  } catch (const Error&) {
    return "; " + path_ + " could not be kept";
  }
  return " and " + path_;
}

}  // namespace latjit::detail::chroma
