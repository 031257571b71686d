#include "module.h"

#include <hdf5.h>

#include <stdexcept>
#include <utility>

namespace latjit::detail {
namespace {

/// Passes on a result, or throws the innermost entry of the library's error stack.
template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  std::string cause = "HDF5 failed";
  const auto note = [](unsigned /*depth*/, const H5E_error2_t* entry, void* text) -> herr_t {
    *static_cast<std::string*>(text) = entry->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, note, &cause);
  std::erase(cause, '\n');
  throw std::runtime_error(cause);
}

/// Owns an identifier of any class.
class Id {
 public:
  explicit Id(hid_t id) : id_(checked(id)) {}
  Id(Id&& other) noexcept : id_(other.release()) {}
  ~Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

Id complexType(hid_t real) {
  const std::size_t bytes = H5Tget_size(real);
  Id type(H5Tcreate(H5T_COMPOUND, 2 * bytes));
  checked(H5Tinsert(type, "r", 0, real));
  checked(H5Tinsert(type, "i", bytes, real));
  return type;
}

Id memoryType(Hdf5Type type) {
  if (type == Hdf5Type::Integer) return Id(H5Tcopy(H5T_NATIVE_INT64));
  const bool single = type == Hdf5Type::Float || type == Hdf5Type::ComplexFloat;
  const hid_t real = single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  return type == Hdf5Type::Float || type == Hdf5Type::Double ? Id(H5Tcopy(real))
                                                             : complexType(real);
}

/// HDF5 would round reals to integers, and leave members with other names unread.
void requireConvertible(hid_t stored, hid_t wanted) {
  const H5T_class_t from = H5Tget_class(stored), to = H5Tget_class(wanted);
  if (to == H5T_COMPOUND) {
    if (from == to && H5Tget_member_index(stored, "r") >= 0 &&
        H5Tget_member_index(stored, "i") >= 0)
      return;
    throw std::runtime_error("it does not hold complex numbers {r, i}");
  }
  if (from == to || from == H5T_INTEGER) return;
  throw std::runtime_error(to == H5T_INTEGER ? "it does not hold integers"
                                             : "it does not hold real numbers");
}

/// So that equal results give equal files.
Id undated(hid_t listClass) {
  Id list(H5Pcreate(listClass));
  checked(H5Pset_obj_track_times(list, false));
  return list;
}

/// A small array lies in its header, which has a checksum. Others are cut into chunks that have
/// one.
Id checkedLayout(hid_t type, std::vector<hsize_t> extents) {
  constexpr hsize_t kMostInHeader = 1 << 15, kMostInChunk = 1 << 20;
  Id list = undated(H5P_DATASET_CREATE);
  hsize_t bytes = H5Tget_size(type);
  for (const hsize_t extent : extents) bytes *= extent;
  if (bytes <= kMostInHeader) {
    if (bytes > 0) checked(H5Pset_layout(list, H5D_COMPACT));
    return list;
  }
  for (hsize_t& extent : extents) {
    const hsize_t step = bytes / extent, parts = (bytes - 1) / kMostInChunk + 1;
    extent = (extent - 1) / parts + 1;
    if (extent > 1) break;
    bytes = step;
  }
  checked(H5Pset_chunk(list, static_cast<int>(extents.size()), extents.data()));
  checked(H5Pset_fletcher32(list));
  return list;
}

/// A stored array or attribute, for which HDF5 has two sets of calls.
class Stored {
 public:
  Stored(hid_t file, const Hdf5Place& place)
      : isArray_(place.attribute.empty()),
        id_(isArray_ ? H5Dopen2(file, place.object.c_str(), H5P_DEFAULT)
                     : H5Aopen_by_name(file, place.object.c_str(), place.attribute.c_str(),
                                       H5P_DEFAULT, H5P_DEFAULT)) {}

  Id type() const { return Id(isArray_ ? H5Dget_type(id_) : H5Aget_type(id_)); }
  Id space() const { return Id(isArray_ ? H5Dget_space(id_) : H5Aget_space(id_)); }
  void read(hid_t as, void* values) const {
    checked(isArray_ ? H5Dread(id_, as, H5S_ALL, H5S_ALL, H5P_DEFAULT, values)
                     : H5Aread(id_, as, values));
  }

 private:
  bool isArray_;
  Id id_;
};

class LibraryFile : public Hdf5Handle {
 public:
  explicit LibraryFile(hid_t file) : file_(file) {}

  void makeGroup(const std::string& name) override {
    if (const hid_t old = H5Gopen2(file_, name.c_str(), H5P_DEFAULT); old >= 0) {
      checked(H5Gclose(old));
      return;
    }
    makeParent(name);
    const Id group(
        H5Gcreate2(file_, name.c_str(), H5P_DEFAULT, undated(H5P_GROUP_CREATE), H5P_DEFAULT));
  }

  void write(const Hdf5Place& place, Hdf5Type type, const Hdf5Shape& shape,
             const void* values) override {
    store(place, memoryType(type), shape, values);
  }

  void writeText(const Hdf5Place& place, const std::string& text) override {
    const Id type(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(type, H5T_VARIABLE));
    checked(H5Tset_cset(type, H5T_CSET_UTF8));
    const char* const characters = text.c_str();
    store(place, type, {}, static_cast<const void*>(&characters));
  }

  void close() override { checked(H5Fclose(file_.release())); }

  std::vector<std::string> members(const std::string& group) const override {
    std::vector<std::string> names;
    const auto add = [](hid_t, const char* name, const H5L_info_t*, void* all) -> herr_t {
      static_cast<std::vector<std::string>*>(all)->emplace_back(name);
      return 0;
    };
    checked(H5Literate(Id(H5Gopen2(file_, group.c_str(), H5P_DEFAULT)), H5_INDEX_NAME, H5_ITER_INC,
                       nullptr, add, &names));
    return names;
  }

  Hdf5Shape shape(const Hdf5Place& place) const override {
    const Id space = Stored(file_, place).space();
    if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
    std::vector<hsize_t> extents(checked(H5Sget_simple_extent_ndims(space)));
    checked(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
    return {extents.begin(), extents.end()};
  }

  void read(const Hdf5Place& place, Hdf5Type type, void* values) const override {
    const Stored stored(file_, place);
    const Id wanted = memoryType(type);
    requireConvertible(stored.type(), wanted);
    stored.read(wanted, values);
  }

  std::string readText(const Hdf5Place& place) const override {
    const Stored stored(file_, place);
    const Id type = stored.type();
    if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(stored.space()) != 1) {
      throw std::runtime_error("it does not hold one text");
    }
    if (checked(H5Tis_variable_str(type)) == 0) {
      std::string text(H5Tget_size(type), '\0');
      stored.read(type, text.data());
      return text.substr(0, text.find('\0'));
    }
    char* characters = nullptr;
    stored.read(type, static_cast<void*>(&characters));
    const std::unique_ptr<char, herr_t (*)(void*)> owner(characters, H5free_memory);
    return characters != nullptr ? characters : "";
  }

 private:
  void makeParent(const std::string& name) {
    const std::size_t slash = name.rfind('/', name.find_last_not_of('/'));
    if (slash != std::string::npos && slash > 0) makeGroup(name.substr(0, slash));
  }

  void store(const Hdf5Place& place, hid_t type, const Hdf5Shape& shape, const void* values) {
    const std::vector<hsize_t> extents(shape.begin(), shape.end());
    const Id space(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
    const char* const object = place.object.c_str();
    if (!place.attribute.empty()) {
      const Id attribute(H5Acreate_by_name(file_, object, place.attribute.c_str(), type, space,
                                           H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
      checked(H5Awrite(attribute, type, values));
      return;
    }
    makeParent(place.object);
    Id array(H5Dcreate2(file_, object, type, space, H5P_DEFAULT, checkedLayout(type, extents),
                        H5P_DEFAULT));
    checked(H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    checked(H5Dclose(array.release()));
  }

  Id file_;
};

}  // namespace
}  // namespace latjit::detail

latjit::detail::Hdf5Handle* latjitHdf5Open(const char* path, latjit::detail::Hdf5Access mode) {
  using namespace latjit::detail;
  H5dont_atexit();  // its clean-up crashes on a file that could not be flushed
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Id access(H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 10, 7)
  checked(H5Pset_file_locking(access, false, true));  // which many cluster file systems lack
#endif
  if (mode == Hdf5Access::Read) return new LibraryFile(H5Fopen(path, H5F_ACC_RDONLY, access));
  // The format of HDF5 1.8 has checksums in its headers, and groups that grow at a steady cost.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  // There an address follows each name. Aligned, it starts with no digit, so grep finds whole
  // names.
  checked(H5Pset_alignment(access, 0, 64));
  if (mode == Hdf5Access::Extend) return new LibraryFile(H5Fopen(path, H5F_ACC_RDWR, access));
  return new LibraryFile(H5Fcreate(path, H5F_ACC_TRUNC, undated(H5P_FILE_CREATE), access));
}
