// Tutorial 4: a `chroma` program with one more inline measurement. own_chroma.ini.xml is its input.
#include <latjit/chroma/measurement.h>
#include <latjit/chroma/run.h>

using namespace latjit;

/// The mean of Re tr W / 3 over rectangles of r steps along mu and t steps along the time.
double wilsonLoop(const GaugeField& u, int mu, int r, int t) {
  const auto walk = [&](LatticeColorMatrix path, int direction, int steps) {
    for (int i = 0; i < steps; ++i) path = u[direction] * shift(path, FORWARD, direction);
    return path;
  };
  const LatticeColorMatrix spaceFirst = walk(walk(1, 3, t), mu, r);
  const LatticeColorMatrix timeFirst = walk(walk(1, mu, r), 3, t);
  return toDouble(innerProductReal(timeFirst, spaceFirst)) / (Nc * Layout::vol());
}

MeasurementAction readRectangle(const MeasurementInput& input) {
  const int r = input.xml().child("Param/r").positive<int>();
  const int t = input.xml().child("Param/t").positive<int>();
  const auto links = input.gauge();
  return [=](XmlWriter& xml) {
    double mean = 0;
    for (int mu = 0; mu < 3; ++mu) mean += wilsonLoop(links(), mu, r, t) / 3;
    xml.write("loop", mean);
  };
}

int main(int argc, char** argv) {
  registerMeasurement("RECTANGLE", readRectangle);
  return chromaMain(argc, argv);  // which calls initialize
}
