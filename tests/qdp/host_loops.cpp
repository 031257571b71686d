// Loops over sites on the host, each beside the statement that gives the same numbers.
#include "tests/qdp/io/support.h"

namespace {

using namespace QDP;

struct Product {
  LatticeFermion& result;
  const LatticeColorMatrix& link;
  const LatticeFermion& psi;
  const Subset& subset;
};

void multiplySites(int first, int end, int /*thread*/, Product* product) {
  for (int i = first; i < end; ++i) {
    const int site = product->subset.siteTable()[i];
    product->result.elem(site) = product->link.elem(site) * product->psi.elem(site);
  }
}

/// `onSite` and `onField` are one formula, for sites and for fields.
template <class Result, class OnSite, class OnField>
double siteLoopError(const OnSite& onSite, const OnField& onField) {
  Result result;
  for (int site = 0; site < Layout::sitesOnNode(); ++site) onSite(result.elem(site), site);
  return distance(result, onField());
}

}  // namespace

TEST_CASE("threads share a loop over a subset, between statements on the same fields") {
  useLattice({8, 4, 4, 8});
  const auto link = drawn<LatticeColorMatrix>();
  auto psi = drawn<LatticeFermion>();
  auto found = drawn<LatticeFermion>();
  LatticeFermion expected = found;
  for (const int parity : {0, 1, 1, 0}) {
    dispatch_to_threads(rb[parity].numSiteTable(), Product{found, link, psi, rb[parity]},
                        multiplySites);
    expected[rb[parity]] = link * psi;
    CHECK(distance(found, expected) < 1e-11);
    psi = shift(found, FORWARD, 0) / 3;
    found[rb[parity]] *= 2;
    expected[rb[parity]] *= 2;
  }
}

TEST_CASE("each number of a dispatch goes to one thread") {
  for (const int count : {0, 1, 7, 100'003}) {
    std::vector<int> owners(count);
    dispatch_to_threads(
        count, &owners, +[](int first, int end, int thread, std::vector<int>** marks) {
          for (int i = first; i < end; ++i) (**marks)[i] += 1 + thread;
        });
    CHECK(std::ranges::is_sorted(owners));
    CHECK(
        std::ranges::all_of(owners, [](int mark) { return mark >= 1 && mark <= qdpNumThreads(); }));
  }
}

TEST_CASE("the parts of a site follow the algebra of fields") {
  useLattice({4, 2, 2, 4});
  const auto u = drawn<LatticeColorMatrix>();
  const auto psi = drawn<LatticeFermion>();
  const auto z = drawn<LatticeComplex>();
  const auto x = drawn<LatticeRealF>();

  CHECK(siteLoopError<LatticeColorMatrix>(
            [&](auto& out, int i) {
              out.elem() = adj(u.elem(i).elem()) * u.elem(i).elem();
              out -= timesI(u.elem(i));
            },
            [&] { return adj(u) * u - timesI(u); }) < 1e-12);
  CHECK(siteLoopError<LatticeFermion>(
            [&](auto& out, int i) { out = Gamma(5) * psi.elem(i) * z.elem(i); },
            [&] { return Gamma(5) * psi * z; }) < 1e-12);
  const auto weightedNorm = [&](auto& out, int i) {
    RComplex<REAL> total(1, 2);
    zero_rep(total);
    for (int spin = 0; spin < Ns; ++spin) {
      for (int colour = 0; colour < Nc; ++colour) {
        const RComplex<REAL>& entry = psi.elem(i).elem(spin).elem(colour);
        total += conj(entry) * z.elem(i).elem().elem() * entry;
      }
    }
    out = total * x.elem(i).elem().elem() / RScalar<REAL>(4);
  };
  CHECK(siteLoopError<LatticeComplex>(weightedNorm, [&] { return localNorm2(psi) * z * x / 4; }) <
        1e-11);
  CHECK(
      siteLoopError<LatticeReal>([&](auto& out, int i) { out = sqrt(fabs(realTrace(u.elem(i)))); },
                                 [&] { return sqrt(fabs(realTrace(u))); }) < 1e-12);
}

TEST_CASE("a SubLattice keeps one subset of a field") {
  useLattice({4, 2, 2, 4});
  const auto a = drawn<LatticeColorVector>();
  const auto b = drawn<LatticeColorVector>();
  const SubLatticeColorVector part(rb[1], a);
  CHECK(distance(sum(part), sum(a, rb[1])) < 1e-12);
  CHECK(distance(innerProduct(part, b), innerProduct(a, b, rb[1])) < 1e-12);

  LatticeColorVector found = b, expected = b;
  found = part;
  expected[rb[1]] = a;
  CHECK(distance(found, expected) == 0);
}

TEST_CASE("the adjoint of a vector multiplies a vector") {
  useLattice({4, 2, 2, 4});
  const auto a = drawn<LatticeColorVector>();
  const auto b = drawn<LatticeColorVector>();
  CHECK(distance(adj(a) * b, localInnerProduct(a, b)) == 0);
  CHECK(distance(LatticeColorVector(adj(a)), conj(a)) == 0);
}

TEST_CASE("ranks add, broadcast and pass plain memory") {
  useLattice({4, 2, 2, 4});
  const int self = Layout::nodeNumber(), count = Layout::numNodes();
  double numbers[]{1, self + 1.0};
  QDPInternal::globalSumArray(numbers, 2);
  CHECK(numbers[0] == count);
  CHECK(2 * numbers[1] == count * (count + 1));
  ComplexF z = cmplx(RealF(1), RealF(2));
  QDPInternal::globalSum(z);
  CHECK(toFloat(imag(z)) == 2 * count);

  int word = 7 + self;
  QDPInternal::broadcast(word);
  CHECK(word == 7);
  CHECK_FAILS(QDPInternal::sendToWait(&word, self, sizeof word), "name another");
  if (count == 1) return;
  word = self;
  if (self == 1) QDPInternal::sendToWait(&word, 0, sizeof word);
  if (self == 0) QDPInternal::recvFromWait(&word, 1, sizeof word);
  CHECK(word == std::max(self, 1));
}

TEST_CASE("the allocator aligns, and byte_swap turns each word round") {
  void* const memory = Allocator::theQDPAllocator::Instance().allocate(6, Allocator::DEFAULT);
  CHECK(reinterpret_cast<std::uintptr_t>(memory) % 64 == 0);
  std::memcpy(memory, "abcdef", 6);
  QDPUtil::byte_swap(memory, 3, 2);
  CHECK(std::string(static_cast<char*>(memory), 6) == "cbafed");
  Allocator::theQDPAllocator::Instance().free(memory);
}

TEST_CASE("the statistics count each copy of a field, and none for a site that is at hand") {
  useLattice({4, 4, 4, 8});
  auto psi = drawn<LatticeFermion>();
  const latjit::Statistics before = latjit::statistics();
  const auto copies = [&] { return latjit::statistics().elemCopies - before.elemCopies; };
  for (int site = 0; site < Layout::sitesOnNode(); ++site) zero_rep(psi.elem(site));
  CHECK(copies() == 1);
  CHECK(toDouble(norm2(psi)) == 0);
  CHECK(copies() == 2);
  CHECK(std::as_const(psi).elem(0).elem(0).elem(0).real() == 0);
  CHECK(copies() == 2);
  CHECK(latjit::statistics().elemBytes - before.elemBytes ==
        2 * Layout::sitesOnNode() * sizeof psi.elem(0));
  CHECK(latjit::statistics().elemSeconds > before.elemSeconds);
}

TEST_CASE("a new field shows nothing of those whose host copies went before it") {
  useLattice({4, 4, 4, 8});
  for (int round = 0; round < 3; ++round) {
    multi1d<LatticeReal> fields(12);
    for (LatticeReal& field : fields) {
      REAL* const numbers = &field.elem(0).elem().elem().elem();
      CHECK(std::count(numbers, numbers + Layout::sitesOnNode(), 0) == Layout::sitesOnNode());
      std::fill_n(numbers, Layout::sitesOnNode(), round + 1);
      CHECK(toDouble(sum(field)) == (round + 1) * Layout::vol());
    }
  }
}
