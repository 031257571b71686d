// Python's operators on formulas, and assignments to fields.
#include <fmt/format.h>
#include <latjit/detail/relations.h>
#include <latjit/detail/typed_operation.h>
#include <pybind11/eval.h>

#include "binding.h"

namespace latjit::python {
namespace {

using detail::Op, detail::Word;
using Binary = AnyExpr (*)(const AnyExpr&, const AnyExpr&);

/// The most references to an assigned value that prove it to have no name.
Py_ssize_t referencesToFleeting = 0;

/// It depends on the interpreter and on pybind11. One fewer than a value with one name has.
Py_ssize_t measureReferencesToFleeting(py::module_& module) {
  struct Probe {
    std::vector<Py_ssize_t> counts;
  };
  py::dict scope;
  scope["Probe"] =
      py::class_<Probe>(module, "_Probe")
          .def(py::init())
          .def("__setitem__", [](Probe& self, py::handle /*key*/,
                                 py::handle value) { self.counts.push_back(value.ref_count()); })
          .def("__iadd__", [](py::handle self, py::handle value) {
            self.cast<Probe&>().counts.push_back(value.ref_count());
            return py::reinterpret_borrow<py::object>(self);
          });
  py::exec(R"(
    def assign(probe):
        named = object()
        probe[0] = named
        probe += named
        return probe
    used = assign(Probe()))",
           scope);
  return std::ranges::min(py::object(scope["used"]).cast<Probe&>().counts) - 1;
}

bool isNumberZero(py::handle value) {
  return (PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr())) && !PyObject_IsTrue(value.ptr());
}

Word wordOf(const AnyExpr& x) { return typeOfNode(x.node()).word; }

AnyExpr asFloat(const AnyExpr& x, const AnyExpr& beside) {
  if (isFloat(wordOf(x))) return x;
  return inPrecisionOf({isFloat(wordOf(beside)) ? wordOf(beside) : Word::F64}, x);
}

/// With the sign of the divisor, as in Python.
AnyExpr modulo(const AnyExpr& a, const AnyExpr& b) {
  const bool integers = !isFloat(wordOf(a)) && !isFloat(wordOf(b));
  const AnyExpr rest = integers ? a % b : fmod(asFloat(a, b), asFloat(b, a));
  return where(rest != 0 && (rest < 0) != (b < 0), rest + b, rest);
}

AnyExpr floorQuotient(const AnyExpr& a, const AnyExpr& b) {
  const AnyExpr quotient = (a - modulo(a, b)) / b;
  return isFloat(wordOf(quotient)) ? floor(quotient + 0.5) : quotient;
}

AnyExpr quotient(const AnyExpr& a, const AnyExpr& b) {
  return isFloat(wordOf(a)) || isFloat(wordOf(b)) ? a / b : asFloat(a, b) / b;
}

AnyExpr power(const AnyExpr& a, const AnyExpr& b) { return pow(asFloat(a, b), asFloat(b, a)); }

template <Op kOp>
AnyExpr operation(const AnyExpr& a, const AnyExpr& b) {
  return detail::operate<kOp>(0, a, b);
}

/// Of a complex number or a matrix, by squaring.
AnyExpr wholePower(const AnyExpr& x, int exponent) {
  if (exponent == 0)
    return AnyExpr(converted(detail::numberIn(wordOf(x), 1), typeOfNode(x.node())));
  if (exponent == 1) return x;
  const AnyExpr half = wholePower(x, exponent / 2);
  return exponent % 2 == 0 ? half * half : half * half * x;
}

py::object combined(Binary function, Formula& self, py::handle other, bool reflected) {
  const AnyExpr first(self.operand());
  const bool adds =
      function == operation<Op::Add> || (function == operation<Op::Sub> && !reflected);
  if (adds && isNumberZero(other) && PyLong_Check(other.ptr()))  // with which Python's sum starts
    return objectOf(
        std::make_unique<Formula>(first.node(), std::initializer_list<const Formula*>{&self}));
  if (function == power && !reflected && PyLong_Check(other.ptr()) &&
      (self.type().complex || !self.type().scalar())) {
    constexpr int kHighestPower = 1024;
    if (other < py::int_(0) || other > py::int_(kHighestPower))
      throw py::value_error(
          fmt::format("a {} takes the powers 0 to {}", nameOf(self.type()), kHighestPower));
    return py::cast(withTypeErrors([&] { return wholePower(first, other.cast<int>()); }));
  }
  Formula* const formula = formulaIn(other);
  const AnyExpr second(formula != nullptr ? formula->operand() : nodeOfOperand(other, self.type()));
  if (second.node().get() == nullptr) return py::reinterpret_borrow<py::object>(Py_NotImplemented);
  const AnyExpr result =
      withTypeErrors([&] { return reflected ? function(second, first) : function(first, second); });
  return objectOf(std::make_unique<Formula>(result.node(),
                                            std::initializer_list<const Formula*>{&self, formula}));
}

/// `field[sites]`, which can be assigned and summed, but cannot stand in a formula.
struct Part {
  py::object field;
  Subset sites;
};

Field& requireField(py::handle value) {
  if (Field* const field = fieldIn(value)) return *field;
  throw py::type_error(fmt::format("a field is needed, not a {}", Py_TYPE(value.ptr())->tp_name));
}

Subset sitesOf(Field& field) { return Subset(heldSites(field.node())); }

/// target[sites] = value, or with a function, target[sites] = function(target, value).
void update(Field& target, const Subset& sites, py::handle value, Binary function) {
  Formula* const formula = formulaIn(value);
  const auto valueNow = [&]() -> Ref {
    if (formula != nullptr) return formula->node();
    if (function == nullptr && isNumberZero(value)) return detail::nodeAs<AnySite>(zero);
    Ref number = nodeOfOperand(value, target.type());
    if (number.get() != nullptr) return number;
    throw py::type_error(fmt::format("a {} cannot take a {}: give it a formula or a number",
                                     nameOf(target.type()), Py_TYPE(value.ptr())->tp_name));
  };
  const auto whole = [&](const Ref& node) {
    return withTypeErrors([&] {
      const Ref result =
          function != nullptr ? function(AnyExpr(target.node()), AnyExpr(node)).node() : node;
      if (!isFloat(target.type().word) && typeOfNode(result).word > target.type().word) {
        throw Error(fmt::format("a {} cannot hold a {}: convert it with astype",
                                nameOf(target.type()), nameOf(typeOfNode(result))));
      }
      return converted(result, target.type());
    });
  };
  const Ref given = valueNow();
  Ref result = whole(given);
  const bool isFleeting = value.ref_count() <= referencesToFleeting;
  Formula::beforeWriting(target.node(), isFleeting ? formula : nullptr);
  if (formula != nullptr && !isFleeting) result = whole(formula->nodeIfKept(given));
  assign(target.node(), result, sites.selection());
}

template <class Class>
void defineInPlace(Class& bound, const auto& run) {
  const std::array<std::pair<const char*, Binary>, 7> all{{{"__iadd__", operation<Op::Add>},
                                                           {"__isub__", operation<Op::Sub>},
                                                           {"__imul__", operation<Op::Mul>},
                                                           {"__itruediv__", quotient},
                                                           {"__iand__", operation<Op::And>},
                                                           {"__ior__", operation<Op::Or>},
                                                           {"__ixor__", operation<Op::Xor>}}};
  for (const auto& [name, function] : all) {
    bound.def(name, [run, function = function](py::handle self, py::handle value) {
      run(self, value, function);
      return py::reinterpret_borrow<py::object>(self);
    });
  }
}

template <Op kOp>
PyObject* inSlot(PyObject* left, PyObject* right) noexcept try {
  Formula* const first = formulaIn(left);
  Formula* const second = formulaIn(right);
  if (first == nullptr) return combined(operation<kOp>, *second, left, true).release().ptr();
  if (second == nullptr) return combined(operation<kOp>, *first, right, false).release().ptr();
  const Ref& a = first->operand();
  const Ref& b = second->operand();
  Ref result = withTypeErrors([&] { return detail::applyTyped(kOp, 0, 0, a, b); });
  return objectOf(std::make_unique<Formula>(std::move(result),
                                            std::initializer_list<const Formula*>{first, second}))
      .release()
      .ptr();
} catch (...) {
  return raiseInPython();
}

/// The commonest operators skip the search for a method.
std::vector<PyType_Slot> arithmeticSlots() {
  return {{Py_nb_add, reinterpret_cast<void*>(inSlot<Op::Add>)},
          {Py_nb_subtract, reinterpret_cast<void*>(inSlot<Op::Sub>)},
          {Py_nb_multiply, reinterpret_cast<void*>(inSlot<Op::Mul>)}};
}

void defineArithmetic(FormulaType& bound) {
  const auto define = [&](const std::string& name, Binary function, bool reflected) {
    bound.def(("__" + name + "__").c_str(), [=](Formula& self, py::handle other) {
      return combined(function, self, other, reflected);
    });
  };
  for (const auto& [name, function] :
       std::initializer_list<std::pair<std::string, Binary>>{{"truediv", quotient},
                                                             {"floordiv", floorQuotient},
                                                             {"mod", modulo},
                                                             {"pow", power},
                                                             {"and", operation<Op::And>},
                                                             {"or", operation<Op::Or>},
                                                             {"xor", operation<Op::Xor>},
                                                             {"lshift", operation<Op::Shl>},
                                                             {"rshift", operation<Op::Shr>}}) {
    define(name, function, false);
    define("r" + name, function, true);
  }
  define("lt", operation<Op::Less>, false);
  define("gt", operation<Op::Less>, true);
  define("le", operation<Op::LessEqual>, false);
  define("ge", operation<Op::LessEqual>, true);
  define("eq", operation<Op::Equal>, false);
  define("ne", operation<Op::NotEqual>, false);
}

std::string describeFormula(Formula& self) {
  const Ref& node = self.node();
  const bool isField = dynamic_cast<Field*>(&self) != nullptr;
  const std::string what = !isField        ? "Formula"
                           : isBatch(node) ? fmt::format("Batch of {}", membersOf(node).size())
                                           : "Field";
  const bool isHalf = isField && heldSites(node).partition == detail::Partition::Parity;
  return fmt::format("<{}: {}{}>", what, nameOf(self.type()),
                     !isField ? std::string()
                              : fmt::format(" on {}{}",
                                            !isHalf                      ? ""
                                            : heldSites(node).index == 0 ? "the even sites of "
                                                                         : "the odd sites of ",
                                            fmt::join(geometryOfOperands(node).extents(), "x")));
}

/// A method that the package's function of that name does.
void forward(FormulaType& bound, const char* method, const char* module, const char* function,
             const char* doc = "") {
  bound.def(
      method,
      [=](py::handle self, const py::args& more, const py::kwargs& named) {
        return py::module_::import(module).attr(function)(self, *more, **named);
      },
      doc);
}

void bindFields(py::module_& module) {
  referencesToFleeting = measureReferencesToFleeting(module);
  py::class_<Part> part(module, "Part", "`field[sites]`, to assign to or to sum.");
  part.def_readonly("field", &Part::field).def_readonly("sites", &Part::sites);
  defineInPlace(part, [](py::handle self, py::handle value, Binary function) {
    const auto& own = self.cast<const Part&>();
    update(requireField(own.field), own.sites, value, function);
  });

  FormulaType field =
      FormulaType::ofFields(module,
                            "Values in memory, or a batch of such fields. Write to it with "
                            "`x[...] = formula`, `x[even] = formula` or `x += formula`.");
  defineInPlace(field, [](py::handle self, py::handle value, Binary function) {
    auto& target = requireField(self);
    update(target, sitesOf(target), value, function);
  });
  field.property("sites", &sitesOf)
      .property("members", [](Field& self) { return AnyField(self.node()).members(); })
      .def("__getitem__",
           [](const py::object& self, const Subset& sites) {
             requireField(self);
             return Part{self, sites};
           })
      .def("__getitem__", [](const py::object& self, const py::ellipsis&) { return self; })
      .def("__getitem__",
           [](Field& self, int member) {
             const AnyField batch(self.node());
             if (batch.members() == 0)
               throw py::type_error("only a batch has members: see peek_site");
             if (member < -batch.members() || member >= batch.members())
               throw py::index_error(fmt::format("the batch has {} members", batch.members()));
             return std::make_unique<Field>(
                 batch[(member + batch.members()) % batch.members()].node());
           })
      .def("__setitem__",
           [](Field& self, const Subset& sites, py::handle value) {
             if (formulaIn(value) != nullptr || !py::isinstance<Part>(value))
               return update(self, sites, value, nullptr);
             const auto& part = value.cast<const Part&>();
             if (!areSame(part.sites, sites))
               throw py::type_error("one subset was assigned to another: assign the whole field");
             if (fieldIn(part.field) != &self)  // which it is after x[even] += y
               update(self, sites, part.field, nullptr);
           })
      .def("__setitem__", [](py::handle self, py::handle key, py::handle value) {
        const py::object place = self[key];
        auto& target = requireField(place);
        if (fieldIn(value) != nullptr && fieldIn(value)->node().get() == target.node().get())
          return;
        update(target, sitesOf(target), value, nullptr);
      });
}

}  // namespace

Ref nodeOfOperand(py::handle value, SiteType beside) {
  if (Formula* const formula = formulaIn(value)) return formula->operand();
  const Word real = isFloat(beside.word) ? beside.word : Word::F64;
  if (!PyFloat_Check(value.ptr()) && !PyLong_Check(value.ptr()) && !PyComplex_Check(value.ptr())) {
    // NumPy's scalars
    if (!py::hasattr(value, "item") || !py::getattr(value, "shape", py::none()).equal(py::tuple()))
      return {};
    const py::object plain = value.attr("item")();
    return py::type::of(plain).is(py::type::of(value)) ? Ref() : nodeOfOperand(plain, beside);
  }
  if (PyComplex_Check(value.ptr())) {
    const auto number = value.cast<std::complex<double>>();
    const std::complex<float> single(number);
    return detail::hostValue({real, true},
                             real == Word::F32 ? static_cast<const void*>(&single) : &number);
  }
  const double number = PyFloat_AsDouble(value.ptr());
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  if (PyFloat_Check(value.ptr()) || isFloat(beside.word)) return detail::numberIn(real, number);
  if (PyBool_Check(value.ptr()) && beside.word == Word::Bool)
    return detail::numberIn(Word::Bool, number);
  if (number < INT_MIN || number > INT_MAX)
    throw std::overflow_error(fmt::format("{} does not fit the 32 bits of an integer", number));
  return detail::numberIn(Word::I32, number);
}

void bindFormulas(py::module_& module) {
  FormulaType formula =
      FormulaType::ofFormulas(module,
                              "A value at each site, which is computed when it is assigned or "
                              "summed. It keeps that value when its fields change.",
                              arithmeticSlots());
  defineArithmetic(formula);
  formula.type.attr("__hash__") = py::none();
  formula.type.attr("__array_ufunc__") =
      py::none();  // so that NumPy's scalars leave products to us
  formula.property("type", [](const Formula& x) { return x.type(); })
      .property("lattice", [](Formula& x) { return geometryOfOperands(x.node()); })
      .def("__repr__", &describeFormula)
      .def("__bool__", [](const Formula&) -> bool {
        throw py::type_error("a formula has a truth at each site: use where, sum or &, | and ~");
      });
  forward(formula, "__neg__", "latjit.functions", "negative");
  forward(formula, "__abs__", "latjit.functions", "absolute");
  forward(formula, "__invert__", "latjit.functions", "invert");
  forward(formula, "astype", "latjit.functions", "astype", "The formula in another site type.");
  forward(formula, "numpy", "latjit.arrays", "to_numpy", "An array, by x, y, z, t, spin, colour.");
  forward(formula, "__array__", "latjit.arrays", "_as_array");
  forward(formula, "__dlpack__", "latjit.dlpack", "_dlpack");
  forward(formula, "__dlpack_device__", "latjit.dlpack", "_dlpack_device");
  forward(formula, "copy", "latjit.fields", "field", "A new field with the same values.");
  forward(formula, "__copy__", "latjit.fields", "field");
  formula.def("__deepcopy__",
              [](py::handle self, py::handle /*memo*/) { return self.attr("copy")(); });
  bindFields(module);
}

}  // namespace latjit::python
