// The Python types of formulas and fields. A loop makes hundreds of these between two kernels,
// while the GPU waits, so they are plain CPython types: pybind11's own take five times as long.
#pragma once

#include <pybind11/pybind11.h>

#include "formula.h"

namespace latjit::python {

namespace py = pybind11;

/// Null for any other object.
Formula* formulaIn(py::handle value);
Field* fieldIn(py::handle value);
py::object objectOf(std::unique_ptr<Formula> formula);

/// Sets Python's error from the exception that is being handled, as pybind11 would. Returns null.
PyObject* raiseInPython() noexcept;

/// One of the two types, to which pybind11's functions can be added.
class FormulaType {
 public:
  /// `slots` are the type's own C functions.
  static FormulaType ofFormulas(py::module_& module, const char* doc,
                                std::vector<PyType_Slot> slots);
  static FormulaType ofFields(py::module_& module, const char* doc);

  template <class Function, class... Extra>
  FormulaType& def(const char* name, Function function, const Extra&... extra) {
    type.attr(name) = py::cpp_function(std::move(function), py::name(name), py::is_method(type),
                                       py::sibling(py::getattr(type, name, py::none())), extra...);
    return *this;
  }
  template <class Function>
  FormulaType& property(const char* name, Function function) {
    type.attr(name) = py::module_::import("builtins").attr("property")(py::cpp_function(function));
    return *this;
  }

  py::handle type;
};

/// A reference to the formula within an object, for an argument.
template <class T, T* (*kFind)(py::handle)>
struct ReferenceCaster {
  template <class U>
  using cast_op_type = T&;
  bool load(py::handle source, bool /*convert*/) { return (value = kFind(source)) != nullptr; }
  operator T&() { return *value; }

  T* value = nullptr;
};

/// A new object, for a result.
struct OwnerCaster {
  static py::handle cast(std::unique_ptr<Formula> formula, py::return_value_policy /*policy*/,
                         py::handle /*parent*/) {
    return objectOf(std::move(formula)).release();
  }
};

}  // namespace latjit::python

namespace pybind11::detail {

template <>
struct type_caster<latjit::python::Formula>
    : latjit::python::ReferenceCaster<latjit::python::Formula, latjit::python::formulaIn> {
  static constexpr auto name = const_name("Formula");
};
template <>
struct type_caster<latjit::python::Field>
    : latjit::python::ReferenceCaster<latjit::python::Field, latjit::python::fieldIn> {
  static constexpr auto name = const_name("Field");
};
template <>
struct type_caster<std::unique_ptr<latjit::python::Formula>> : latjit::python::OwnerCaster {
  static constexpr auto name = const_name("Formula");
};
template <>
struct type_caster<std::unique_ptr<latjit::python::Field>> : latjit::python::OwnerCaster {
  static constexpr auto name = const_name("Field");
};

}  // namespace pybind11::detail
