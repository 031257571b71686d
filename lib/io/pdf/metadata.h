// The lines of LHAPDF6's files, and their `key: value` entries, which are YAML.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/io/input_file.h"
#include "lib/io/text.h"

namespace latjit::detail {

/// A text file that all ranks have, without comments and empty lines.
class PartonLines {
 public:
  explicit PartonLines(std::string path);

  /// Appends the lines that it passes, as they stand, to `passed`.
  std::optional<std::string_view> next(std::string* passed = nullptr);
  /// The number of the last line.
  int line() const { return line_; }
  std::string place(int line) const { return path_ + ':' + std::to_string(line); }
  [[noreturn]] void fail(std::string_view message) const { failInFile(place(line_), message); }

 private:
  std::string path_;
  std::string text_;
  std::size_t position_ = 0;
  int line_ = 0;
};

inline bool endsPartonBlock(std::string_view line) { return trim(line).starts_with("---"); }

class PartonMetadata {
 public:
  /// `path` is where missing entries belong.
  explicit PartonMetadata(std::string path) : path_(std::move(path)) {}

  /// Reads up to a line of dashes or the end, and says whether it found the dashes. The entries
  /// replace those of earlier files.
  bool read(PartonLines& lines);

  bool has(const std::string& key) const { return entries_.contains(key); }
  /// In lower case.
  std::string word(const std::string& key) const;
  double number(const std::string& key) const;
  std::vector<double> numbers(const std::string& key) const;
  [[noreturn]] void fail(const std::string& key, std::string_view expected) const;

 private:
  struct Entry {
    std::string place;
    std::string value;  // a list's items are joined by spaces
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
