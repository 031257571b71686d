// A `chroma` program whose measurements make named objects, or misuse them on request.
#include <latjit/chroma/measurement.h>
#include <latjit/chroma/run.h>

#include <cstdlib>

using namespace latjit;

namespace {

MeasurementAction readRescaleQuark(const MeasurementInput& input) {
  const auto misuse = input.xml().getOr<std::string>("Param/misuse", "");
  const auto old = input.propagator("NamedObject/old_id");
  const auto setNew = input.newPropagator("NamedObject/new_id", "NamedObject/old_id");
  const auto made = input.propagator("NamedObject/new_id");
  if (misuse == "early") old();
  return [=](XmlWriter& xml) {
    if (misuse == "forget") return;
    if (misuse != "unset") setNew(2 * old());
    xml.write("norm2", toDouble(norm2(made())));
  };
}

MeasurementAction readRescaleLinks(const MeasurementInput& input) {
  return [old = input.gauge(), setNew = input.newGauge("NamedObject/new_id")](XmlWriter&) {
    GaugeField u = old();
    for (LatticeColorMatrix& link : u) link *= 2;
    setNew(u);
  };
}

}  // namespace

int main(int argc, char** argv) try {
  registerMeasurement("RESCALE_QUARK", readRescaleQuark);
  const char* const name = std::getenv("NAME_FOR_LINKS");
  registerMeasurement(name != nullptr ? name : "RESCALE_LINKS", readRescaleLinks);
  return chromaMain(argc, argv);
} catch (const Error& error) {
  Ranks::fail(std::string("latjit: ") + error.what());
}
