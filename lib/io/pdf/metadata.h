// The lines of LHAPDF6's files, and their `key: value` entries, which are a flat subset of YAML.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/io/input_file.h"

namespace latjit::detail {

/// A text file that all ranks have, without comments and empty lines.
class PartonLines {
 public:
  explicit PartonLines(std::string path);

  /// With its indentation.
  std::optional<std::string_view> next();
  std::string place() const;
  /// Of the last line.
  [[noreturn]] void fail(std::string_view message) const { failInFile(place(), message); }

 private:
  std::string path_;
  std::string text_;
  std::size_t position_ = 0;
  int line_ = 0;
};

inline bool endsPartonBlock(std::string_view line) {
  return line.find("---") == line.find_first_not_of(" \t");
}

class PartonMetadata {
 public:
  /// `path` is where missing entries belong.
  explicit PartonMetadata(std::string path) : path_(std::move(path)) {}

  /// Reads up to a line of dashes or the end, and says whether it found the dashes. The entries
  /// replace those of earlier files.
  bool read(PartonLines& lines);

  bool has(const std::string& key) const { return entries_.contains(key); }
  /// In lower case, without quotes.
  std::string word(const std::string& key) const;
  double number(const std::string& key) const;
  std::vector<double> numbers(const std::string& key) const;
  [[noreturn]] void fail(const std::string& key, std::string_view expected) const;

 private:
  struct Entry {
    std::string place;
    std::string value;
  };

  const Entry& entry(const std::string& key) const;

  std::string path_;
  std::map<std::string, Entry> entries_;
};

/// Fills the scales and values of alpha_s. A formula is taken from `leastScale` on.
void readCoupling(const PartonMetadata& metadata, double leastScale, std::vector<double>& scales,
                  std::vector<double>& values);

/// Whether they are positive and rise. If `thresholds`, one inside may be given twice.
bool areKnots(const std::vector<double>& numbers, bool thresholds);

}  // namespace latjit::detail
