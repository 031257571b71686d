// The reference determinants, spectra and single traces of ../shared/hisq, from the matrices of the
// library's operators. Without LATJIT_FULL_TESTS only the first dense case runs.
#include <doctest/doctest.h>
#include <latjit/thermo/measure.h>

#include <Eigen/Dense>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numbers>

namespace latjit {
namespace {

using Number = std::complex<double>;
using Matrix = Eigen::MatrixXcd;
using Json = nlohmann::json;

const std::string kShared = LATJIT_SHARED_DIR;
const bool kNoReference = !std::ifstream(kShared + "/hisq/expected.json");

Json reference(const char* group) {
  return Json::parse(std::ifstream(kShared + "/hisq/expected.json"))[group];
}

/// Each name holds its lattice, as in 4x6x8x6.
GaugeField linksOf(const Json& expected) {
  const std::string name = expected["field"];
  std::array<int, 4> lattice{};
  for (int mu = 0; mu < Nd; ++mu) lattice[mu] = name[name.find('x') - 1 + 2 * mu] - '0';
  return loadThermoField(name.starts_with("unit") ? "unit" : kShared + "/gauge/" + name, lattice);
}

ThermoParams paramsOf(const Json& expected) {
  const double mass = expected["mass"];
  return {expected["action"] == "hisq",
          {mass, mass},
          expected.value("naik_epsilon", 0.0),
          6,
          Sources::Basis,
          0,
          1e-12};
}

StaggeredHopping<> hoppingOf(const Json& expected) {
  const ThermoParams params = paramsOf(expected);
  return staggeredHopping(
      linksOf(expected),
      {params.hisq ? StaggeredAction::Hisq : StaggeredAction::Naive, params.naikEpsilon});
}

void checkValue(Number found, const Json& expected) {
  const Number value =
      expected.is_array() ? Number(expected[0], expected[1]) : Number(expected.get<double>());
  CAPTURE(expected.dump());
  CHECK(std::abs(found - value) < 1e-9 * std::max(1.0, std::abs(value)));
}

/// The first `columns` columns of an operator's matrix.
template <class Apply>
Matrix matrixOf(const Geometry& geometry, Eigen::Index columns, const Apply& apply) {
  const Eigen::Index size = Nc * geometry.volume();
  Matrix matrix = Matrix::Identity(size, columns);
  for (Eigen::Index j = 0; j < columns; ++j) {
    const std::span words(reinterpret_cast<double*>(matrix.col(j).data()), 2 * size);
    LatticeColorVector unit(geometry);
    importField(unit, words);
    exportField(LatticeColorVector(apply(unit)), words);
  }
  return matrix;
}

Number logDeterminant(const Eigen::PartialPivLU<Matrix>& lu) {
  const Number sum = lu.matrixLU().diagonal().array().log().sum();
  const double sign = static_cast<double>(lu.permutationP().determinant());
  return {sum.real(), std::arg(sign * std::exp(Number(0, sum.imag())))};
}

TEST_CASE("dense matrices have the reference values" * doctest::skip(kNoReference)) {
  for (const Json& expected : reference("dense")) {
    const StaggeredHopping<> d = hoppingOf(expected);
    const double mass = expected["mass"];
    const auto dense = [&](const auto& apply) {
      return matrixOf(d.geometry(), Nc * d.geometry().volume(), apply);
    };
    const auto at = [&](Number mu) {
      return dense([&](const LatticeColorVector& x) { return mass * x + d(x, mu); });
    };
    const Matrix m = at(0);
    const Eigen::PartialPivLU<Matrix> lu(m);
    checkValue(logDeterminant(lu), expected["ln_det"]);
    const Json &real = expected["ln_det_real_mu"], &imaginary = expected["ln_det_imaginary_mu"];
    checkValue(logDeterminant(at(real["mu"].get<double>()).lu()), real["value"]);
    checkValue(logDeterminant(at(Number(0, imaginary["theta"])).lu()), imaginary["value"]);

    const Matrix hermitian = Number(0, 1) * (m - m.adjoint()) / 2;
    const Eigen::ArrayXd squares =
        Eigen::SelfAdjointEigenSolver<Matrix>(hermitian, Eigen::EigenvaluesOnly)
            .eigenvalues()
            .array()
            .square() +
        mass * mass;
    checkValue(squares.minCoeff(), expected["eigenvalue_min"]);
    checkValue(squares.maxCoeff(), expected["eigenvalue_max"]);
    checkValue(mass * squares.inverse().sum(), expected["trace_inverse"]);

    std::map<std::string, Matrix> products;  // of M^-1 M_k, by their k
    for (int k = 1; k <= 4; ++k) {
      products[std::to_string(k)] =
          lu.solve(dense([&](const LatticeColorVector& x) { return d.derivative(k, x); }));
    }
    products["11"] = products["1"] * products["1"];
    for (const auto& [name, value] : expected["traces"].items()) {
      const std::size_t half = name.size() / 2;
      const Matrix& right = products.at(name.substr(half));
      checkValue(half == 0
                     ? right.trace()
                     : products.at(name.substr(0, half)).cwiseProduct(right.transpose()).sum(),
                 value);
    }
    if (std::getenv("LATJIT_FULL_TESTS") == nullptr) break;
  }
}

/// The eigenvalues of a free M^dagger M, as the Fourier transform of its first column.
Eigen::ArrayXd freeSpectrum(const StaggeredHopping<>& d, double mass) {
  const Matrix column = matrixOf(d.geometry(), 1, [&](const LatticeColorVector& x) {
    return mass * mass * x - d(LatticeColorVector(d(x)));
  });
  const std::vector<int> n = d.geometry().extents();
  Eigen::ArrayXd spectrum = Eigen::ArrayXd::Zero(d.geometry().volume());
  for (int x = 0; x < spectrum.size(); ++x) {
    for (int p = 0; column(Nc * x) != 0.0 && p < spectrum.size(); ++p) {
      double turns = 0;
      for (int nu = 0, xs = x, ps = p; nu < Nd; xs /= n[nu], ps /= n[nu++])
        turns += (ps % n[nu] + (nu == 3 ? 0.5 : 0)) * (xs % n[nu]) / n[nu];
      spectrum[p] += column(Nc * x).real() * std::cos(2 * std::numbers::pi * turns);
    }
  }
  return spectrum;
}

TEST_CASE("free quarks have the reference values" * doctest::skip(kNoReference)) {
  for (const Json& expected : reference("free")) {
    const Eigen::ArrayXd spectrum = freeSpectrum(hoppingOf(expected), expected["mass"]);
    checkValue(1.5 * spectrum.log().sum(), expected["ln_det"]);
    checkValue(spectrum.minCoeff(), expected["eigenvalue_min"]);
    checkValue(spectrum.maxCoeff(), expected["eigenvalue_max"]);

    // On unit links all sources of a basis give the same.
    const GaugeField u = linksOf(expected);
    const std::vector<double> traces = traceEstimator(
        u, paramsOf(expected))(thermoSources(u[0].geometry(), Sources::Basis, 0, 0, 1))[0][0];
    checkValue(traces[0], expected["trace_inverse"]);
    for (int n = 1; n <= 6; ++n)
      checkValue(Number(n % 2 == 0, n % 2) * traces[n], expected["dmu"][n - 1]);
  }
}

}  // namespace
}  // namespace latjit
