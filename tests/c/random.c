/* A mix of traffic that the seed in argv[1] decides. The ranks of a communicator draw the same
 * script, and each plays its part. No expression draws twice, as C leaves that order open. */
#include "common.h"

enum { STEPS = 60, LONGEST = 2000, MOST_MESSAGES = 2 * MOST_RANKS, SHARED_TAGS = 3 };

static uint32_t state;
static MPI_Comm comm;
static int me, ranks, serial;

static int below(int limit) {
    state = state * 1664525u + 1013904223u;
    return (uint64_t)state * limit >> 32;
}

static int draw_length(void) {
    static const int limits[] = {2, 9, 9, 40, 40, 130, 300, LONGEST + 1};
    return below(limits[below(LENGTH(limits))]);
}

/* How bytes lie in a buffer: in one piece if `block` is 0. */
struct shape {
    int offset, block, gap;
};

struct buffer {
    char *memory, *start;
    int count;
    MPI_Datatype type;
};

static struct shape draw_shape(int bytes) {
    struct shape shape = {below(8), 0, 0};
    if (below(4) == 0) {
        shape.block = 1 + bytes / 24 + below(1 + bytes / 2);
        shape.gap = below(6);
    }
    return shape;
}

/* Holds `bytes`, rounded up to whole blocks. */
static struct buffer buffer_for(struct shape shape, int bytes, int seed) {
    struct buffer buffer = {.count = bytes, .type = MPI_BYTE};
    if (shape.block) {
        int blocks = (bytes + shape.block - 1) / shape.block;
        buffer.count = 1;
        buffer.type = vector_of(blocks, shape.block, shape.block + shape.gap, MPI_BYTE);
        bytes = blocks * (shape.block + shape.gap);
    }
    buffer.memory = filled(shape.offset + bytes, seed);
    buffer.start = buffer.memory + shape.offset;
    return buffer;
}

static void release(struct buffer *buffer, int observed) {
    if (observed)
        note_buffer(buffer->memory);
    discard(buffer->memory);
    if (buffer->type != MPI_BYTE)
        MPI_Type_free(&buffer->type);
}

/* Why each is free of deadlock: all ranks follow one order; all sends start before any receive;
 * all receives start before any send. */
enum plan { IN_ORDER, SENDS_FIRST, RECEIVES_FIRST, PLANS };
enum form { IMMEDIATE, PERSISTENT, BLOCKING, PROBED, MATCHED, FORMS };

struct end {
    int rank;
    enum form form;
    struct shape shape;
    struct buffer buffer;
    MPI_Request request;
    MPI_Status status;
};

struct message {
    struct end from, to;
    int bytes, tag, any_source, any_tag;
    enum mode mode;
};

static void draw_end(struct end *end, int bytes, int forms) {
    end->rank = below(ranks);
    end->form = below(forms);
    end->shape = draw_shape(bytes);
    end->request = MPI_REQUEST_NULL;
}

/* Any source is determinate with a tag that is used once, and any tag if receives are posted in
 * the order of their sends. */
static void draw_message(struct message *m, enum plan plan) {
    m->bytes = draw_length();
    draw_end(&m->from, m->bytes, plan == SENDS_FIRST ? BLOCKING : PROBED);
    draw_end(&m->to, m->bytes, plan == RECEIVES_FIRST ? BLOCKING : FORMS);
    if (m->from.shape.block)
        m->bytes -= m->bytes % m->from.shape.block;
    if (plan == IN_ORDER && m->from.rank == m->to.rank && m->from.form == BLOCKING)
        m->from.form = IMMEDIATE;
    m->mode = below(plan == RECEIVES_FIRST ? MODES : READY);
    m->any_source = below(3) == 0;
    m->any_tag = !m->any_source && plan != SENDS_FIRST && below(2);
    m->tag = m->any_source || plan == SENDS_FIRST ? SHARED_TAGS + serial++ : below(SHARED_TAGS);
}

static void send(struct message *m) {
    struct end *end = &m->from;
    if (end->rank != me)
        return;
    struct buffer b = end->buffer = buffer_for(end->shape, m->bytes, m->tag + m->bytes);
    if (end->form == BLOCKING) {
        blocking(m->mode)(b.start, b.count, b.type, m->to.rank, m->tag, comm);
        return;
    }
    requested_send *call = end->form == IMMEDIATE ? immediate(m->mode) : persistent(m->mode);
    call(b.start, b.count, b.type, m->to.rank, m->tag, comm, &end->request);
    if (end->form == PERSISTENT)
        MPI_Start(&end->request);
}

static void receive(struct message *m) {
    struct end *end = &m->to;
    if (end->rank != me)
        return;
    int source = m->any_source ? MPI_ANY_SOURCE : m->from.rank;
    int tag = m->any_tag ? MPI_ANY_TAG : m->tag;
    struct buffer b = end->buffer = buffer_for(end->shape, m->bytes + m->tag % 3, -m->bytes);
    MPI_Message matched;
    if (end->form == IMMEDIATE) {
        MPI_Irecv(b.start, b.count, b.type, source, tag, comm, &end->request);
    } else if (end->form == PERSISTENT) {
        MPI_Recv_init(b.start, b.count, b.type, source, tag, comm, &end->request);
        MPI_Start(&end->request);
    } else if (end->form == MATCHED) {
        MPI_Mprobe(source, tag, comm, &matched, MPI_STATUS_IGNORE);
        MPI_Mrecv(b.start, b.count, b.type, &matched, &end->status);
    } else {
        if (end->form == PROBED) {
            MPI_Probe(source, tag, comm, &end->status);
            note_status(&end->status);
        }
        MPI_Recv(b.start, b.count, b.type, source, tag, comm, &end->status);
    }
}

static void complete(struct end *end, int way) {
    int done = 0, index;
    if (way == 0)
        MPI_Wait(&end->request, &end->status);
    else if (way == 1)
        MPI_Waitany(1, &end->request, &index, &end->status);
    else if (way == 2)
        MPI_Waitall(1, &end->request, &end->status);
    else if (way == 3)
        MPI_Waitsome(1, &end->request, &done, &index, &end->status);
    else
        while (!done)
            MPI_Test(&end->request, &done, &end->status);
}

static void finish(struct end *end, int way, int observed) {
    if (end->rank != me)
        return;
    if (end->form < BLOCKING)
        complete(end, way);
    if (end->form == PERSISTENT)
        MPI_Request_free(&end->request);
    if (observed)
        note_status(&end->status);
    release(&end->buffer, observed);
}

static void traffic(enum plan plan) {
    static struct message messages[MOST_MESSAGES];
    int count = 1 + below(2 * ranks);
    for (int i = 0; i < count; i++)
        draw_message(&messages[i], plan);
    attach(count, LONGEST);
    if (plan == RECEIVES_FIRST) {
        for (int i = 0; i < count; i++)
            receive(&messages[i]);
        MPI_Barrier(comm);
    }
    for (int i = 0; i < count; i++) {
        send(&messages[i]);
        if (plan == IN_ORDER)
            receive(&messages[i]);
    }
    for (int i = count - 1; plan == SENDS_FIRST && i >= 0; i--)
        receive(&messages[i]);
    for (int i = 0; i < count; i++) {
        finish(&messages[i].to, below(5), 1);
        finish(&messages[i].from, below(5), 0);
    }
    detach();
}

static void shift(void) {
    int bytes = draw_length(), distance = below(ranks);
    int to = (me + distance) % ranks, from = (me + ranks - distance) % ranks;
    struct buffer b = buffer_for(draw_shape(bytes), bytes, distance);
    MPI_Status status;
    MPI_Sendrecv_replace(b.start, b.count, b.type, to, 0, from, MPI_ANY_TAG, comm, &status);
    note_status(&status);
    release(&b, 1);
}

static void broadcast(void) {
    int bytes = draw_length(), root = below(ranks);
    struct buffer b = buffer_for(draw_shape(bytes), bytes, root);
    MPI_Bcast(b.start, b.count, b.type, root, comm);
    release(&b, 1);
}

static void move_blocks(void) {
    int block = draw_length() / ranks, root = below(ranks), call = below(4);
    struct buffer out = buffer_for((struct shape){below(8), 0, 0}, block * ranks, 1);
    struct buffer in = buffer_for((struct shape){below(8), 0, 0}, block * ranks, 2);
    if (call == 0)
        MPI_Gather(out.start, block, MPI_BYTE, in.start, block, MPI_BYTE, root, comm);
    else if (call == 1)
        MPI_Scatter(out.start, block, MPI_BYTE, in.start, block, MPI_BYTE, root, comm);
    else if (call == 2)
        MPI_Allgather(out.start, block, MPI_BYTE, in.start, block, MPI_BYTE, comm);
    else
        MPI_Alltoall(out.start, block, MPI_BYTE, in.start, block, MPI_BYTE, comm);
    release(&out, 0);
    release(&in, 1);
}

static void reduce(void) {
    int count = draw_length() / 4, root = below(ranks), call = below(4);
    MPI_Op op = (MPI_Op[]){MPI_SUM, MPI_PROD, MPI_BXOR, MPI_BOR}[below(4)];
    unsigned *out = filled(4 * count, 3), *in = filled(4 * count, 4);
    if (call == 0)
        MPI_Reduce(out, in, count, MPI_UNSIGNED, op, root, comm);
    else if (call == 1)
        MPI_Allreduce(out, in, count, MPI_UNSIGNED, op, comm);
    else if (call == 2)
        MPI_Scan(out, in, count, MPI_UNSIGNED, op, comm);
    else
        MPI_Reduce_scatter_block(out, in, count / ranks, MPI_UNSIGNED, op, comm);
    discard(out);
    consume(in);
}

static void regroup(void) {
    int colors = 1 + (below(3) == 0);
    uint32_t mine = mix(state, rank);
    if (comm != WORLD)
        MPI_Comm_free(&comm);
    MPI_Comm_split(WORLD, mine % colors, mine >> 8 & 3, &comm);
    MPI_Comm_rank(comm, &me);
    MPI_Comm_size(comm, &ranks);
    note(me);
    note(ranks);
}

int main(int argc, char **argv) {
    static void (*const others[])(void) = {shift, broadcast, move_blocks, reduce, regroup};
    start(&argc, &argv);
    uint32_t seed = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    comm = WORLD;
    me = rank;
    ranks = size;
    for (int step = 1; step <= STEPS; step++) {
        /* Communicators of different sizes draw different amounts, so each step starts afresh. */
        state = mix(mix(seed, 0x5EED), step);
        serial = step * MOST_MESSAGES;
        if (below(5) < 3)
            traffic(below(PLANS));
        else
            others[below(LENGTH(others))]();
        if (step % 5 == 0)
            SAY("step %d %08x", step, (unsigned)checksum);
    }
    if (comm != WORLD)
        MPI_Comm_free(&comm);
    return MPI_Finalize();
}
