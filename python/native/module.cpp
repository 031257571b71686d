// The compiled half of the Python package. Only the package itself calls its functions.
#include <latjit/detail/interruption.h>
#include <latjit/options.h>
#include <latjit/ranks.h>

#include "binding.h"

namespace latjit::python {
namespace {

void raisePendingSignals() {
  const py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

py::dict countsSoFar() {
  const Statistics& counts = statistics();
  using py::arg;
  return py::dict(arg("kernels_compiled") = counts.kernelsCompiled,
                  arg("cache_hits") = counts.cacheHits, arg("launches") = counts.launches,
                  arg("flops") = counts.flops, arg("bytes") = counts.bytes,
                  arg("replays") = counts.bundledReplays, arg("working_set") = counts.workingSet);
}

void bindRuntime(py::module_& module) {
  module.def("synchronize", &synchronize, Work());
  module.def("statistics", &countsSoFar);
  module.def("rank", &Ranks::self);
  module.def("rank_count", &Ranks::count);
  module.def("fail", &Ranks::fail, Work());
  module.def("set_pool_bytes", [](std::size_t bytes) {
    Options settings = options();
    settings.poolBytes = bytes;
    setOptions(settings);
  });
  detail::setInterruptionCheck(raisePendingSignals);
  py::module_::import("atexit").attr("register")(
      py::cpp_function([] { detail::setInterruptionCheck(nullptr); }));
}

}  // namespace
}  // namespace latjit::python

PYBIND11_MODULE(_native, module) {
  using namespace latjit::python;
  module.attr("version") = LATJIT_VERSION;
  py::register_exception<latjit::Error>(module, "Error", PyExc_RuntimeError).attr("__module__") =
      "latjit";
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const py::cast_error&) {
      PyErr_SetString(PyExc_TypeError,
                      "a value has the wrong type: does each function that you gave to latjit "
                      "return the formula, links or Stencil that its help asks for?");
    }
  });
  for (const auto bind :
       {bindRuntime, bindLattices, bindFormulas, bindLanguage, bindArrayExchange, bindFiles,
        bindGauge, bindSolvers, bindQuarks, bindContractions, bindDynamics, bindJobs})
    bind(module);
}
