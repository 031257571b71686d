#include "ensemble/repeated_measurements.h"

#include <fmt/format.h>

#include <algorithm>

namespace latjit::detail::chroma {
namespace {

std::string markupOf(const XmlElement& element) {
  XmlWriter xml;
  xml.embed(element);
  return xml.snapshot();
}

class RepeatedReading {
 public:
  explicit RepeatedReading(Job& job) : job_(job) { job.setupsOfAllSources.emplace(); }

  /// `moved` is the list of the second source.
  void readFirst(const std::vector<XmlElement>& members, const std::vector<XmlElement>& moved) {
    for (std::size_t i = 0; i < members.size(); ++i) {
      const auto name = members[i].get<std::string>("Name");
      if (name.find("ERASE") != std::string::npos &&
          shared_.contains(members[i].getOr<std::string>("NamedObject/object_id", ""))) {
        postponed_.push_back(members[i]);
        continue;
      }
      const bool moves =
          name.starts_with("MAKE_SOURCE") || markupOf(members[i]) != markupOf(moved[i]);
      if (read(members[i], moves)) repeated_.push_back(i);
    }
  }

  void readNext(const std::vector<XmlElement>& members) {
    freeOwnObjects();
    ++job_.source;
    try {
      for (const std::size_t i : repeated_) read(members[i], true);
    } catch (const Error& error) {
      throw Error(
          fmt::format("{} (this is for source {} of --sources; in a file's name, {{source}} stands "
                      "for that number)",
                      error.what(), job_.source));
    }
  }

  std::vector<Measurement> finish() {
    job_.source = 0;
    for (const XmlElement& member : postponed_) all_.push_back(readMeasurement(member, job_));
    return std::move(all_);
  }

 private:
  /// Returns whether the measurement depends on the source.
  bool read(const XmlElement& member, bool moves) {
    const std::vector<std::string> before = job_.objects.ids();
    all_.push_back(readMeasurement(member, job_));
    const std::set<std::string> used = job_.objects.takeUsedIds();
    if (!moves && std::ranges::none_of(used, [&](auto& id) { return own_.contains(id); }))
      return false;
    const std::vector<std::string> after = job_.objects.ids();
    std::ranges::set_difference(after, before, std::inserter(own_, own_.end()));
    std::ranges::set_difference(used, own_, std::inserter(shared_, shared_.end()));
    std::erase_if(own_, [&](auto& id) { return !std::ranges::binary_search(after, id); });
    return true;
  }

  void freeOwnObjects() {
    std::vector<std::function<void()>> releases;
    for (const std::string& id : std::exchange(own_, {})) releases.push_back(job_.objects.drop(id));
    all_.back().action = [last = all_.back().action, releases](XmlWriter& xml) {
      std::string summary = last(xml);
      for (const auto& release : releases) release();
      return summary;
    };
  }

  Job& job_;
  std::vector<Measurement> all_;
  std::vector<std::size_t> repeated_;
  std::vector<XmlElement> postponed_;
  std::set<std::string> own_;     // the objects of the present source
  std::set<std::string> shared_;  // the others that its measurements use
};

}  // namespace

std::vector<Measurement> readForEachSource(const XmlElement& list,
                                           const std::vector<XmlElement>& repeats, Job& job) {
  RepeatedReading reading(job);
  reading.readFirst(listMembers(list, job.warnings), listMembers(repeats[0], job.warnings));
  for (const XmlElement& repeat : repeats) reading.readNext(listMembers(repeat, job.warnings));
  return reading.finish();
}

}  // namespace latjit::detail::chroma
