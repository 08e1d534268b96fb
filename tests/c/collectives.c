/* The collectives that move data, each through the same trials. */
#include "common.h"

/* A unit of data is `count` of `type`, and takes `bytes` of memory. */
struct layout {
    MPI_Datatype type;
    int count, bytes;
};

struct trial {
    const struct layout *send, *receive;
    /* In each rank's block. */
    int units;
    int root, in_place;
};

/* Blocks of different lengths, in falling order of rank, with a gap before each. */
struct blocks {
    int counts[MOST_RANKS], places[MOST_RANKS], units;
};

static int seed;

static void *buffer(const struct layout *layout, int units) {
    return filled(layout->bytes * units, seed++);
}

/* It is symmetric, as an all-to-all in place needs, and is sometimes zero. */
static int units_between(const struct trial *trial, int one, int other) {
    int kind = (one + other + trial->root) % 4;
    return kind == 3 || !trial->units ? 0 : trial->units + kind;
}

static struct blocks blocks_for(const struct trial *trial, const struct layout *layout, int hub) {
    struct blocks blocks;
    blocks.units = 0;
    for (int peer = size - 1; peer >= 0; peer--) {
        int units = units_between(trial, hub, peer);
        blocks.counts[peer] = units * layout->count;
        /* On one rank, MPICH 4.0's MPI_Allgatherv ignores the place. */
        blocks.places[peer] = (blocks.units + (size > 1)) * layout->count;
        blocks.units += units + 1;
    }
    return blocks;
}

static void finish(void *out, void *in) {
    discard(out);
    consume(in);
}

static void broadcast(const struct trial *t) {
    const struct layout *layout = rank == t->root ? t->send : t->receive;
    int units = t->units > 1 ? t->units * size : t->units;
    void *data = buffer(layout, units);
    MPI_Bcast(data, units * layout->count, layout->type, t->root, WORLD);
    consume(data);
}

static void gather(const struct trial *t) {
    int root = rank == t->root;
    void *out = buffer(t->send, t->units), *in = buffer(t->receive, root * size * t->units);
    MPI_Gather(root && t->in_place ? MPI_IN_PLACE : out, t->units * t->send->count, t->send->type,
               root ? in : NULL, t->units * t->receive->count, t->receive->type, t->root, WORLD);
    finish(out, in);
}

static void gatherv(const struct trial *t) {
    int root = rank == t->root, units = units_between(t, 0, rank);
    struct blocks all = blocks_for(t, t->receive, 0);
    void *out = buffer(t->send, units), *in = buffer(t->receive, root * all.units);
    MPI_Gatherv(root && t->in_place ? MPI_IN_PLACE : out, units * t->send->count, t->send->type, in,
                root ? all.counts : NULL, root ? all.places : NULL, t->receive->type, t->root,
                WORLD);
    finish(out, in);
}

static void scatter(const struct trial *t) {
    int root = rank == t->root;
    void *out = buffer(t->send, root * size * t->units), *in = buffer(t->receive, t->units);
    MPI_Scatter(root ? out : NULL, t->units * t->send->count, t->send->type,
                root && t->in_place ? MPI_IN_PLACE : in, t->units * t->receive->count,
                t->receive->type, t->root, WORLD);
    if (t->in_place)
        note_buffer(out);
    finish(out, in);
}

static void scatterv(const struct trial *t) {
    int root = rank == t->root, units = units_between(t, 0, rank);
    struct blocks all = blocks_for(t, t->send, 0);
    void *out = buffer(t->send, root * all.units), *in = buffer(t->receive, units);
    MPI_Scatterv(out, root ? all.counts : NULL, root ? all.places : NULL, t->send->type,
                 root && t->in_place ? MPI_IN_PLACE : in, units * t->receive->count,
                 t->receive->type, t->root, WORLD);
    if (t->in_place)
        note_buffer(out);
    finish(out, in);
}

static void allgather(const struct trial *t) {
    void *out = buffer(t->send, t->units), *in = buffer(t->receive, size * t->units);
    int count = t->units * t->receive->count;
    if (t->in_place)
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, count, t->receive->type, WORLD);
    else
        MPI_Allgather(out, t->units * t->send->count, t->send->type, in, count, t->receive->type,
                      WORLD);
    finish(out, in);
}

static void allgatherv(const struct trial *t) {
    int units = units_between(t, 0, rank);
    struct blocks all = blocks_for(t, t->receive, 0);
    void *out = buffer(t->send, units), *in = buffer(t->receive, all.units);
    MPI_Allgatherv(t->in_place ? MPI_IN_PLACE : out, units * t->send->count, t->send->type, in,
                   all.counts, all.places, t->receive->type, WORLD);
    finish(out, in);
}

static void alltoall(const struct trial *t) {
    void *out = buffer(t->send, size * t->units), *in = buffer(t->receive, size * t->units);
    MPI_Alltoall(t->in_place ? MPI_IN_PLACE : out, t->units * t->send->count, t->send->type, in,
                 t->units * t->receive->count, t->receive->type, WORLD);
    finish(out, in);
}

static void alltoallv(const struct trial *t) {
    struct blocks sent = blocks_for(t, t->send, rank), got = blocks_for(t, t->receive, rank);
    void *out = buffer(t->send, sent.units), *in = buffer(t->receive, got.units);
    if (t->in_place)
        MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, in, got.counts, got.places,
                      t->receive->type, WORLD);
    else
        MPI_Alltoallv(out, sent.counts, sent.places, t->send->type, in, got.counts, got.places,
                      t->receive->type, WORLD);
    finish(out, in);
}

static void try_all(const char *label, const struct trial *trials, int count) {
    static const struct {
        const char *name;
        void (*run)(const struct trial *);
    } calls[] = {
        {"Bcast", broadcast},       {"Gather", gather},     {"Gatherv", gatherv},
        {"Scatter", scatter},       {"Scatterv", scatterv}, {"Allgather", allgather},
        {"Allgatherv", allgatherv}, {"Alltoall", alltoall}, {"Alltoallv", alltoallv},
    };
    for (int call = 0; call < LENGTH(calls); call++) {
        checksum = 0;
        for (int i = 0; i < count; i++)
            calls[call].run(&trials[i]);
        SAY("%s %s %08x", label, calls[call].name, (unsigned)checksum);
    }
}

int main(int argc, char **argv) {
    start(&argc, &argv);
    int last = size - 1, middle = size / 2, second = 1 % size, value = -1;
    struct layout bytes = {MPI_BYTE, 1, 1}, ints = {MPI_INT, 2, 8};
    struct layout spaced = {vector_of(2, 1, 2, MPI_INT), 1, 12};
    struct layout padded = {resized(MPI_INT, 0, 8), 2, 16}, records = {record_type(), 1, 12};
    struct trial plain[] = {
        {&ints, &ints, 0, second, 0},
        {&bytes, &bytes, 1, 0, 0},
        {&bytes, &bytes, 7, last, 0},
        {&ints, &ints, 3, middle, 0},
    };
    struct trial in_place[] = {
        {&ints, &ints, 0, 0, 1},
        {&bytes, &bytes, 5, middle, 1},
        {&ints, &ints, 300 / 8, last, 1},
        {&spaced, &spaced, 2, second, 1},
    };
    struct trial derived[] = {
        {&spaced, &ints, 3, 0, 0},
        {&ints, &padded, 1, last, 0},
        {&padded, &spaced, 4, middle, 0},
        {&records, &records, 2, second, 0},
    };
    struct trial lengthy = {&ints, &ints, 1283 / size, second, 0};

    /* No collective may match this receive. With any tag, one does in MPICH 4.0 on one rank. */
    MPI_Request bystander;
    int tag = size > 1 ? MPI_ANY_TAG : 0;
    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, &bystander);
    try_all("plain", plain, LENGTH(plain));
    try_all("in place", in_place, LENGTH(in_place));
    try_all("derived", derived, LENGTH(derived));
    try_all("long", &lengthy, 1);
    MPI_Barrier(WORLD);
    MPI_Send(&rank, 1, MPI_INT, next, 0, WORLD);
    MPI_Wait(&bystander, MPI_STATUS_IGNORE);
    SAY("bystander %d", value);

    MPI_Type_free(&spaced.type);
    MPI_Type_free(&padded.type);
    MPI_Type_free(&records.type);
    return MPI_Finalize();
}
