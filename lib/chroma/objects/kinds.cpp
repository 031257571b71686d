// The measurements that read, write and erase named objects.
#include "measurements.h"

namespace latjit::detail::chroma {

Reader readEraseObject;

std::vector<Kind> objectKinds() {
  return {
      {"ERASE_NAMED_OBJECT", "erase_named_obj", readEraseObject},
  };
}

}  // namespace latjit::detail::chroma
