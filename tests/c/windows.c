/* One-sided calls between fences. No two accesses of an epoch conflict. */
#include "common.h"

/* `base` must be a multiple of 16, or MPICH 4.0 accesses the window from the multiple below. */
static MPI_Win expose(void *base, int bytes, int unit, MPI_Comm comm) {
    MPI_Win window;
    MPI_Win_create(base, bytes, unit, MPI_INFO_NULL, comm, &window);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    return window;
}

static void close_window(MPI_Win window) {
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_free(&window);
    note(window == MPI_WIN_NULL);
}

static void describe(const char *label, MPI_Win window, void *expected) {
    void *base;
    MPI_Aint *bytes;
    int *unit, *flavor, found[4];
    MPI_Win_get_attr(window, MPI_WIN_BASE, &base, &found[0]);
    MPI_Win_get_attr(window, MPI_WIN_SIZE, &bytes, &found[1]);
    MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, &unit, &found[2]);
    MPI_Win_get_attr(window, MPI_WIN_CREATE_FLAVOR, &flavor, &found[3]);
    SAY("%s: found %d, base %d size %d unit %d created %d", label,
        found[0] && found[1] && found[2] && found[3], base == expected, (int)*bytes, *unit,
        *flavor == MPI_WIN_FLAVOR_CREATE);
}

static void odd_bytes(int length, int offset) {
    char *exposed = filled(length + 8, 1), *out = filled(length + 4, 2);
    char *in = filled(length + 4, 3);
    MPI_Win window = expose(exposed, length + 8, 1, WORLD);
    MPI_Put(out + offset, length, MPI_BYTE, next, 3, length, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Get(in + offset, length, MPI_BYTE, previous, offset, length, MPI_BYTE, window);
    close_window(window);
    consume(exposed);
    consume(in);
    discard(out);
    report("bytes");
}

/* Each rank has a unit of its own, and it is the target's that counts. */
static void everyone_to_everyone(void) {
    int unit = sizeof(int) * (1 + rank % 3), *exposed = filled(size * unit, 4);
    int *out = filled(size * sizeof(int), 5), *in = filled(size * sizeof(int), 6);
    MPI_Win window = expose(exposed, size * unit, unit, WORLD);
    describe("created", window, exposed);
    for (int target = 0; target < size; target++)
        MPI_Put(out + target, 1, MPI_INT, target, rank, 1, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOPUT, window);
    for (int target = 0; target < size; target++)
        MPI_Get(in + target, 1, MPI_INT, target, next, 1, MPI_INT, window);
    close_window(window);
    consume(exposed);
    consume(in);
    discard(out);
    report("everyone");
}

static void several_windows(void) {
    _Alignas(16) int local[4], got[2];
    int *allocated;
    MPI_Win windows[3];
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &allocated, &windows[0]);
    for (int i = 0; i < 4; i++)
        allocated[i] = local[i] = 100 * rank + i;
    MPI_Win_fence(0, windows[0]);
    windows[1] = expose(local, 4 * sizeof(int), sizeof(int), reversed);
    windows[2] = expose(got, sizeof got, sizeof(int), MPI_COMM_SELF);
    MPI_Comm_free(&reversed);
    describe("allocated", windows[0], allocated);
    for (int i = 0; i < 2; i++) {
        MPI_Put(&rank, 1, MPI_INT, next, i, 1, MPI_INT, windows[i]);
        MPI_Get(&got[i], 1, MPI_INT, previous, 3, 1, MPI_INT, windows[i]);
    }
    MPI_Win_fence(0, windows[0]);
    close_window(windows[1]);
    SAY("put %d %d, %d %d, got %d %d", allocated[0], allocated[1], local[0], local[1], got[0],
        got[1]);
    MPI_Put(&size, 1, MPI_INT, 0, 1, 1, MPI_INT, windows[2]);
    close_window(windows[2]);
    close_window(windows[0]);
    SAY("self %d %d", got[0], got[1]);
    report("several");
}

/* It is not exposed, as MPICH 4.0 may then fail to free it. */
static void special_memory(void) {
    _Alignas(16) int exposed = -1;
    int *value;
    MPI_Alloc_mem(sizeof(int), MPI_INFO_NULL, &value);
    *value = 10 + rank;
    MPI_Win window = expose(&exposed, sizeof exposed, 1, WORLD);
    MPI_Put(value, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    close_window(window);
    MPI_Free_mem(value);
    SAY("from special memory %d", exposed);
}

static void one_rank_exposes(void) {
    int host = size - 1, bytes = rank == host ? (size + 1) * (int)sizeof(int) : 0, got = -1;
    int *exposed = filled(bytes, 7);
    MPI_Win window = expose(bytes ? exposed : NULL, bytes, sizeof(int), WORLD);
    MPI_Put(&rank, 1, MPI_INT, host, rank, 1, MPI_INT, window);
    MPI_Put(&rank, 0, MPI_INT, 0, 0, 0, MPI_INT, window);
    MPI_Put(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    MPI_Get(&got, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    note(got);
    MPI_Get(&got, 1, MPI_INT, host, size, 1, MPI_INT, window);
    close_window(window);
    note(got);
    consume(exposed);
    report("one host");
}

/* Both types take at most `bytes`, and are freed while the last access is outstanding. */
static void derived(const char *label, MPI_Datatype local, MPI_Datatype remote, int bytes) {
    char *exposed = filled(2 * bytes, 8), *out = filled(bytes, 9), *in = filled(bytes, 10);
    MPI_Win window = expose(exposed, 2 * bytes, bytes, WORLD);
    MPI_Put(out, 2, local, next, 1, 2, remote, window);
    MPI_Put(out, 1, local, rank, 0, 1, remote, window);
    MPI_Win_fence(0, window);
    MPI_Get(in, 2, local, next, 0, 2, remote, window);
    MPI_Type_free(&local);
    MPI_Type_free(&remote);
    close_window(window);
    consume(exposed);
    consume(in);
    discard(out);
    report(label);
}

static void many_accesses(void) {
    enum { ACCESSES = 40 };
    int *exposed = filled(ACCESSES * sizeof(int), 11), *local = filled(ACCESSES * sizeof(int), 12);
    MPI_Win window = expose(exposed, ACCESSES * sizeof(int), sizeof(int), WORLD);
    for (int epoch = 0; epoch < 3; epoch++) {
        for (int i = 0; i < ACCESSES; i++)
            if ((i + epoch) % 2)
                MPI_Put(local + i, 1, MPI_INT, next, i, 1, MPI_INT, window);
            else
                MPI_Get(local + i, 1, MPI_INT, previous, i, 1, MPI_INT, window);
        MPI_Win_fence(0, window);
        note_buffer(local);
    }
    close_window(window);
    consume(exposed);
    discard(local);
    report("many");
}

int main(int argc, char **argv) {
    static const int lengths[] = {1, 6, 131, 4099};
    start(&argc, &argv);
    for (int i = 0; i < LENGTH(lengths); i++)
        odd_bytes(lengths[i], i);
    everyone_to_everyone();
    special_memory();
    several_windows();
    one_rank_exposes();
    derived("gathered", vector_of(3, 2, 3, MPI_INT), vector_of(1, 6, 6, MPI_INT), 64);
    derived("scattered", vector_of(1, 6, 6, MPI_INT), vector_of(6, 1, 2, MPI_INT), 88);
    derived("both", vector_of(4, 30, 31, MPI_CHAR), vector_of(3, 40, 45, MPI_CHAR), 260);
    derived("records", record_type(), record_type(), 2 * sizeof(struct record));
    many_accesses();
    return MPI_Finalize();
}
