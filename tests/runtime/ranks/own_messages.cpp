// A program with MPI of its own, in which one rank reads a site while the other waits for it.
#include <latjit/dsl.h>
#include <latjit/ranks.h>
#include <mpi.h>

#include <cstdio>

using namespace latjit;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  setDefaultGeometry(Geometry({8}));
  const LatticeReal x = Layout::latticeCoordinate(0);
  const LatticeReal behind = shift(x, BACKWARD, 0);
  const LatticeReal twice = behind + behind;
  double number = 0;
  if (Ranks::self() == 1) {
    number = *reinterpret_cast<const double*>(&twice.elem(0));
    MPI_Send(&number, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv(&number, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  const double total = toDouble(sum(twice));
  if (Ranks::primary()) std::printf("%g %g\n", number, total);
  MPI_Finalize();
}
