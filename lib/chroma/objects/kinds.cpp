// The measurements that read, write and erase named objects, and the one that sets the seed.
#include "object_file.h"

namespace latjit::detail::chroma {

Reader readEraseObject, readEraseSubspace, readGaussianObject, readListObjects, readQioWriteErase,
    readSetRandomState;

std::vector<Kind> objectKinds() {
  const auto reader = [](FileFamily family) { return std::bind_front(readReadObject, family); };
  const auto writer = [](FileFamily family) { return std::bind_front(readWriteObject, family); };
  return {
      {"ERASE_NAMED_OBJECT", "erase_named_obj", readEraseObject},
      {"ERASE_QUDA_MULTIGRID_SUBSPACE", "erase_quda_multigrid_subspace", readEraseSubspace},
      {"GAUSSIAN_INIT_NAMED_OBJECT", "gaussian_init_named_obj", readGaussianObject},
      {"LIST_NAMED_OBJECT", "list_named_obj", readListObjects},
      {"NERSC_READ_NAMED_OBJECT", "nersc_read_named_obj", reader(FileFamily::Nersc)},
      {"NERSC_WRITE_NAMED_OBJECT", "nersc_write_named_obj", writer(FileFamily::Nersc)},
      {"QIO_READ_NAMED_OBJECT", "qio_read_named_obj", reader(FileFamily::Qio)},
      {"QIO_WRITE_ERASE_NAMED_OBJECT", "qio_write_erase_named_obj", readQioWriteErase},
      {"QIO_WRITE_NAMED_OBJECT", "qio_write_named_obj", writer(FileFamily::Qio)},
      {"SET_RNG", "SetRNG", readSetRandomState},
      {"SZIN_READ_NAMED_OBJECT", "szin_read_named_obj", reader(FileFamily::Szin)},
      {"SZIN_WRITE_NAMED_OBJECT", "szin_write_named_obj", writer(FileFamily::Szin)},
  };
}

}  // namespace latjit::detail::chroma
