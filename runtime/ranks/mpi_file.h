// MPI-IO, for the MPI module. Unlike MPI's other errors, those of files are returned.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/ranks/communicator.h"

namespace latjit::detail {

class MpiFile : public SharedFile {
 public:
  explicit MpiFile(MPI_Comm comm) : comm_(comm) {}

  std::string open(const std::string& path, FileAccess access) override {
    reading_ = access == FileAccess::Read;
#if defined(OPEN_MPI)
    // Open MPI fails on a name of one character.
    const std::string name = path.size() == 1 ? "./" + path : path;
#else
    // ROMIO takes what precedes a colon for the name of a file system.
    const std::string name = path.find(':') == std::string::npos ? path : "ufs:" + path;
#endif
    const int mode = reading_ ? MPI_MODE_RDONLY : MPI_MODE_RDWR;
    const int code = MPI_File_open(comm_, name.c_str(), mode, MPI_INFO_NULL, &file_);
    if (code == MPI_SUCCESS) MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN);
    return faultOf(code);
  }

  std::string transfer(const std::vector<FileRange>& ranges, std::byte* data) override {
    std::vector<int> lengths;
    std::vector<MPI_Aint> places;
    int bytes = 0;
    for (const FileRange& range : ranges) {
      bytes += lengths.emplace_back(static_cast<int>(range.bytes));
      places.push_back(static_cast<MPI_Aint>(range.offset - ranges.front().offset));
    }
    MPI_Datatype pattern{};
    MPI_Type_create_hindexed(static_cast<int>(ranges.size()), lengths.data(), places.data(),
                             MPI_BYTE, &pattern);
    MPI_Type_commit(&pattern);
    MPI_Status status{};
    // Every call is made whatever the one before gave, since the other ranks make it too.
    const std::array codes{view(ranges.front().offset, pattern),
                           reading_ ? MPI_File_read_all(file_, data, bytes, MPI_BYTE, &status)
                                    : MPI_File_write_all(file_, data, bytes, MPI_BYTE, &status),
                           view(0, MPI_BYTE)};
    MPI_Type_free(&pattern);
    return faultOf(std::ranges::max(codes), status, bytes);
  }

  std::string writeAlone(std::uint64_t offset, std::string_view bytes) override {
    std::string fault;
    for (std::size_t done = 0; done < bytes.size() && fault.empty(); done += kPieceBytes) {
      const auto count = static_cast<int>(std::min(kPieceBytes, bytes.size() - done));
      MPI_Status status{};
      const std::uint64_t place = offset + done;
      const int code = MPI_File_write_at(file_, static_cast<MPI_Offset>(place), bytes.data() + done,
                                         count, MPI_BYTE, &status);
      fault = faultOf(code, status, count);
    }
    return fault;
  }

  std::string close() override {
    const int synced = reading_ ? MPI_SUCCESS : MPI_File_sync(file_);
    return faultOf(std::max(synced, MPI_File_close(&file_)));
  }

 private:
  int view(std::uint64_t offset, MPI_Datatype pattern) {
    return MPI_File_set_view(file_, static_cast<MPI_Offset>(offset), MPI_BYTE, pattern, "native",
                             MPI_INFO_NULL);
  }

  static std::string faultOf(int code) {
    if (code == MPI_SUCCESS) return {};
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    return "MPI-IO reports \"" + std::string(text.data(), std::strcspn(text.data(), "\n")) + '"';
  }

  static std::string faultOf(int code, const MPI_Status& status, int asked) {
    if (code != MPI_SUCCESS) return faultOf(code);
    int moved = 0;
    MPI_Get_count(&status, MPI_BYTE, &moved);
    if (moved == asked) return {};
    return "MPI-IO moved " + std::to_string(moved) + " of " + std::to_string(asked) + " bytes";
  }

  MPI_Comm comm_;
  MPI_File file_ = MPI_FILE_NULL;
  bool reading_ = true;
};

}  // namespace latjit::detail
