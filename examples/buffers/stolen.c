/* Ranks 0 and 1 exchange, which takes one buffer. Rank 2's messages are for later, but they come
 * first. So with one buffer on each rank, they steal it, and the exchange hangs. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, theirs, news = 42;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    if (rank == 2) {
        MPI_Send(&news, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
        MPI_Send(&news, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
    } else {
        usleep(50);
        MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
        MPI_Recv(&theirs, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(&news, 1, MPI_INT, 2, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("rank %d got %d and %d\n", rank, theirs, news);
    }
    MPI_Finalize();
    return 0;
}
