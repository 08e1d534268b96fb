/* Point-to-point calls, round a ring. */
#include "common.h"

static MPI_Request post(int *value, int tag) {
    MPI_Request request;
    *value = -1;
    MPI_Irecv(value, 1, MPI_INT, previous, tag, WORLD, &request);
    return request;
}

static void send_tag(int tag) {
    MPI_Send(&(int){100 * rank + tag}, 1, MPI_INT, next, tag, WORLD);
}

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

enum form { WAITANY, TESTANY, WAITSOME, TESTSOME, FORMS };
enum { SLOTS = 5 };

/* At most one request can complete. Returns its index, or UNDEFINED if none is active. */
static int complete_one(enum form form, MPI_Request *requests, MPI_Status *statuses) {
    int done = 0, indices[SLOTS];
    if (form == WAITANY)
        MPI_Waitany(SLOTS, requests, indices, statuses);
    else if (form == WAITSOME)
        MPI_Waitsome(SLOTS, requests, &done, indices, statuses);
    while (form == TESTANY && !done)
        MPI_Testany(SLOTS, requests, indices, &done, statuses);
    while (form == TESTSOME && !done)
        MPI_Testsome(SLOTS, requests, &done, indices, statuses);
    note(plain_number(done));
    return done == MPI_UNDEFINED ? UNDEFINED : plain_number(indices[0]);
}

/* Slots 0, 2 and 4 receive their own tags. Slot 1 is null, and slot 3 is inactive. */
static void fill_slots(MPI_Request *requests, int *values) {
    for (int tag = 0; tag < SLOTS; tag += 2)
        requests[tag] = post(&values[tag], tag);
    requests[1] = MPI_REQUEST_NULL;
    MPI_Recv_init(&values[3], 1, MPI_INT, previous, 3, WORLD, &requests[3]);
}

static void one_at_a_time(enum form form) {
    MPI_Request requests[SLOTS];
    MPI_Status statuses[SLOTS];
    int values[SLOTS], order[4];
    fill_slots(requests, values);
    for (int turn = 0; turn < 3; turn++) {
        int tag = (2 + 2 * turn) % 6;
        MPI_Barrier(WORLD);
        send_tag(tag);
        order[turn] = complete_one(form, requests, statuses);
        note_status(statuses);
        note(values[tag]);
        note(requests[tag] == MPI_REQUEST_NULL);
    }
    order[3] = complete_one(form, requests, statuses);
    MPI_Request_free(&requests[3]);
    SAY("form %d completes %d %d %d %d", (int)form, order[0], order[1], order[2], order[3]);
    report("with statuses");
}

static void all_at_once(int waits) {
    MPI_Request requests[SLOTS];
    MPI_Status statuses[SLOTS];
    int values[SLOTS], any, index, some, indices[SLOTS], all;
    fill_slots(requests, values);
    MPI_Testany(SLOTS, requests, &index, &any, statuses);
    MPI_Testsome(SLOTS, requests, &some, indices, statuses);
    MPI_Barrier(WORLD);
    send_tag(2);
    for (int done = 0; !done;)
        MPI_Request_get_status(requests[2], &done, statuses);
    note_status(statuses);
    MPI_Testall(SLOTS, requests, &all, statuses);
    SAY("early: any %d at %d, some %d, all %d, kept %d", any, plain_number(index), some, all,
        requests[2] != MPI_REQUEST_NULL);
    MPI_Barrier(WORLD);
    send_tag(4);
    send_tag(0);
    if (waits)
        MPI_Waitall(SLOTS, requests, statuses);
    while (!waits && !all)
        MPI_Testall(SLOTS, requests, &all, statuses);
    for (int i = 0; i < SLOTS; i++) {
        note_status(&statuses[i]);
        note(requests[i] == MPI_REQUEST_NULL);
    }
    MPI_Request_free(&requests[3]);
    SAY("all: %d %d %d", values[0], values[2], values[4]);
    report(waits ? "Waitall" : "Testall");
}

static void idle_requests(void) {
    MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Send_init(&rank, 1, MPI_INT, next, 0, WORLD, &requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Status waited = {0}, tested = {0};
        int done, seen;
        MPI_Wait(&requests[i], &waited);
        MPI_Test(&requests[i], &done, &tested);
        MPI_Request_get_status(requests[i], &seen, MPI_STATUS_IGNORE);
        say_status("idle Wait", &waited);
        say_status("idle Test", &tested);
        SAY("idle: done %d %d null %d", done, seen, requests[i] == MPI_REQUEST_NULL);
    }
    MPI_Request_free(&requests[1]);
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

static void persistent_requests(void) {
    MPI_Request receives[MODES], sends[MODES];
    MPI_Status statuses[MODES];
    int *in = filled(MODES * 12, 5), *out = filled(MODES * 8, 6);
    for (int mode = 0; mode < MODES; mode++) {
        MPI_Recv_init(in + 3 * mode, 3, MPI_INT, previous, MPI_ANY_TAG, WORLD, &receives[mode]);
        persistent(mode)(out + 2 * mode, 2, MPI_INT, next, mode, WORLD, &sends[mode]);
    }
    attach(3, 8);
    for (int round = 0; round < 3; round++) {
        for (int mode = 0; mode < MODES; mode++) {
            out[2 * mode] = 10 * round + mode;
            MPI_Start(&receives[mode]);
        }
        MPI_Barrier(WORLD);
        for (int mode = 0; mode < MODES; mode++)
            MPI_Start(&sends[mode]);
        MPI_Waitall(MODES, receives, statuses);
        wait_for_all(MODES, sends);
        note_status(&statuses[round]);
        note_buffer(in);
    }
    /* Startall may start its requests in any order, so these have only one way to match. */
    MPI_Request both[] = {sends[SYNCHRONOUS], receives[0]};
    MPI_Startall(2, both);
    wait_for_all(2, both);
    detach();
    for (int mode = 0; mode < MODES; mode++) {
        MPI_Request_free(&receives[mode]);
        MPI_Request_free(&sends[mode]);
    }
    consume(in);
    discard(out);
    report("persistent");
}

static int was_cancelled(MPI_Request *request) {
    MPI_Status status;
    int cancelled;
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    return cancelled;
}

static void cancelled_receives(void) {
    enum { POSTED = 12 };
    static const int victims[] = {0, 5, POSTED - 1};
    MPI_Request requests[POSTED];
    int values[POSTED], cancelled[3];
    for (int i = 0; i < POSTED; i++)
        requests[i] = post(&values[i], MPI_ANY_TAG);
    for (int i = 0; i < 3; i++) {
        MPI_Cancel(&requests[victims[i]]);
        cancelled[i] = was_cancelled(&requests[victims[i]]);
    }
    MPI_Barrier(WORLD);
    for (int tag = 0; tag < POSTED - 3; tag++)
        send_tag(tag);
    wait_for_all(POSTED, requests);
    for (int i = 0; i < POSTED; i++)
        note(values[i]);
    SAY("cancelled %d %d %d", cancelled[0], cancelled[1], cancelled[2]);
    report("the others");
}

static void late_cancel(void) {
    int value;
    MPI_Request request = post(&value, 1);
    MPI_Ssend(&rank, 1, MPI_INT, next, 1, WORLD);
    MPI_Barrier(WORLD);
    MPI_Cancel(&request);
    int cancelled = was_cancelled(&request);
    SAY("matched: cancelled %d value %d", cancelled, value);
}

static void cancelled_persistent(void) {
    int value = -1;
    MPI_Request request;
    MPI_Recv_init(&value, 1, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, &request);
    MPI_Start(&request);
    MPI_Cancel(&request);
    int first = was_cancelled(&request);
    MPI_Start(&request);
    MPI_Barrier(WORLD);
    send_tag(2);
    int second = was_cancelled(&request);
    MPI_Request_free(&request);
    SAY("restarted: cancelled %d %d value %d", first, second, value);
}

static void freed_requests(void) {
    enum { RECORDS = 5, BYTES = 600 };
    char *out = filled(BYTES, 7), *in = filled(BYTES, 8);
    struct record *records = filled(RECORDS * sizeof *records, 9);
    MPI_Datatype type = record_type();
    MPI_Request requests[4];
    MPI_Irecv(in, BYTES, MPI_BYTE, previous, 1, WORLD, &requests[0]);
    MPI_Irecv(records, RECORDS, type, previous, 1, WORLD, &requests[1]);
    MPI_Issend(out, BYTES, MPI_BYTE, next, 1, WORLD, &requests[2]);
    MPI_Isend(out, RECORDS, type, next, 1, WORLD, &requests[3]);
    MPI_Type_free(&type);
    for (int i = 0; i < 4; i++) {
        MPI_Request_free(&requests[i]);
        note(requests[i] == MPI_REQUEST_NULL);
    }
    /* Only a later message of the same sender can say that those have arrived. */
    MPI_Sendrecv_replace(&(int){0}, 1, MPI_INT, next, 1, previous, 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    consume(in);
    consume(records);
    discard(out);
    report("freed");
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
    static void (*const rest[])(void) = {
        modes, completion_by_mode, idle_requests, probes, persistent_requests, cancelled_receives,
        late_cancel, cancelled_persistent, freed_requests, nobody, truncation,
    };
    start(&argc, &argv);
    exchanges(6);
    exchanges(3001);
    for (int form = 0; form < FORMS; form++)
        one_at_a_time(form);
    all_at_once(0);
    all_at_once(1);
    for (int i = 0; i < LENGTH(rest); i++) {
        MPI_Barrier(WORLD);
        rest[i]();
    }
    return MPI_Finalize();
}
