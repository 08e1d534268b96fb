/* Sends, receives and probes, round a ring. */
#include "common.h"

static void one_mode(enum mode mode, int bytes, int blocks) {
    char *out = filled(bytes + 1, mode), *in = filled(bytes + 8, 9);
    MPI_Request receive, send = MPI_REQUEST_NULL;
    MPI_Status status;
    MPI_Irecv(in + mode, bytes + 4, MPI_BYTE, previous, bytes, WORLD, &receive);
    attach(1, bytes);
    MPI_Barrier(WORLD);
    if (blocks)
        blocking(mode)(out, bytes, MPI_BYTE, next, bytes, WORLD);
    else
        immediate(mode)(out + 1, bytes, MPI_BYTE, next, bytes, WORLD, &send);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    MPI_Wait(&receive, &status);
    detach();
    note_status(&status);
    consume(in);
    discard(out);
}

static void modes(void) {
    static const char *names[] = {"standard", "synchronous", "buffered", "ready"};
    static const int lengths[] = {0, 1, 37, 1500};
    for (int mode = 0; mode < MODES; mode++) {
        for (int i = 0; i < 2 * LENGTH(lengths); i++)
            one_mode(mode, lengths[i / 2], i % 2);
        report(names[mode]);
    }
}

static void completion_by_mode(void) {
    int value, done, got[4];
    MPI_Request request;
    attach(3, sizeof value);
    for (value = 0; value < 3; value++)
        MPI_Bsend(&value, 1, MPI_INT, next, value, WORLD);
    MPI_Issend(&value, 1, MPI_INT, next, 3, WORLD, &request);
    MPI_Barrier(WORLD);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    for (int tag = 3; tag >= 0; tag--)
        MPI_Recv(&got[tag], 1, MPI_INT, previous, tag, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    detach();
    SAY("unmatched Issend done %d, then %d %d %d %d", done, got[0], got[1], got[2], got[3]);
}

static void exchanges(int bytes) {
    char *out = filled(bytes, 1), *in = filled(bytes + 5, 2);
    MPI_Status status;
    MPI_Sendrecv(out, bytes, MPI_CHAR, next, rank, in, bytes + 5, MPI_CHAR, MPI_ANY_SOURCE,
                 previous, WORLD, &status);
    say_status("Sendrecv", &status);
    SAY("shorts %d ints %d", count_of(&status, MPI_SHORT), count_of(&status, MPI_INT));
    MPI_Barrier(WORLD);
    MPI_Sendrecv_replace(out, bytes, MPI_CHAR, previous, 4, next, MPI_ANY_TAG, WORLD, &status);
    note_status(&status);
    consume(in);
    consume(out);
    report("exchanged");
    MPI_Barrier(WORLD);
}

static void probes(void) {
    char *out = filled(900, 3), *in = filled(1000, 4);
    MPI_Request sends[4], receive;
    MPI_Message first, second;
    MPI_Status status;
    int early[2], found;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &early[0], &status);
    MPI_Improbe(previous, 0, WORLD, &early[1], &first, &status);
    MPI_Barrier(WORLD);
    for (int i = 0; i < 4; i++)
        MPI_Isend(out + i, i == 1 ? 800 : 10 + i, MPI_BYTE, next, i / 2, WORLD, &sends[i]);
    MPI_Probe(MPI_ANY_SOURCE, 1, WORLD, &status);
    say_status("Probe", &status);
    for (found = 0; !found;)
        MPI_Iprobe(previous, MPI_ANY_TAG, WORLD, &found, &status);
    say_status("Iprobe", &status);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &first, &status);
    say_status("Mprobe", &status);
    for (found = 0; !found;)
        MPI_Improbe(previous, 0, WORLD, &found, &second, &status);
    say_status("Improbe", &status);
    for (int i = 0; i < 2; i++) {
        MPI_Recv(in + 20 * i, 20, MPI_BYTE, previous, MPI_ANY_TAG, WORLD, &status);
        note_status(&status);
    }
    MPI_Imrecv(in + 100, 900, MPI_BYTE, &second, &receive);
    MPI_Mrecv(in + 50, 20, MPI_BYTE, &first, &status);
    note_status(&status);
    MPI_Wait(&receive, &status);
    note_status(&status);
    wait_for_all(4, sends);
    SAY("early %d %d, null %d %d", early[0], early[1], first == MPI_MESSAGE_NULL,
        second == MPI_MESSAGE_NULL);
    consume(in);
    discard(out);
    report("probed");
}

static void nobody(void) {
    int value = 7, found;
    MPI_Request request;
    MPI_Message message;
    MPI_Status status;
    for (int mode = 0; mode < MODES; mode++) {
        blocking(mode)(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
        immediate(mode)(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &status);
    say_status("null Recv", &status);
    MPI_Send(NULL, 0, MPI_DATATYPE_NULL, MPI_PROC_NULL, 3, WORLD);
    MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &request);
    MPI_Wait(&request, &status);
    /* MPICH 4.0 leaves the source and the tag of this status at 0. */
    SAY("null Irecv: bytes %d", count_of(&status, MPI_BYTE));
    MPI_Iprobe(MPI_PROC_NULL, 3, WORLD, &found, &status);
    say_status("null Iprobe", &status);
    MPI_Mprobe(MPI_PROC_NULL, 3, WORLD, &message, &status);
    SAY("found %d, no process %d", found, message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(&value, 1, MPI_INT, &message, &status);
    say_status("null Mrecv", &status);
    MPI_Sendrecv(&rank, 1, MPI_INT, next ? next : MPI_PROC_NULL, 4, &value, 1, MPI_INT,
                 rank ? previous : MPI_PROC_NULL, 4, WORLD, &status);
    say_status("open ring", &status);
    SAY("value %d", value);
}

static void truncation(void) {
    char *out = filled(2000, 1), *in = filled(1000, 2);
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int room = 0; room <= 1000; room = 30 * room + 30) {
        MPI_Isend(out, 2 * room + 1, MPI_BYTE, next, 0, WORLD, requests);
        int code = MPI_Recv(in, room, MPI_BYTE, previous, 0, WORLD, statuses);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
        SAY("Recv into %d: %s", room, class_name(code));
    }
    MPI_Irecv(in, 4, MPI_BYTE, previous, 1, WORLD, requests);
    MPI_Send(out, 8, MPI_BYTE, next, 1, WORLD);
    SAY("Wait: %s", class_name(MPI_Wait(requests, statuses)));
    MPI_Irecv(in, 8, MPI_BYTE, previous, 2, WORLD, &requests[0]);
    MPI_Irecv(in + 8, 4, MPI_BYTE, previous, 2, WORLD, &requests[1]);
    for (int i = 0; i < 2; i++)
        MPI_Send(out, 8, MPI_BYTE, next, 2, WORLD);
    int code = MPI_Waitall(2, requests, statuses);
    SAY("Waitall: %s, %s", class_name(code), class_name(statuses[1].MPI_ERROR));
    discard(in);
    discard(out);
}

int main(int argc, char **argv) {
    static void (*const rest[])(void) = {modes, completion_by_mode, probes, nobody, truncation};
    start(&argc, &argv);
    exchanges(6);
    exchanges(3001);
    for (int i = 0; i < LENGTH(rest); i++) {
        MPI_Barrier(WORLD);
        rest[i]();
    }
    return MPI_Finalize();
}
