/* Every operation on every type, and every form of reduction. All arithmetic is exact. */
#include <complex.h>
#include <stdbool.h>

#include "common.h"

enum form { REDUCE, ALLREDUCE, SCATTER, SCATTER_BLOCK, SCAN, EXSCAN, FORMS };

static int root;

static int reduce_scatter(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op) {
    int counts[MOST_RANKS];
    for (int peer = 0; peer < size; peer++) {
        counts[peer] = peer == size - 1 ? count : peer == 1 ? 0 : count / 2;
        count -= counts[peer];
    }
    MPI_Reduce_scatter(in, out, counts, type, op, WORLD);
    return counts[rank];
}

/* Reduces `count` values, and returns how many results this rank has. */
static int reduce(enum form form, const void *in, void *out, int count, MPI_Datatype type,
                  MPI_Op op) {
    switch (form) {
    case REDUCE:
        root = (root + 1) % size;
        if (rank == root)
            MPI_Reduce(in, out, count, type, op, root, WORLD);
        else
            MPI_Reduce(in == MPI_IN_PLACE ? out : in, NULL, count, type, op, root, WORLD);
        return rank == root ? count : 0;
    case ALLREDUCE:
        MPI_Allreduce(in, out, count, type, op, WORLD);
        return count;
    case SCATTER:
        return reduce_scatter(in, out, count, type, op);
    case SCATTER_BLOCK:
        MPI_Reduce_scatter_block(in, out, count / size, type, op, WORLD);
        return count / size;
    case SCAN:
        MPI_Scan(in, out, count, type, op, WORLD);
        return count;
    default:
        MPI_Exscan(in, out, count, type, op, WORLD);
        return rank ? count : 0;
    }
}

enum family { ORDER = 1, ARITHMETIC = 2, LOGICAL = 4, BITWISE = 8, LOCATION = 16 };
enum { REAL = ORDER | ARITHMETIC, INTEGER = REAL | LOGICAL | BITWISE };

/* `store` makes an element of two small numbers. `load` gives a number that shows all of it. */
#define ACCESS(name, type, stored, loaded)                                                         \
    static void store_##name(void *all, int i, int a, int b) {                                     \
        (void)b;                                                                                   \
        ((type *)all)[i] = stored;                                                                 \
    }                                                                                              \
    static uint32_t load_##name(const void *all, int i) {                                          \
        type x = ((const type *)all)[i];                                                           \
        return loaded;                                                                             \
    }                                                                                              \
    enum { size_##name = sizeof(type) };
#define NARROW(name, type) ACCESS(name, type, (type)a, (uint32_t)x)
#define WIDE(name, type)                                                                           \
    ACCESS(name, type, (type)(a * (b ? 1 : 0x100000001LL)), (uint32_t)x + 7 * (uint32_t)(x >> 32))
#define FLOATING(name, type) ACCESS(name, type, (type)a, (int)x)
#define COMPLEX(name, type)                                                                        \
    ACCESS(name, type complex, (type)a + (type)(b == 1) * I, (int)creall(x) + 999 * (int)cimagl(x))
#define PAIR(name, type)                                                                           \
    typedef struct {                                                                               \
        type value;                                                                                \
        int index;                                                                                 \
    } pair_##name;                                                                                 \
    ACCESS(name, pair_##name, ((pair_##name){(type)(a / 2), b}), (int)x.value + 999 * x.index)

#define TYPES(X)                                                                                   \
    X(NARROW, SIGNED_CHAR, signed char, INTEGER)                                                   \
    X(NARROW, UNSIGNED_CHAR, unsigned char, INTEGER)                                               \
    X(NARROW, SHORT, short, INTEGER)                                                               \
    X(NARROW, UNSIGNED_SHORT, unsigned short, INTEGER)                                             \
    X(NARROW, INT, int, INTEGER)                                                                   \
    X(NARROW, UNSIGNED, unsigned, INTEGER)                                                         \
    X(NARROW, LONG, long, INTEGER)                                                                 \
    X(NARROW, UNSIGNED_LONG, unsigned long, INTEGER)                                               \
    X(WIDE, LONG_LONG, long long, INTEGER)                                                         \
    X(WIDE, UNSIGNED_LONG_LONG, unsigned long long, INTEGER)                                       \
    X(NARROW, INT8_T, int8_t, INTEGER)                                                             \
    X(NARROW, UINT8_T, uint8_t, INTEGER)                                                           \
    X(NARROW, INT16_T, int16_t, INTEGER)                                                           \
    X(NARROW, UINT16_T, uint16_t, INTEGER)                                                         \
    X(NARROW, INT32_T, int32_t, INTEGER)                                                           \
    X(NARROW, UINT32_T, uint32_t, INTEGER)                                                         \
    X(WIDE, INT64_T, int64_t, INTEGER)                                                             \
    X(WIDE, UINT64_T, uint64_t, INTEGER)                                                           \
    X(NARROW, AINT, MPI_Aint, REAL | BITWISE)                                                      \
    X(NARROW, OFFSET, MPI_Offset, REAL | BITWISE)                                                  \
    X(NARROW, COUNT, MPI_Count, REAL | BITWISE)                                                    \
    X(NARROW, BYTE, unsigned char, BITWISE)                                                        \
    X(NARROW, C_BOOL, bool, LOGICAL)                                                               \
    X(FLOATING, FLOAT, float, REAL)                                                                \
    X(FLOATING, DOUBLE, double, REAL)                                                              \
    X(FLOATING, LONG_DOUBLE, long double, REAL)                                                    \
    X(COMPLEX, C_FLOAT_COMPLEX, float, ARITHMETIC)                                                 \
    X(COMPLEX, C_DOUBLE_COMPLEX, double, ARITHMETIC)                                               \
    X(COMPLEX, C_LONG_DOUBLE_COMPLEX, long double, ARITHMETIC)                                     \
    X(PAIR, SHORT_INT, short, LOCATION)                                                            \
    X(PAIR, 2INT, int, LOCATION)                                                                   \
    X(PAIR, LONG_INT, long, LOCATION)                                                              \
    X(PAIR, FLOAT_INT, float, LOCATION)                                                            \
    X(PAIR, DOUBLE_INT, double, LOCATION)                                                          \
    X(PAIR, LONG_DOUBLE_INT, long double, LOCATION)

#define DEFINE(access, name, type, families) access(name, type)
TYPES(DEFINE)

struct element {
    const char *name;
    MPI_Datatype type;
    int families, bytes;
    void (*store)(void *, int, int, int);
    uint32_t (*load)(const void *, int);
};

static uint32_t draws;

/* Only three ranks give factors other than 1, so that every product fits a signed char. Unsigned
 * values are compared without their top bit set, as MPICH 4.0 takes that for a sign. */
static void store_values(const struct element *element, void *all, int count, MPI_Op op) {
    for (int i = 0; i < count; i++) {
        draws = mix(draws + 1, rank);
        int a = (int)(draws % 8) - 3, b = draws >> 8 & 3;
        if (op == MPI_PROD)
            element->store(all, i, rank < 3 ? a : 1, rank < 3 && b ? b : 2);
        else if ((op == MPI_MAX || op == MPI_MIN) && element->name[0] == 'U')
            element->store(all, i, a + 3, b);
        else
            element->store(all, i, element->families & LOGICAL && b == 3 ? 0 : a, b);
    }
}

static void try_operation(const struct element *element, MPI_Op op, enum family family,
                          enum form form) {
    static long double complex in[MOST_RANKS + 1], out[MOST_RANKS];
    int count = form == SCATTER_BLOCK ? size : 3;
    store_values(element, in, count + 1, op);
    store_values(element, out, 2, op);
    MPI_Reduce_local(in, out, 2, element->type, op);
    note(element->load(out, 0));
    note(element->load(out, 1));
    int results = reduce(form, in, out, count, element->type, op);
    /* A true value that is combined with no other need not become 1. */
    for (int i = 0; i < results; i++)
        note(family == LOGICAL ? element->load(out, i) != 0 : element->load(out, i));
}

static void predefined(void) {
#define ELEMENT(access, name, type, families)                                                      \
    {#name, MPI_##name, families, size_##name, store_##name, load_##name},
    const struct element elements[] = {TYPES(ELEMENT)};
    const struct {
        MPI_Op op;
        enum family family;
    } operations[] = {
        {MPI_MAX, ORDER},    {MPI_MIN, ORDER},    {MPI_SUM, ARITHMETIC},  {MPI_PROD, ARITHMETIC},
        {MPI_LAND, LOGICAL}, {MPI_LOR, LOGICAL},  {MPI_LXOR, LOGICAL},    {MPI_BAND, BITWISE},
        {MPI_BOR, BITWISE},  {MPI_BXOR, BITWISE}, {MPI_MINLOC, LOCATION}, {MPI_MAXLOC, LOCATION},
    };
    for (int e = 0; e < LENGTH(elements); e++) {
        int bytes;
        MPI_Aint lower_bound, extent;
        MPI_Type_get_extent(elements[e].type, &lower_bound, &extent);
        MPI_Type_size(elements[e].type, &bytes);
        note(extent == elements[e].bytes && bytes <= extent);
        for (int o = 0; o < LENGTH(operations); o++)
            if (elements[e].families & operations[o].family)
                try_operation(&elements[e], operations[o].op, operations[o].family,
                              (e + o) % FORMS);
        report(elements[e].name);
    }
}

static void add_with_one(void *in, void *inout, int *count, MPI_Datatype *type) {
    unsigned *left = in, *right = inout;
    for (int i = 0; i < *count; i++)
        right[i] += left[i] + (*type == MPI_UNSIGNED);
}

/* Its padding is all within: MPICH 4.0 overruns its own buffers on padding at the end. */
struct map {
    unsigned char small;
    unsigned short medium;
    unsigned large;
};

static MPI_Datatype map_type(void) {
    MPI_Aint places[] = {0, offsetof(struct map, medium), offsetof(struct map, large)};
    MPI_Datatype fields[] = {MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT, MPI_UNSIGNED}, type;
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, places, fields, &type);
    return committed(type);
}

/* This and the next compose maps of the form ax + b, which is associative but not commutative. */
static void compose_maps(void *in, void *inout, int *count, MPI_Datatype *type) {
    struct map *left = in, *right = inout;
    (void)type;
    for (int i = 0; i < *count; i++) {
        right[i].medium += left[i].medium * right[i].large;
        right[i].large *= left[i].large;
        right[i].small = left[i].small;
    }
}

static void compose_spaced(void *in, void *inout, int *count, MPI_Datatype *type) {
    unsigned *left = in, *right = inout;
    (void)type;
    for (int i = 0; i < 3 * *count; i += 3) {
        right[i + 2] += left[i + 2] * right[i];
        right[i] *= left[i];
    }
}

struct reduction {
    const char *name;
    MPI_Datatype type;
    int bytes;
    MPI_Op op;
};

static void try_form(const struct reduction *r, enum form form, int count, int in_place) {
    void *in = filled(in_place ? 0 : count * r->bytes, form), *out = filled(count * r->bytes, 9);
    int results = reduce(form, in_place ? MPI_IN_PLACE : in, out, count, r->type, r->op);
    /* What lies beyond the results is not defined in these two cases. */
    if ((in_place && (form == SCATTER || form == SCATTER_BLOCK)) || form == EXSCAN)
        memset((char *)out + results * r->bytes, 0, (count - results) * r->bytes);
    consume(out);
    discard(in);
}

static void try_forms(const struct reduction *r, int parity) {
    int commutes;
    MPI_Op_commutative(r->op, &commutes);
    SAY("%s commutes %d", r->name, commutes);
    for (int form = 0; form < FORMS; form++) {
        int in_place = (form + parity) % 2;
        try_form(r, form, size + 1, !in_place);
        try_form(r, form, parity % 2 ? 0 : 1, 0);
        try_form(r, form, 420 / r->bytes, in_place);
    }
    report(r->name);
}

static MPI_Op operation(MPI_User_function *function, int commutes) {
    MPI_Op op;
    MPI_Op_create(function, commutes, &op);
    return op;
}

int main(int argc, char **argv) {
    start(&argc, &argv);
    predefined();
    struct reduction reductions[] = {
        {"sum", MPI_UNSIGNED, 4, MPI_SUM},
        {"user's sum", MPI_UNSIGNED, 4, operation(add_with_one, 1)},
        {"maps", map_type(), sizeof(struct map), operation(compose_maps, 0)},
        {"spaced", vector_of(2, 1, 2, MPI_UNSIGNED), 12, operation(compose_spaced, 0)},
    };
    for (int i = 0; i < LENGTH(reductions); i++)
        try_forms(&reductions[i], i);
    try_form(&reductions[0], ALLREDUCE, 2300, 1);
    try_form(&reductions[0], SCAN, 2100, 1);
    try_form(&reductions[2], REDUCE, 150, 0);
    report("long");
    for (int i = 1; i < LENGTH(reductions); i++) {
        const struct reduction *r = &reductions[i];
        void *in = filled(3 * r->bytes, 1), *inout = filled(3 * r->bytes, 2);
        MPI_Reduce_local(in, inout, 3, r->type, r->op);
        consume(in);
        consume(inout);
        MPI_Op_free(&reductions[i].op);
        note(r->op == MPI_OP_NULL);
    }
    report("local");
    MPI_Type_free(&reductions[2].type);
    MPI_Type_free(&reductions[3].type);
    return MPI_Finalize();
}
