// HDF5 files that carry a checksum. The root's attribute `contents` lists the arrays and the root's
// other attributes, and `checksum` is their CRC-32; docs/reference/files.md has the recipe.
#pragma once

#include <latjit/io/hdf5_file.h>

namespace latjit {

/// As Hdf5Writer, with attributes only at the root. Names hold no spaces.
class CheckedHdf5Writer {
 public:
  explicit CheckedHdf5Writer(const std::string& path) : file_(path) {}

  void setText(const std::string& name, const std::string& text);
  void setInteger(const std::string& name, std::int64_t value);
  void setReal(const std::string& name, double value);
  void write(const std::string& name, const std::vector<std::int64_t>& values,
             const Hdf5Shape& shape);
  void write(const std::string& name, const std::vector<std::complex<double>>& values,
             const Hdf5Shape& shape);
  void commit();

 private:
  Hdf5Writer file_;
  std::string contents_;
  std::uint32_t checksum_ = 0;
};

/// Reads all of the file, which is open at `path`, and throws unless it has the checksum it states.
void verifyChecksum(const Hdf5Reader& file, const std::string& path);

}  // namespace latjit
