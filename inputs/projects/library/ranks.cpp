#include <mpi.h>

#include <cstdio>

int answer();

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int own = answer(), sum = 0, rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Reduce(&own, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) std::printf("sum %d\n", sum);
    MPI_Finalize();
}
