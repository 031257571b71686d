#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/io/hdf5_file.h>

#include <optional>

#include "lib/io/draft.h"
#include "lib/io/input_file.h"
#include "module.h"
#include "runtime/process/shared_library.h"

namespace latjit {
namespace detail {
namespace {

template <class T>
constexpr Hdf5Type kHdf5Type = std::same_as<T, std::int64_t>          ? Hdf5Type::Integer
                               : std::same_as<T, float>               ? Hdf5Type::Float
                               : std::same_as<T, double>              ? Hdf5Type::Double
                               : std::same_as<T, std::complex<float>> ? Hdf5Type::ComplexFloat
                                                                      : Hdf5Type::ComplexDouble;

decltype(&latjitHdf5Open) hdf5Opener() {
  const std::string folder = SharedLibrary::folderOf(reinterpret_cast<void*>(&hdf5Opener));
  const SharedLibrary module({folder + "/liblatjit_hdf5.so"},
                             "HDF5 files need libhdf5, and a latjit that was built with it");
  decltype(&latjitHdf5Open) open = nullptr;
  module.bind(open, "latjitHdf5Open");
  return open;
}

/// As a real, which cannot overflow.
double countOf(const Hdf5Shape& shape) {
  double count = 1;
  for (const std::uint64_t extent : shape) count *= static_cast<double>(extent);
  return count;
}

}  // namespace

struct Hdf5State {
  Hdf5State(std::string name, Hdf5Access mode)
      : path(std::move(name)), writes(mode != Hdf5Access::Read) {
    const auto open = hdf5Opener();
    const std::string stored =
        mode == Hdf5Access::Replace ? draft.emplace(path).name() : InputFile(path).path();
    try {
      handle.reset(open(stored.c_str(), mode));
    } catch (const std::runtime_error& cause) {
      fail("cannot open this as an HDF5 file", cause);
    }
  }

  [[noreturn]] void fail(const std::string& what, const std::runtime_error& cause) const {
    const std::string message = fmt::format("{}: {}", what, cause.what());
    if (std::string_view(cause.what()).find("checksum") == std::string::npos)
      failInFile(path, message);
    failInFile(path, fmt::format(
                         "wrong checksum ({}); the file is damaged, so restore it or make it again",
                         message));
  }

  /// Calls `use` with the handle. A writer that has failed can never be committed.
  template <class Use>
  auto attempt(const Hdf5Place& place, const Use& use) {
    if (!handle) failInFile(path, "its writer has failed or finished: make a new one");
    try {
      return use(*handle);
    } catch (const std::runtime_error& cause) {
      if (writes) handle.reset();
      fail(fmt::format("cannot {} {}{}{}", writes ? "write" : "read", place.object,
                       place.attribute.empty() ? "" : ", attribute ", place.attribute),
           cause);
    }
  }

  template <class T>
  void write(const Hdf5Place& place, std::span<const T> values, const Hdf5Shape& shape) {
    attempt(place, [&](Hdf5Handle& file) {
      if (countOf(shape) != static_cast<double>(values.size())) {
        throw std::runtime_error(fmt::format("{} values do not fill the shape ({})", values.size(),
                                             fmt::join(shape, ", ")));
      }
      file.write(place, kHdf5Type<T>, shape, values.data());
    });
  }

  template <class T>
  std::vector<T> read(const Hdf5Place& place) {
    return attempt(place, [&](const Hdf5Handle& file) {
      const double count = countOf(file.shape(place));
      if (count * sizeof(T) / sysconf(_SC_PAGESIZE) > sysconf(_SC_PHYS_PAGES)) {
        throw std::runtime_error(fmt::format("its {} values do not fit in memory", count));
      }
      if (!place.attribute.empty() && count != 1) throw std::runtime_error("it is not one number");
      std::vector<T> values(static_cast<std::size_t>(count));
      file.read(place, kHdf5Type<T>, values.data());
      return values;
    });
  }

  std::string path;
  bool writes;
  std::optional<Draft> draft;
  std::unique_ptr<Hdf5Handle> handle;
};

}  // namespace detail

using detail::Hdf5Access;
using detail::Hdf5Handle;
using detail::Hdf5Place;

Hdf5Writer::Hdf5Writer(const std::string& path)
    : state_(std::make_unique<detail::Hdf5State>(path, Hdf5Access::Replace)) {}

Hdf5Writer::Hdf5Writer(const std::string& path, InPlace /*tag*/)
    : state_(std::make_unique<detail::Hdf5State>(path, Hdf5Access::Extend)) {}

Hdf5Writer::~Hdf5Writer() = default;

void Hdf5Writer::makeGroup(const std::string& name) {
  state_->attempt({name}, [&](Hdf5Handle& file) { file.makeGroup(name); });
}

template <Hdf5Number T>
void Hdf5Writer::write(const std::string& name, std::span<const T> values, const Hdf5Shape& shape) {
  state_->write({name}, values, shape);
}

void Hdf5Writer::setAttribute(const std::string& object, const std::string& name,
                              const std::string& text) {
  const Hdf5Place place{object, name};
  state_->attempt(place, [&](Hdf5Handle& file) { file.writeText(place, text); });
}

template <Hdf5Number T>
void Hdf5Writer::setAttribute(const std::string& object, const std::string& name, T value) {
  state_->write<T>({object, name}, {&value, 1}, {});
}

void Hdf5Writer::commit() {
  state_->attempt({"the file"}, [](Hdf5Handle& file) { file.close(); });
  state_->handle.reset();
  if (state_->draft) state_->draft->commit();
}

Hdf5Reader::Hdf5Reader(const std::string& path)
    : state_(std::make_unique<detail::Hdf5State>(path, Hdf5Access::Read)) {}

Hdf5Reader::~Hdf5Reader() = default;

std::vector<std::string> Hdf5Reader::members(const std::string& group) const {
  return state_->attempt({group}, [&](const Hdf5Handle& file) { return file.members(group); });
}

Hdf5Shape Hdf5Reader::shape(const std::string& name) const {
  return state_->attempt({name}, [&](const Hdf5Handle& file) { return file.shape({name}); });
}

template <Hdf5Number T>
std::vector<T> Hdf5Reader::read(const std::string& name) const {
  return state_->read<T>({name});
}

std::string Hdf5Reader::textAttribute(const std::string& object, const std::string& name) const {
  const Hdf5Place place{object, name};
  return state_->attempt(place, [&](const Hdf5Handle& file) { return file.readText(place); });
}

template <Hdf5Number T>
T Hdf5Reader::attribute(const std::string& object, const std::string& name) const {
  return state_->read<T>({object, name}).front();
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LATJIT_HDF5_NUMBER(T)                                                                \
  template void Hdf5Writer::write(const std::string&, std::span<const T>, const Hdf5Shape&); \
  template void Hdf5Writer::setAttribute(const std::string&, const std::string&, T);         \
  template std::vector<T> Hdf5Reader::read(const std::string&) const;                        \
  template T Hdf5Reader::attribute(const std::string&, const std::string&) const;
// NOLINTEND(bugprone-macro-parentheses)

LATJIT_HDF5_NUMBER(std::int64_t)
LATJIT_HDF5_NUMBER(float)
LATJIT_HDF5_NUMBER(double)
LATJIT_HDF5_NUMBER(std::complex<float>)
LATJIT_HDF5_NUMBER(std::complex<double>)

}  // namespace latjit
