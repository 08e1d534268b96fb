/* More requests and messages at once than any hardware queue holds. */
#include "common.h"

enum { CROWD = 200, SLOT = 6, FLOOD = 120, LONGEST = 90 };

static MPI_Request requests[CROWD];
static MPI_Status statuses[CROWD];

static void sends_received_in_reverse(void) {
    int *out = filled(CROWD * SLOT * sizeof(int), 1), *in = filled(CROWD * SLOT * sizeof(int), 2);
    for (int tag = 0; tag < CROWD; tag++)
        immediate(tag % 3 ? STANDARD : SYNCHRONOUS)(out + SLOT * tag, tag % SLOT, MPI_INT, next,
                                                    tag, WORLD, &requests[tag]);
    for (int tag = CROWD - 1; tag >= 0; tag--) {
        MPI_Recv(in + SLOT * tag, SLOT, MPI_INT, previous, tag, WORLD, statuses);
        note(count_of(statuses, MPI_INT));
    }
    wait_for_all(CROWD, requests);
    consume(in);
    discard(out);
    report("sends received in reverse");
}

static void receives_matched_in_reverse(void) {
    int *out = filled(CROWD * SLOT * sizeof(int), 3), *in = filled(CROWD * SLOT * sizeof(int), 4);
    for (int tag = 0; tag < CROWD; tag++)
        MPI_Irecv(in + SLOT * tag, SLOT, MPI_INT, tag % 4 ? previous : MPI_ANY_SOURCE, tag, WORLD,
                  &requests[tag]);
    for (int tag = CROWD - 1; tag >= 0; tag--)
        MPI_Send(out + SLOT * tag, tag % SLOT, MPI_INT, next, tag, WORLD);
    MPI_Waitall(CROWD, requests, statuses);
    for (int tag = 0; tag < CROWD; tag++)
        note_status(&statuses[tag]);
    consume(in);
    discard(out);
    report("receives matched in reverse");
}

static void compute(int rounds) {
    for (volatile int round = 0; round < rounds; round++) {
    }
}

/* Odd ranks have all their messages outstanding, and even ones send them one by one. */
static void pour(int slow, int messages) {
    int *out = filled((messages + LONGEST) * sizeof(int), 5);
    for (int tag = 0; tag < messages; tag++) {
        int count = tag % 8 == 7 ? LONGEST : tag % 4;
        requests[tag] = MPI_REQUEST_NULL;
        if (rank % 2)
            MPI_Isend(out + tag, count, MPI_INT, slow, tag, WORLD, &requests[tag]);
        else
            MPI_Send(out + tag, count, MPI_INT, slow, tag, WORLD);
    }
    wait_for_all(messages, requests);
    discard(out);
}

static void drain(int messages) {
    int received[MOST_RANKS] = {0}, misplaced[MOST_RANKS] = {0}, in[LONGEST];
    uint32_t sums[MOST_RANKS] = {0};
    for (int turn = 0; turn < messages * (size - 1); turn++) {
        MPI_Status status = {.MPI_SOURCE = MPI_ANY_SOURCE};
        compute(turn % 50 ? 20 : 2000);
        if (turn % 5 == 0)
            MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
        MPI_Recv(in, LONGEST, MPI_INT, status.MPI_SOURCE, MPI_ANY_TAG, WORLD, &status);
        int sender = status.MPI_SOURCE, count = count_of(&status, MPI_INT);
        misplaced[sender] += status.MPI_TAG != received[sender]++;
        for (int i = 0; i < count; i++)
            sums[sender] = mix(sums[sender], in[i]);
    }
    for (int sender = 0; sender < size; sender++)
        SAY("from %d: %d messages, %d out of order, %08x", sender, received[sender],
            misplaced[sender], (unsigned)sums[sender]);
}

static void flood(int slow) {
    MPI_Barrier(WORLD);
    if (rank == slow)
        drain(FLOOD / size + 4);
    else
        pour(slow, FLOOD / size + 4);
}

int main(int argc, char **argv) {
    start(&argc, &argv);
    sends_received_in_reverse();
    MPI_Barrier(WORLD);
    receives_matched_in_reverse();
    flood(0);
    flood(size - 1);
    return MPI_Finalize();
}
