#include <fmt/core.h>
#include <latjit/io/checked_hdf5.h>
#include <zlib.h>

#include <bit>

#include "lib/io/input_file.h"
#include "lib/io/text.h"

namespace latjit {
namespace {

static_assert(std::endian::native == std::endian::little, "the checksum is of little-endian words");

/// Lists an item, and adds its entry, its extents and its values to the checksum.
template <class Values>
void addItem(std::string& contents, std::uint32_t& checksum, std::string_view kind,
             const std::string& name, const Values& values, const Hdf5Shape& shape = {}) {
  const std::string entry = fmt::format("{}:{}", kind, name);
  contents += entry + '\n';
  for (const auto bytes : {std::as_bytes(std::span(entry)), std::as_bytes(std::span(shape)),
                           std::as_bytes(std::span(values))}) {
    if (bytes.empty()) continue;  // zlib would start again
    checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
}

}  // namespace

void CheckedHdf5Writer::setText(const std::string& name, const std::string& text) {
  file_.setAttribute("/", name, text);
  addItem(contents_, checksum_, "text", name, text);
}

void CheckedHdf5Writer::setInteger(const std::string& name, std::int64_t value) {
  file_.setAttribute("/", name, value);
  addItem(contents_, checksum_, "integer", name, std::vector{value});
}

void CheckedHdf5Writer::setReal(const std::string& name, double value) {
  file_.setAttribute("/", name, value);
  addItem(contents_, checksum_, "real", name, std::vector{value});
}

void CheckedHdf5Writer::write(const std::string& name, const std::vector<std::int64_t>& values,
                              const Hdf5Shape& shape) {
  file_.write(name, values, shape);
  addItem(contents_, checksum_, "integer_array", name, values, shape);
}

void CheckedHdf5Writer::write(const std::string& name,
                              const std::vector<std::complex<double>>& values,
                              const Hdf5Shape& shape) {
  file_.write(name, values, shape);
  addItem(contents_, checksum_, "complex_array", name, values, shape);
}

void CheckedHdf5Writer::commit() {
  file_.setAttribute("/", "contents", contents_);
  file_.setAttribute<std::int64_t>("/", "checksum", checksum_);
  file_.commit();
}

void verifyChecksum(const Hdf5Reader& file, const std::string& path) {
  const std::string listed = file.textAttribute("/", "contents");
  std::string contents;
  std::uint32_t checksum = 0;
  for (const std::string_view entry : detail::splitWords(listed)) {
    const std::string_view kind = entry.substr(0, entry.find(':'));
    const std::string name(entry.substr(entry.find(':') + 1));
    const auto add = [&](const auto&... item) { addItem(contents, checksum, kind, name, item...); };
    if (kind == "text") add(file.textAttribute("/", name));
    if (kind == "integer") add(std::vector{file.attribute<std::int64_t>("/", name)});
    if (kind == "real") add(std::vector{file.attribute<double>("/", name)});
    if (kind == "integer_array") add(file.read<std::int64_t>(name), file.shape(name));
    if (kind == "complex_array") add(file.read<std::complex<double>>(name), file.shape(name));
  }
  const auto stated = file.attribute<std::int64_t>("/", "checksum");
  if (stated == checksum && contents == listed && !listed.empty()) return;
  detail::failInFile(path, fmt::format("wrong checksum: the file stores {:08x}, but its contents "
                                       "give {:08x}; it is damaged, so restore it, or remove it "
                                       "and run the job again",
                                       stated, checksum));
}

}  // namespace latjit
