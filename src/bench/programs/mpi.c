/* Times MPI's calls from ordinary C. The first argument says which; each checks its data. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static int rank, size;

static unsigned cycles(void) {
    unsigned now;
    __asm__ volatile("rdcycle %0" : "=r"(now) : : "memory");
    return now;
}

static void report(const char *name, int number, unsigned start, unsigned end) {
    printf("%s_%d_start %u\n%s_%d_end %u\n", name, number, start, name, number, end);
}

/* Rank 0 times `rounds` round trips of `count` elements, after one that is not timed. */
static void ping_pong(const char *name, int number, int rounds, int *data, int count, MPI_Datatype type,
                      MPI_Comm comm) {
    unsigned start = 0;
    for (int round = -1; round < rounds; round++) {
        if (round == 0) start = cycles();
        if (rank == 0) MPI_Send(data, count, type, 1, 0, comm);
        MPI_Recv(data, count, type, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
        if (rank == 1) MPI_Send(data, count, type, 0, 0, comm);
    }
    unsigned end = cycles();
    if (rank == 0) report(name, number, start, end);
    MPI_Barrier(WORLD);
}

static void sizes(int rounds, int most) {
    int *data = malloc(most);
    for (int bytes = 4; bytes <= most; bytes *= 4) {
        for (int k = 0; k < bytes / 4; k++) data[k] = rank == 0 ? bytes + k : 0;
        ping_pong("ping_pong", bytes, rounds, data, bytes / 4, MPI_INT, WORLD);
        for (int k = 0; k < bytes / 4; k++) assert(data[k] == bytes + k);
    }
    MPI_Comm own;
    MPI_Comm_split(WORLD, 0, rank, &own);
    data[0] = rank == 0;
    ping_pong("split", 4, rounds, data, 1, MPI_INT, own);
    assert(data[0] == 1);
}

/* The same 4 KiB as every other block of a buffer, by a stride and by a list of blocks. */
static void layouts(int rounds) {
    enum { WORDS = 1024 };
    static int data[2 * WORDS], places[WORDS];
    for (int block = 1; block <= 16; block *= 4) {
        MPI_Datatype types[2];
        for (int k = 0; k < WORDS / block; k++) places[k] = 2 * block * k;
        MPI_Type_vector(WORDS / block, block, 2 * block, MPI_INT, &types[0]);
        MPI_Type_create_indexed_block(WORDS / block, block, places, MPI_INT, &types[1]);
        for (int form = 0; form < 2; form++) {
            MPI_Type_commit(&types[form]);
            for (int k = 0; k < 2 * WORDS; k++) data[k] = rank == 0 ? k : -1;
            ping_pong(form ? "indexed" : "vector", 4 * block, rounds, data, 1, types[form], WORLD);
            for (int k = 0; k < 2 * WORDS; k++) assert(data[k] == (rank && k / block % 2 ? -1 : k));
        }
    }
}

/* Every rank times `rounds` calls in a row. */
static void collectives(int rounds) {
    MPI_Barrier(WORLD);
    unsigned start = cycles();
    for (int round = 0; round < rounds; round++) MPI_Barrier(WORLD);
    unsigned middle = cycles();
    int wrong = 0;
    for (int round = 0; round < rounds; round++) {
        int mine = rank + round, sum;
        MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, WORLD);
        wrong |= sum != size * (size - 1) / 2 + size * round;
    }
    unsigned end = cycles();
    assert(!wrong);
    report("barrier", size, start, middle);
    report("allreduce", size, middle, end);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    int rounds = atoi(argv[2]);
    if (strcmp(argv[1], "sizes") == 0) sizes(rounds, 64 << 10);
    if (strcmp(argv[1], "layouts") == 0) layouts(rounds);
    if (strcmp(argv[1], "collectives") == 0) collectives(rounds);
    MPI_Finalize();
}
