// HDF5 files of arrays, groups and attributes:
//
//   Hdf5Writer file("pion.h5");
//   file.write("pion/p0", correlator, {sources, slices});
//   file.setAttribute("pion", "mass", 0.1);
//   file.commit();
//
// A name is a path, and the groups on it are made as needed. The last index of an array is the
// fastest. A complex number is the compound {r, i}, which h5py reads as one. Nothing here
// communicates, so under mpirun use it inside Ranks::onFirst. libhdf5 is loaded at first use.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace latjit {

namespace detail {
struct Hdf5State;
}

template <class T>
concept Hdf5Number =
    std::same_as<T, std::int64_t> || std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// The extent of each index; empty for a single number.
using Hdf5Shape = std::vector<std::uint64_t>;

/// Nothing at `path` changes until `commit`.
class Hdf5Writer {
 public:
  explicit Hdf5Writer(const std::string& path);
  /// Adds to an existing file, at once. A failure or a kill before `commit` may ruin all of it.
  struct InPlace {};
  Hdf5Writer(const std::string& path, InPlace);
  ~Hdf5Writer();

  /// Does nothing if the group exists.
  void makeGroup(const std::string& name);

  template <Hdf5Number T>
  void write(const std::string& name, std::span<const T> values, const Hdf5Shape& shape);
  template <Hdf5Number T>
  void write(const std::string& name, const std::vector<T>& values, const Hdf5Shape& shape) {
    write(name, std::span(values), shape);
  }

  /// Of a group or an array that exists.
  void setAttribute(const std::string& object, const std::string& name, const std::string& text);
  template <Hdf5Number T>
  void setAttribute(const std::string& object, const std::string& name, T value);

  /// Replaces the file in one step, as writeWholeFile does. It is the last call.
  void commit();

 private:
  std::unique_ptr<detail::Hdf5State> state_;
};

/// Converts precision, and integers to reals; any other mismatch of types is an Error.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(const std::string& path);
  ~Hdf5Reader();

  /// The names in a group, in alphabetical order.
  std::vector<std::string> members(const std::string& group = "/") const;
  Hdf5Shape shape(const std::string& name) const;
  template <Hdf5Number T>
  std::vector<T> read(const std::string& name) const;

  std::string textAttribute(const std::string& object, const std::string& name) const;
  template <Hdf5Number T>
  T attribute(const std::string& object, const std::string& name) const;

 private:
  std::unique_ptr<detail::Hdf5State> state_;
};

}  // namespace latjit
