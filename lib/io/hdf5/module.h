// What latjit needs of libhdf5. A module that links to it provides this, and is opened at run time.
// Failures are std::runtime_error with the library's own words.
#pragma once

#include <latjit/io/hdf5_file.h>

namespace latjit::detail {

enum class Hdf5Type { Integer, Float, Double, ComplexFloat, ComplexDouble };

enum class Hdf5Access { Read, Replace, Extend };

/// An array, or an attribute of a group or an array.
struct Hdf5Place {
  std::string object;
  std::string attribute{};  // empty for the array itself
};

class Hdf5Handle {
 public:
  virtual ~Hdf5Handle() = default;

  virtual void makeGroup(const std::string& name) = 0;
  virtual void write(const Hdf5Place& place, Hdf5Type type, const Hdf5Shape& shape,
                     const void* values) = 0;
  virtual void writeText(const Hdf5Place& place, const std::string& text) = 0;
  /// Reports what could not be flushed.
  virtual void close() = 0;

  virtual std::vector<std::string> members(const std::string& group) const = 0;
  virtual Hdf5Shape shape(const Hdf5Place& place) const = 0;
  virtual void read(const Hdf5Place& place, Hdf5Type type, void* values) const = 0;
  virtual std::string readText(const Hdf5Place& place) const = 0;
};

}  // namespace latjit::detail

extern "C" {
latjit::detail::Hdf5Handle* latjitHdf5Open(const char* path, latjit::detail::Hdf5Access mode);
}
