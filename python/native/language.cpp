// The functions of the language that are no operators: operations by name, sums, noise, and the way
// between fields and host memory.
#include <fmt/format.h>
#include <latjit/detail/typed_operation.h>
#include <latjit/dsl.h>
#include <latjit/dsl/explain.h>
#include <latjit/dsl/related.h>

#include <sstream>

#include "binding.h"

namespace latjit::python {
namespace {

using detail::Op, detail::Word;
using Operands = std::initializer_list<const Formula*>;

std::unique_ptr<Formula> formulaOn(Ref node, Operands operands) {
  return std::make_unique<Formula>(std::move(node), operands);
}

/// The typing rules leave these to C++, which has no such types.
void requireNumbers(Op op, const Ref& result, const Ref& operand) {
  const SiteType type = typeOfNode(result);
  const bool isLogic = op == Op::Shift || op >= Op::Less;
  if (isLogic || (typeOfNode(operand).word != Word::Bool && (isFloat(type.word) || !type.complex)))
    return;
  throw Error(fmt::format("that operation has no meaning for a {}: convert it with astype",
                          nameOf(typeOfNode(operand))));
}

template <class... Others>
std::unique_ptr<Formula> applyNumbered(int number, int variant, int imm, Formula& first,
                                       Others&... others) {
  const auto op = static_cast<Op>(number);
  first.operand();  // whose errors are not those of types
  (others.operand(), ...);
  Ref result = withTypeErrors([&] {
    Ref node = detail::applyTyped(op, variant, imm, first.node(), others.node()...);
    if (op != Op::Where) requireNumbers(op, node, first.node());
    return node;
  });
  return formulaOn(std::move(result), {&first, &others...});
}

/// apply(op, variant, code, *operands), which is called too often to go through pybind11.
PyObject* applyFromPython(PyObject* /*module*/, PyObject* const* given, Py_ssize_t count) noexcept
    try {
  const auto number = [&](int i) { return py::handle(given[i]).cast<int>(); };
  const auto operand = [&](int i) -> Formula& {
    if (Formula* const formula = formulaIn(given[i])) return *formula;
    throw py::type_error(
        fmt::format("a field or formula is needed, not a {}", Py_TYPE(given[i])->tp_name));
  };
  const auto applied = [&](auto&... operands) {
    return objectOf(applyNumbered(number(0), number(1), number(2), operands...)).release().ptr();
  };
  if (count == 4) return applied(operand(3));
  if (count == 5) return applied(operand(3), operand(4));
  if (count == 6) return applied(operand(3), operand(4), operand(5));
  throw py::type_error("an operation takes one to three operands");
} catch (...) {
  return raiseInPython();
}

/// A Python object's memory, in one piece.
class Bytes {
 public:
  Bytes(py::handle owner, bool writable) {
    if (PyObject_GetBuffer(owner.ptr(), &view_,
                           PyBUF_C_CONTIGUOUS | (writable ? PyBUF_WRITABLE : 0)) != 0)
      throw py::error_already_set();
  }
  Bytes(const Bytes&) = delete;
  ~Bytes() { PyBuffer_Release(&view_); }

  void* data() const { return view_.buf; }
  std::size_t wordsOf(Word word) const { return view_.len / storedBytes(word); }
  void* asSite(SiteType type) const {
    if (view_.len == hostBytes(type)) return view_.buf;
    throw py::value_error(fmt::format("{} bytes are no {}", view_.len, nameOf(type)));
  }

 private:
  Py_buffer view_{};
};

const Ref& single(Field& field) {
  if (!isBatch(field.node())) return field.node();
  throw py::type_error("a batch was given in place of one field: take its members");
}

Word hostWordOf(const Field& field) { return std::max(field.type().word, Word::I32); }

void bindHostMemory(py::module_& module) {
  module.def("import_sites", [](Field& field, py::handle array) {
    const Bytes bytes(array, false);
    Formula::beforeWriting(single(field), nullptr);
    importSites(single(field), bytes.data(), hostWordOf(field), bytes.wordsOf(hostWordOf(field)));
  });
  module.def("export_sites", [](Field& field, py::handle array) {
    const Bytes bytes(array, true);
    const Ref node = single(field);
    const Word word = hostWordOf(field);
    const py::gil_scoped_release others;
    exportSites(node, bytes.data(), word, bytes.wordsOf(word));
  });
  module.def("read_site", [](Field& field, const std::vector<int>& site, py::handle array) {
    readSite(single(field), site, Bytes(array, true).asSite(field.type()));
  });
  module.def("write_site", [](Field& field, const std::vector<int>& site, py::handle array) {
    Formula::beforeWriting(single(field), nullptr);
    writeSite(single(field), site, Bytes(array, false).asSite(field.type()));
  });
  module.def("constant", [](SiteType type, py::handle array, int members) {
    const Bytes bytes(array, false);
    if (members == 0) return formulaOn(hostValue(type, bytes.asSite(type)), {});
    if (type.word == Word::Bool || members < 0 ||
        bytes.wordsOf(type.word) != static_cast<std::size_t>(members) * type.words())
      throw py::value_error("the values do not fit the members");
    return formulaOn(hostValues(type, bytes.data(), members), {});
  });
}

Op distributionOf(bool gaussian, SiteType type) {
  if (isFloat(type.word)) return gaussian ? Op::Gaussian : Op::Uniform;
  throw py::type_error("random numbers fill real or complex types, not a " + nameOf(type));
}

void bindRandomNumbers(py::module_& module) {
  module.def("seed", [](std::uint64_t number, bool philox) {
    RNG::setrn(philox ? Seed::philox(number) : Seed(number));
  });
  module.def("draw", [](bool gaussian, Field& field) {
    Formula::beforeWriting(single(field), nullptr);
    drawField(distributionOf(gaussian, field.type()), field.type(), single(field), {});
  });
  module.def("noise", [](bool gaussian, SiteType type, std::uint64_t seed, std::uint64_t stream,
                         const Geometry& geometry) {
    return formulaOn(detail::noise(distributionOf(gaussian, type), type, {seed, stream}, geometry),
                     {});
  });
}

/// The words, and whether there is a result for each member.
std::pair<std::vector<double>, bool> reduced(int kind, Formula& x, const Subset& sites) {
  const Ref node = x.node();
  Formula::noteStatement();
  const py::gil_scoped_release others;
  const Ref sum =
      reduce(static_cast<detail::Reduction>(kind), node, sites.selection(), isBatch(node));
  return {resultOf(sum), isBatch(node)};
}

}  // namespace

void bindLanguage(py::module_& module) {
  py::dict operations;
#define LATJIT_NUMBER_OF(name) operations[#name] = static_cast<int>(Op::name);
  LATJIT_OPS(LATJIT_NUMBER_OF)
#undef LATJIT_NUMBER_OF
  module.attr("operations") = operations;
  static std::array<PyMethodDef, 2> plain{
      {{"apply", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(applyFromPython)),
        METH_FASTCALL, nullptr},
       {}}};
  if (PyModule_AddFunctions(module.ptr(), plain.data()) != 0) throw py::error_already_set();
  module.def("shift_code", &detail::checkedShiftCode);
  module.def("gamma_code", &detail::gammaCode);
  module.def("index_code", [](bool spin, SiteType type, int row, int column) {
    return checkedIndexCode(spin ? "spin" : "colour", spin ? type.spin : type.colour, row, column);
  });
  module.def("number", [](py::handle value, SiteType beside) {
    const Ref node = nodeOfOperand(value, beside);
    if (node.get() != nullptr) return formulaOn(node, {});
    throw py::type_error(
        fmt::format("a {} is neither a formula nor a number", Py_TYPE(value.ptr())->tp_name));
  });
  module.def("zero", [](SiteType type) { return formulaOn(apply(Op::Zero, type, 0), {}); });
  module.def("converted", [](Formula& x, SiteType type) {
    const Ref node = x.operand();
    return formulaOn(withTypeErrors([&] { return converted(node, type); }), {&x});
  });
  module.def("coordinate", [](const Geometry& geometry, int direction) {
    return formulaOn(latticeCoordinate(geometry, direction).node(), {});
  });
  module.def("lift", [](Formula& x, const Geometry& fine) {
    return formulaOn(lift(AnyExpr(x.operand()), fine).node(), {&x});
  });
  module.def("fold", [](Formula& x, const Geometry& coarse, const Subset& sites) {
    return formulaOn(fold(AnyExpr(x.operand()), coarse, sites).node(), {&x});
  });
  module.def("zeros",
             [](SiteType type, const Geometry& geometry, const Subset& sites, int members) {
               return std::make_unique<Field>(AnyField(members, type, geometry, sites).node());
             });
  module.def("stored", [](Formula& x, const std::optional<Subset>& sites) {
    return std::make_unique<Field>(storedCopy(x.node(), sites));
  });
  module.def("store_as", [](Field& field, const std::string& packing, bool sixteenBits) {
    const Codec codec{chosen<Packing>("the packing", packing,
                                      {{"full", Packing::Full},
                                       {"unitary", Packing::Unitary},
                                       {"two_rows", Packing::TwoRows},
                                       {"eight_reals", Packing::EightReals},
                                       {"hermitian", Packing::Hermitian}}),
                      sixteenBits};
    Ref copy = copyField(field.node());
    setCodec(copy, codec);
    return std::make_unique<Field>(copy);
  });
  module.def("reduce", &reduced);
  module.def("explain", [](const AnyExpr& x) {
    std::ostringstream text;
    explain(x, text);
    return text.str();
  });
  bindHostMemory(module);
  bindRandomNumbers(module);
}

}  // namespace latjit::python
