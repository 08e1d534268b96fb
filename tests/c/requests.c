/* Every way for a request to end, round a ring. */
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

int main(int argc, char **argv) {
    static void (*const rest[])(void) = {
        idle_requests, persistent_requests, cancelled_receives,
        late_cancel, cancelled_persistent, freed_requests,
    };
    start(&argc, &argv);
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
