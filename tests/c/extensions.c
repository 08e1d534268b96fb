/* Ly, Saldaña and Chow's fire and forget and MPI_Coalesce. */
#include "common.h"

enum { MESSAGES = 40, WORDS = 5 };

static int sent[MESSAGES][WORDS], got[MESSAGES][WORDS];

static void fill(int seed) {
    for (int k = 0; k < MESSAGES * WORDS; k++)
        sent[k / WORDS][k % WORDS] = mix(seed + k, rank + 1), got[k / WORDS][k % WORDS] = -1;
}

/* Messages do not overtake, so one more each way shows that those before it have landed. */
static void settle(const char *label) {
    MPI_Sendrecv(NULL, 0, MPI_INT, next, 0, NULL, 0, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    for (int k = 0; k < MESSAGES * WORDS; k++)
        note(got[k / WORDS][k % WORDS]);
    report(label);
}

static void forgotten(void) {
    fill(1);
    for (int k = 0; k < MESSAGES; k++) {
        MPI_Irecv(got[k], WORDS, MPI_INT, previous, 0, WORLD, MPI_REQUEST_NULL);
        MPI_Isend(sent[k], k % (WORDS + 1), MPI_INT, next, 0, WORLD, MPI_REQUEST_NULL);
    }
    settle("forgotten");
}

static void freed(void) {
    fill(2);
    for (int k = 0; k < MESSAGES; k++) {
        MPI_Request requests[2];
        MPI_Irecv(got[k], WORDS, MPI_INT, previous, 0, WORLD, &requests[0]);
        MPI_Issend(sent[k], WORDS, MPI_INT, next, 0, WORLD, &requests[1]);
        MPI_Request_free(&requests[0]);
        MPI_Request_free(&requests[1]);
    }
    settle("freed");
}

/* All the receives and then all the sends, of which every seventh is synchronous. */
static void coalesced(int keeps_requests) {
    enum { CALLS = 2 * MESSAGES };
    static MPI_Function functions[CALLS];
    static void *buffers[CALLS];
    static int sizes[CALLS], ranks[CALLS], tags[CALLS];
    static MPI_Datatype types[CALLS];
    static MPI_Comm comms[CALLS];
    static MPI_Request requests[CALLS];
    fill(3 + keeps_requests);
    for (int k = 0; k < CALLS; k++) {
        int sends = k >= MESSAGES;
        functions[k] = !sends ? (MPI_Function)MPI_Irecv
                       : k % 7 ? (MPI_Function)MPI_Isend
                               : (MPI_Function)MPI_Issend;
        buffers[k] = sends ? sent[k - MESSAGES] : got[k];
        sizes[k] = sends ? k % (WORDS + 1) : WORDS;
        types[k] = MPI_INT, ranks[k] = sends ? next : previous, comms[k] = WORLD;
    }
    if (keeps_requests) {
        MPI_Coalesce(functions, CALLS, buffers, sizes, types, ranks, tags, comms, requests);
        wait_for_all(CALLS, requests);
    } else {
        MPI_Coalesce(functions, CALLS, buffers, sizes, types, ranks, tags, comms, MPI_REQUEST_NULL);
    }
    settle("coalesced");
}

int main(int argc, char **argv) {
    start(&argc, &argv);
    forgotten();
    freed();
    coalesced(0);
    coalesced(1);
    return MPI_Finalize();
}
