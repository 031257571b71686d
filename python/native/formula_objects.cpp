#include "formula_objects.h"

namespace latjit::python {
namespace {

struct FormulaObject {
  PyObject header;
  Formula* formula;
};

// They live as long as the process.
PyTypeObject* formulaType = nullptr;
PyTypeObject* fieldType = nullptr;

Formula*& contentsOf(PyObject* object) { return reinterpret_cast<FormulaObject*>(object)->formula; }

void destroyObject(PyObject* object) {
  PyTypeObject* const type = Py_TYPE(object);
  delete contentsOf(object);
  PyObject_Free(object);
  Py_DECREF(type);
}

/// `name` must outlive the type.
PyTypeObject* newType(py::module_& module, const char* name, const char* doc,
                      std::vector<PyType_Slot> slots, PyTypeObject* base) {
  slots.insert(slots.end(), {{Py_tp_doc, const_cast<char*>(doc)},
                             {Py_tp_dealloc, reinterpret_cast<void*>(destroyObject)},
                             {0, nullptr}});
  PyType_Spec spec{name, sizeof(FormulaObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data()};
  if (base == nullptr) spec.flags |= Py_TPFLAGS_BASETYPE;
  auto* const type = reinterpret_cast<PyTypeObject*>(
      PyType_FromSpecWithBases(&spec, reinterpret_cast<PyObject*>(base)));
  if (type == nullptr || PyModule_AddType(module.ptr(), type) != 0) throw py::error_already_set();
  return type;
}

}  // namespace

Formula* formulaIn(py::handle value) {
  const PyTypeObject* const type = Py_TYPE(value.ptr());
  return type == formulaType || type == fieldType ? contentsOf(value.ptr()) : nullptr;
}

Field* fieldIn(py::handle value) {
  return Py_TYPE(value.ptr()) == fieldType ? static_cast<Field*>(contentsOf(value.ptr())) : nullptr;
}

py::object objectOf(std::unique_ptr<Formula> formula) {
  const Formula& own = *formula;
  PyObject* const object =
      PyObject_New(PyObject, typeid(own) == typeid(Field) ? fieldType : formulaType);
  if (object == nullptr) throw py::error_already_set();
  contentsOf(object) = formula.release();
  return py::reinterpret_steal<py::object>(object);
}

PyObject* raiseInPython() noexcept {
  const py::cpp_function rethrow(
      [thrown = std::current_exception()] { std::rethrow_exception(thrown); });
  return PyObject_CallNoArgs(rethrow.ptr());
}

FormulaType FormulaType::ofFormulas(py::module_& module, const char* doc,
                                    std::vector<PyType_Slot> slots) {
  formulaType = newType(module, "latjit.Formula", doc, std::move(slots), nullptr);
  return {reinterpret_cast<PyObject*>(formulaType)};
}

FormulaType FormulaType::ofFields(py::module_& module, const char* doc) {
  fieldType = newType(module, "latjit.Field", doc, {}, formulaType);
  return {reinterpret_cast<PyObject*>(fieldType)};
}

}  // namespace latjit::python
