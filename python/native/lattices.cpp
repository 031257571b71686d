// Lattices, their subsets, and the types of their sites.
#include <fmt/format.h>
#include <latjit/dsl/layout.h>

#include "binding.h"

namespace latjit::python {
namespace {

using detail::Level, detail::Partition, detail::Rank, detail::Word;
using Shape = std::vector<int>;

Level levelOf(const char* what, const Shape& shape, int largest) {
  if (shape.empty()) return {};
  if (shape.size() > 2 || shape.front() != shape.back() || shape[0] < 1 || shape[0] > largest) {
    throw py::value_error(
        fmt::format("the {} has the shape ({}): give (), (n,) or (n, n), with n "
                    "from 1 to {}",
                    what, fmt::join(shape, ", "), largest));
  }
  return {shape.size() == 1 ? Rank::Vector : Rank::Matrix, static_cast<std::uint8_t>(shape[0])};
}

py::tuple shapeOf(Level level) {
  return py::tuple(py::cast(Shape(static_cast<std::size_t>(level.rank), level.size)));
}

SiteType siteTypeNamed(const std::string& dtype, const Shape& spin, const Shape& colour) {
  constexpr int kMostColours = 24;
  const auto number = chosen<SiteType>("the dtype", dtype,
                                       {{"bool", {Word::Bool}},
                                        {"int32", {Word::I32}},
                                        {"float32", {Word::F32}},
                                        {"float64", {Word::F64}},
                                        {"complex64", {Word::F32, true}},
                                        {"complex128", {Word::F64, true}}});
  const SiteType type = number.withSpin(levelOf("spin", spin, Ns))
                            .withColour(levelOf("colour", colour, kMostColours));
  if (isFloat(type.word) || type.scalar()) return type;
  throw py::value_error("Booleans and integers have neither spin nor colour");
}

const char* dtypeOf(SiteType type) {
  if (!isFloat(type.word)) return type.word == Word::Bool ? "bool" : "int32";
  if (type.word == Word::F32) return type.complex ? "complex64" : "float32";
  return type.complex ? "complex128" : "float64";
}

void bindSiteTypes(py::module_& module) {
  py::class_<SiteType>(module, "SiteType",
                       "What a site holds: a number, with a shape in spin and one in colour.")
      .def(py::init(&siteTypeNamed), py::arg("dtype"), py::arg("spin") = Shape(),
           py::arg("colour") = Shape())
      .def_property_readonly("dtype", &dtypeOf, "NumPy's name for its numbers.")
      .def_property_readonly("spin", [](SiteType type) { return shapeOf(type.spin); })
      .def_property_readonly("colour", [](SiteType type) { return shapeOf(type.colour); })
      .def_property_readonly(
          "shape", [](SiteType type) { return shapeOf(type.spin) + shapeOf(type.colour); })
      .def_property_readonly(
          "single", [](SiteType type) { return type.withWord(Word::F32); },
          "The same in single precision.")
      .def_property_readonly("double", [](SiteType type) { return type.withWord(Word::F64); })
      .def(
          "__eq__", [](SiteType a, SiteType b) { return a == b; }, py::is_operator())
      .def("__hash__", [](SiteType type) { return type.bytes(); })
      .def("__repr__", [](SiteType type) { return nameOf(type); });
}

std::string describeSubset(const Subset& sites) {
  if (sites.selection().partition == Partition::Whole) return "all sites";
  if (sites.selection().partition != Partition::Parity) return "some sites";
  return sites.color() == 0 ? "even sites" : "odd sites";
}

std::vector<Subset> subsetsOf(const Set& set) {
  std::vector<Subset> subsets(set.numSubsets());
  for (int i = 0; i < set.numSubsets(); ++i) subsets[i] = set[i];
  return subsets;
}

void bindSubsets(py::module_& module) {
  py::class_<Subset>(module, "Subset", "Some sites: `even`, `odd`, `everywhere`, or see `subset`.")
      .def("__repr__", &describeSubset)
      .def("__hash__", &Subset::color)
      .def("__eq__", &areSame, py::is_operator());
  module.attr("everywhere") = all;
  module.attr("even") = even;
  module.attr("odd") = odd;
  module.def("partition", [](const AnyField& numbers, int count) {
    Set set;
    set.make(numbers.as<LatticeInteger>(), count);
    return subsetsOf(set);
  });
  module.def("slices", [](int direction, const Geometry& geometry) {
    return subsetsOf(slicesAlong(direction, geometry));
  });
}

Geometry latticeOn(const Shape& extents, const std::optional<std::string>& backend,
                   const Shape& grid) {
  const Backend where = !backend ? defaultBackend()
                                 : chosen<Backend>("the back end", *backend,
                                                   {{"cpu", Backend::Cpu},
                                                    {"cuda-nvrtc", Backend::CudaNvrtc},
                                                    {"cuda-llvm", Backend::CudaLlvm}});
  return {extents, where, {.grid = grid}};
}

template <const Shape& (Geometry::*kGet)() const>
py::tuple asTuple(const Geometry& geometry) {
  return py::tuple(py::cast((geometry.*kGet)()));
}

}  // namespace

bool areSame(const Subset& first, const Subset& second) {
  const auto &a = first.selection(), &b = second.selection();
  return a.partition == b.partition && a.index == b.index && a.colours.get() == b.colours.get();
}

void bindLattices(py::module_& module) {
  bindSiteTypes(module);
  py::class_<Geometry>(module, "Lattice",
                       "A periodic lattice of 1 to 5 dimensions. Fields of two lattices do not "
                       "mix, even if their extents are equal.")
      .def(py::init(&latticeOn), py::arg("extents"), py::kw_only(), py::arg("backend") = py::none(),
           py::arg("grid") = Shape())
      .def_property_readonly("extents", &asTuple<&Geometry::extents>)
      .def_property_readonly("grid", &asTuple<&Geometry::grid>, "The ranks along each direction.")
      .def_property_readonly("local_extents", &asTuple<&Geometry::localExtents>)
      .def_property_readonly("local_origin", &asTuple<&Geometry::localOrigin>)
      .def_property_readonly("volume", &Geometry::volume)
      .def_property_readonly("backend", [](const Geometry& self) { return nameOf(self.backend()); })
      .def("coarsened", &Geometry::coarsened, py::arg("block"),
           "A new lattice with one site for each block of these extents.")
      .def("extended", &Geometry::extended, py::arg("layers"),
           "The lattice with one more direction, which parity ignores.")
      .def("__eq__", &Geometry::operator==, py::is_operator())
      .def("__hash__", &Geometry::volume)
      .def("__repr__", [](const Geometry& self) {
        return fmt::format("<Lattice {} on {}>", fmt::join(self.extents(), "x"),
                           nameOf(self.backend()));
      });
  module.def("default_lattice", [] { return defaultGeometry(); });
  module.def("set_default_lattice", &setDefaultGeometry);
  bindSubsets(module);
}

}  // namespace latjit::python
