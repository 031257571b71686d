// The measurements that read, write and erase named objects, and the one that sets the seed.
#include "measurements.h"

namespace latjit::detail::chroma {

Reader readEraseObject, readGaussianObject, readListObjects, readNerscRead, readNerscWrite,
    readQioRead, readQioWrite, readQioWriteErase, readSetRandomState, readSzinRead, readSzinWrite;

std::vector<Kind> objectKinds() {
  return {
      {"ERASE_NAMED_OBJECT", "erase_named_obj", readEraseObject},
      {"GAUSSIAN_INIT_NAMED_OBJECT", "gaussian_init_named_obj", readGaussianObject},
      {"LIST_NAMED_OBJECT", "list_named_obj", readListObjects},
      {"NERSC_READ_NAMED_OBJECT", "nersc_read_named_obj", readNerscRead},
      {"NERSC_WRITE_NAMED_OBJECT", "nersc_write_named_obj", readNerscWrite},
      {"QIO_READ_NAMED_OBJECT", "qio_read_named_obj", readQioRead},
      {"QIO_WRITE_ERASE_NAMED_OBJECT", "qio_write_erase_named_obj", readQioWriteErase},
      {"QIO_WRITE_NAMED_OBJECT", "qio_write_named_obj", readQioWrite},
      {"SET_RNG", "SetRNG", readSetRandomState},
      {"SZIN_READ_NAMED_OBJECT", "szin_read_named_obj", readSzinRead},
      {"SZIN_WRITE_NAMED_OBJECT", "szin_write_named_obj", readSzinWrite},
  };
}

}  // namespace latjit::detail::chroma
