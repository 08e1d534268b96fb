/* One of each kind of call that the recorder has, on four ranks. */
#include <mpi.h>

int main(int argc, char **argv) {
    static char room[1024];
    int rank, out = 0, in[4], size;
    void *detached;
    MPI_Comm world = MPI_COMM_WORLD, pair, copy;
    MPI_Request requests[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(world, &rank);
    int next = (rank + 1) % 4, last = (rank + 3) % 4;

    MPI_Send(&out, 1, MPI_INT, next, 1, world);
    MPI_Probe(last, MPI_ANY_TAG, world, MPI_STATUS_IGNORE);
    MPI_Recv(in, 4, MPI_INT, last, MPI_ANY_TAG, world, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&out, 1, MPI_INT, last, 2, in, 1, MPI_INT, next, 2, world, MPI_STATUS_IGNORE);
    MPI_Send(&out, 1, MPI_INT, MPI_PROC_NULL, 0, world);

    MPI_Comm_split(world, rank / 2, rank, &pair);
    MPI_Comm_dup(world, &copy);
    MPI_Irecv(in, 1, MPI_INT, 1 - rank % 2, 3, pair, &requests[0]);
    MPI_Issend(&out, 1, MPI_INT, 1 - rank % 2, 3, pair, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    if (rank < 2) MPI_Barrier(pair);
    MPI_Allreduce(MPI_IN_PLACE, in, 1, MPI_INT, MPI_MAX, pair);
    MPI_Bcast(in, 1, MPI_INT, 2, copy);

    MPI_Buffer_attach(room, sizeof room);
    MPI_Bsend(&out, 1, MPI_INT, next, 4, copy);
    MPI_Recv_init(in, 1, MPI_INT, last, 4, copy, &requests[0]);
    MPI_Start(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Buffer_detach(&detached, &size);
    MPI_Finalize();
    return 0;
}
