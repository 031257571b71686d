// A program with MPI of its own, whose even and odd ranks run latjit on different lattices.
#include <latjit/dsl.h>
#include <latjit/ranks.h>
#include <mpi.h>

#include <cstdio>

using namespace latjit;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half{};
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  Ranks::useCommunicator(MPI_Comm_c2f(half));
  setDefaultGeometry(Geometry({rank % 2 == 0 ? 4 : 6}));
  const LatticeReal x = Layout::latticeCoordinate(0);
  const double total = toDouble(sum(x * shift(x, FORWARD, 0)));
  if (Ranks::primary()) std::printf("%d:%g\n", Ranks::count(), total);
  MPI_Finalize();
}
