// SciDAC files of one field, such as a propagator.
#include <latjit/qdp/scidac_io.h>

#include "binding.h"

namespace latjit::python {
namespace {

void saveField(const std::string& path, const AnyField& x) {
  QDP::XMLBufferWriter note;
  push(note, "field");
  pop(note);
  QDP::QDPFileWriter file(note, path, QDP::QDPIO_SINGLEFILE);
  file.write(note, x);
  file.close();
}

AnyField loadField(const std::string& path, AnyField x) {
  QDP::XMLReader ofFile;
  QDP::XMLReader ofRecord;
  QDP::QDPFileReader(ofFile, path).read(ofRecord, x);
  return x;
}

}  // namespace

void bindFiles(py::module_& module) {
  module.def("save_field", &saveField, Work());
  module.def("load_field", &loadField, Work());
}

}  // namespace latjit::python
