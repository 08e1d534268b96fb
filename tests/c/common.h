/* What the C test programs share. Each prints what it observes, which must be the same under any
 * MPI: nothing depends on timing, on buffering, on a handle's value or on the size of a long. */
#ifndef COMMON_H
#define COMMON_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define SAY(format, ...) printf("%d " format "\n", rank, __VA_ARGS__)

enum { MOST_RANKS = 16, GUARD_WORDS = 4 };

typedef uint32_t __attribute__((may_alias)) word;

/* The last two are this rank's neighbours in a ring. */
static int rank, size, next, previous;
static uint32_t checksum;

static inline void start(int *argc, char ***argv) {
    MPI_Init(argc, argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (size > MOST_RANKS)
        MPI_Abort(WORLD, 2);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
}

static inline uint32_t mix(uint32_t sum, uint32_t value) {
    sum = (sum ^ value) * 0x9E3779B1u;
    return sum ^ sum >> 15;
}

/* Adds to the checksum that the next `report` prints. */
static inline void note(uint32_t value) { checksum = mix(checksum + 1, value); }

static inline void report(const char *label) {
    SAY("%s %08x", label, (unsigned)checksum);
    checksum = 0;
}

/* A buffer between guards, all filled by `seed` and the rank. Its first guard holds its length. */
static inline void *filled(int bytes, int seed) {
    uint32_t words = (bytes + 3) / 4 + 2 * GUARD_WORDS, value = mix(seed + 1, (rank + 1) << 20);
    word *all = malloc(words * sizeof(word));
    if (!all)
        abort();
    for (word *at = all; at != all + words; at++)
        *at = value += 0x6D2B79F5u;
    all[0] = words;
    return all + GUARD_WORDS;
}

static inline void discard(void *buffer) { free((word *)buffer - GUARD_WORDS); }

/* Notes all of a `filled` buffer, with its guards. */
static inline void note_buffer(const void *buffer) {
    const word *all = (const word *)buffer - GUARD_WORDS;
    uint32_t sum = 0;
    for (const word *at = all, *end = all + all[0]; at != end; at++)
        sum = mix(sum, *at);
    note(sum);
}

static inline void consume(void *buffer) {
    note_buffer(buffer);
    discard(buffer);
}

static inline MPI_Datatype committed(MPI_Datatype type) {
    MPI_Type_commit(&type);
    return type;
}

static inline MPI_Datatype vector_of(int count, int block, int stride, MPI_Datatype element) {
    MPI_Datatype type;
    MPI_Type_vector(count, block, stride, element, &type);
    return committed(type);
}

static inline MPI_Datatype resized(MPI_Datatype inner, int lower_bound, int extent) {
    MPI_Datatype type;
    MPI_Type_create_resized(inner, lower_bound, extent, &type);
    return committed(type);
}

/* It has padding within and at its end, alike on every machine. */
struct record {
    unsigned char small;
    unsigned large;
    unsigned short medium;
};

static inline MPI_Datatype record_type(void) {
    int lengths[] = {1, 1, 1};
    MPI_Aint places[] = {offsetof(struct record, small), offsetof(struct record, large),
                         offsetof(struct record, medium)};
    MPI_Datatype fields[] = {MPI_UNSIGNED_CHAR, MPI_UNSIGNED, MPI_UNSIGNED_SHORT}, type;
    MPI_Type_create_struct(3, lengths, places, fields, &type);
    return committed(type);
}

/* These give MPI's special numbers values that are the same in every implementation. */
enum { UNDEFINED = -1, NOBODY = -2, ANY = -3 };

static inline int plain_number(int number) { return number == MPI_UNDEFINED ? UNDEFINED : number; }

static inline int plain_rank(int which) {
    return which == MPI_PROC_NULL ? NOBODY : which == MPI_ANY_SOURCE ? ANY : plain_number(which);
}

static inline int plain_tag(int tag) { return tag == MPI_ANY_TAG ? ANY : tag; }

static inline int count_of(const MPI_Status *status, MPI_Datatype type) {
    int count;
    MPI_Get_count(status, type, &count);
    return plain_number(count);
}

static inline void note_status(const MPI_Status *status) {
    note(plain_rank(status->MPI_SOURCE));
    note(plain_tag(status->MPI_TAG));
    note(count_of(status, MPI_BYTE));
}

static inline void say_status(const char *label, const MPI_Status *status) {
    SAY("%s: from %d tag %d bytes %d", label, plain_rank(status->MPI_SOURCE),
        plain_tag(status->MPI_TAG), count_of(status, MPI_BYTE));
}

static inline const char *class_name(int code) {
#define CLASS(name) {MPI_ERR_##name, #name}
    static const struct {
        int class;
        const char *name;
    } classes[] = {
        {MPI_SUCCESS, "SUCCESS"}, CLASS(ARG), CLASS(BUFFER), CLASS(COMM), CLASS(COUNT),
        CLASS(DIMS), CLASS(GROUP), CLASS(IN_STATUS), CLASS(KEYVAL), CLASS(OP), CLASS(OTHER),
        CLASS(RANK), CLASS(REQUEST), CLASS(ROOT), CLASS(TAG), CLASS(TOPOLOGY), CLASS(TRUNCATE),
        CLASS(TYPE),
    };
#undef CLASS
    int class;
    MPI_Error_class(code, &class);
    for (int i = 0; i < LENGTH(classes); i++)
        if (classes[i].class == class)
            return classes[i].name;
    return "another class";
}

enum mode { STANDARD, SYNCHRONOUS, BUFFERED, READY, MODES };

typedef int blocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int requested_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static inline blocking_send *blocking(enum mode mode) {
    return (blocking_send *[]){MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend}[mode];
}

static inline requested_send *immediate(enum mode mode) {
    return (requested_send *[]){MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend}[mode];
}

static inline requested_send *persistent(enum mode mode) {
    return (requested_send *[]){MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init,
                                MPI_Rsend_init}[mode];
}

/* MPICH aligns each message, at a cost beyond its MPI_BSEND_OVERHEAD. */
static inline void attach(int messages, int bytes_each) {
    int bytes = messages * (bytes_each + MPI_BSEND_OVERHEAD + 32);
    MPI_Buffer_attach(malloc(bytes), bytes);
}

static inline void detach(void) {
    void *buffer;
    int bytes;
    MPI_Buffer_detach(&buffer, &bytes);
    free(buffer);
}

/* GCC takes MPICH's MPI_STATUSES_IGNORE for an array that is too short, if it can see the value. */
static inline void wait_for_all(int count, MPI_Request *requests) {
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
    MPI_Waitall(count, requests, ignored);
}

#endif
