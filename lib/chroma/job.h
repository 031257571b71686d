// What the measurements of one input file share. The input is taken in two phases: reading checks
// everything and computes nothing, and yields the actions that then run.
#pragma once

#include <latjit/chroma/run.h>
#include <latjit/io/xml_element.h>
#include <latjit/io/xml_writer.h>

#include <any>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "values.h"

namespace latjit {
class MultigridSetup;
}

namespace latjit::detail::chroma {

class NamedObjects;

/// What `path` leads to, also where the last symbolic link has no file yet.
std::filesystem::path followLinks(std::filesystem::path path);

/// Keeps a job from writing over its inputs, or over its own results. All calls are collective.
class JobFiles {
 public:
  /// What becomes of an output whose folder is missing.
  enum class Folders { Required, Planned, Made };

  /// Starts with the input, the output and the log.
  explicit JobFiles(const ChromaFiles& paths, Folders folders = Folders::Required);

  /// `role` names the file in messages, as in "the gauge file".
  void addInput(const std::string& path, const std::string& role);
  /// Also throws if the file cannot be written.
  void addOutput(const std::string& path, const std::string& role);

  /// An output that holds no results, so that several measurements may write it in turn.
  void addLog(const std::string& path, const std::string& role);

  /// An output that later measurements may read or replace. `contents` is for them.
  void addObjectFile(const std::string& path, const std::string& role, const std::any& contents);
  /// The `contents` of the latest such output to `path`; empty if there is none.
  std::any objectFile(const std::string& path) const;

  /// The paths and roles of all that hold results.
  std::vector<std::pair<std::string, std::string>> results() const;
  /// Where to try whether an output can be written: at its path, unless its folder is only planned.
  std::string placeToTry(const std::string& path) const;

 private:
  enum class Use { Input, Output, Log, Object };

  struct File {
    std::string path;
    std::string role;
    Use use;
    std::any contents{};
  };

  void add(const File& file);

  Folders folders_;
  std::vector<File> files_;
  std::map<std::string, std::size_t> latest_;  // on the first rank: by a file's name or inode
};

/// Messages for the user about results that are right, but perhaps not what was meant.
class Warnings {
 public:
  void add(const XmlElement& element, const std::string& message) {
    add(element.where() + ": " + message);
  }
  /// A message that it has already is dropped.
  void add(const std::string& message);

  const std::vector<std::string>& all() const { return all_; }
  /// Prints those that have not been printed.
  void flush(std::ostream& out);

 private:
  std::vector<std::string> all_;
  std::size_t printed_ = 0;
};

/// The root of the input file, which must have this name.
XmlElement readRoot(const std::string& path, std::string_view name);
void requireRoot(const XmlElement& root, std::string_view name);

/// The <elem>s of a list. Other groups in it, which users rename to switch off, get a warning,
/// and a misspelt <elem> is an error.
std::vector<XmlElement> listMembers(const XmlElement& list, Warnings& warnings);

/// Call it after reading. Throws if an element that nothing has read is misspelt, or would change
/// the results. Unknown ones share one warning, and those that are known to be harmless get none.
void checkUnread(const XmlElement& root, Warnings& warnings);

bool sameBytes(const std::string& path, const std::string& other);

/// Outlives the actions, which may keep a reference to it.
struct Job {
  /// The name of a file of results, which is checked against the job's other files.
  std::string readOutputName(const XmlElement& element) const;
  /// With .UPDATE appended, after update 0.
  std::string atUpdate(const std::string& path) const;
  /// Has the collective `write` make the file `atUpdate(name)`, and returns that. In a chain it
  /// throws rather than replace a file unless `same` holds for the old one's path and the new
  /// one's.
  std::string writeFile(const std::string& name,
                        const std::function<void(const std::string&)>& write,
                        bool (*same)(const std::string&, const std::string&) = sameBytes) const;

  PerDirection extents;
  NamedObjects& objects;
  JobFiles& files;
  Warnings& warnings;
  bool inChain;             // the measurements run after each of many updates
  std::int64_t update = 0;  // of the field that is being measured
  /// For results that an action does not put into its XML. If there is an HDF5 output, the numbers
  /// that `write` gives go into the measurement's group there, under `name`.
  std::function<void(const std::string& name, const std::function<void(XmlWriter&)>& write)>
      keepArrays{};
  int source = 0;  // with --sources, the one whose measurements are being read
  /// If there are several: multigrid's set-ups, by the path of their inverter in the input.
  std::optional<std::map<std::string, std::shared_ptr<MultigridSetup>>> setupsOfAllSources{};
};

}  // namespace latjit::detail::chroma
