/* Derived datatypes: their bounds, and the bytes that they move. */
#include "common.h"

/* A buffer that just holds some elements of a type, and the address to give MPI for it. */
struct area {
    char *buffer, *origin;
};

static int seed;

static struct area area_for(MPI_Datatype type, int count) {
    MPI_Aint bound, extent, first, span;
    MPI_Type_get_extent(type, &bound, &extent);
    MPI_Type_get_true_extent(type, &first, &span);
    int reach = (count - 1) * (int)extent;
    char *buffer = filled((int)span + abs(reach), seed++);
    return (struct area){buffer, buffer - first - (reach < 0 ? reach : 0)};
}

static int size_of(MPI_Datatype type) {
    int bytes;
    MPI_Type_size(type, &bytes);
    return bytes;
}

static void describe(const char *name, MPI_Datatype type) {
    MPI_Aint bound, extent, first, span;
    MPI_Type_get_extent(type, &bound, &extent);
    MPI_Type_get_true_extent(type, &first, &span);
    SAY("%s: size %d at %d+%d true %d+%d", name, size_of(type), (int)bound, (int)extent,
        (int)first, (int)span);
}

static MPI_Status pass(MPI_Datatype sent, int sent_count, MPI_Datatype got, int got_count) {
    struct area out = area_for(sent, sent_count), in = area_for(got, got_count);
    MPI_Status status;
    MPI_Sendrecv(out.origin, sent_count, sent, next, 0, in.origin, got_count, got, previous, 0,
                 WORLD, &status);
    note(count_of(&status, got));
    discard(out.buffer);
    consume(in.buffer);
    return status;
}

/* The type is made of ints, and is freed. */
static void try_type(const char *name, MPI_Datatype type) {
    int ints = size_of(type) / sizeof(int);
    MPI_Type_commit(&type);
    describe(name, type);
    pass(type, 2, MPI_INT, 2 * ints);
    pass(MPI_INT, 2 * ints, type, 2);
    pass(type, 1, type, 1);
    MPI_Type_free(&type);
    note(type == MPI_DATATYPE_NULL);
    report(name);
}

static void constructors(void) {
    int lengths[] = {2, 0, 1, 3}, places[] = {7, 3, -2, 1};
    MPI_Aint offsets[] = {40, 4, -8, 12};
    MPI_Datatype type, ints[] = {MPI_INT, MPI_INT, MPI_2INT, MPI_INT};
    MPI_Type_contiguous(5, MPI_INT, &type);
    try_type("contiguous", type);
    try_type("vector", vector_of(3, 2, 5, MPI_INT));
    try_type("dense", vector_of(3, 2, 2, MPI_INT));
    try_type("backwards", vector_of(4, 2, -3, MPI_INT));
    try_type("long pieces", vector_of(3, 50, 53, MPI_INT));
    try_type("many pieces", vector_of(40, 4, 5, MPI_INT));
    MPI_Type_create_hvector(3, 2, -20, MPI_INT, &type);
    try_type("hvector", type);
    MPI_Type_indexed(4, lengths, places, MPI_INT, &type);
    try_type("indexed", type);
    MPI_Type_indexed(2, (int[]){0, 3}, (int[]){INT32_MAX, 2}, MPI_INT, &type);
    try_type("empty block", type);
    MPI_Type_create_hindexed(4, lengths, offsets, MPI_INT, &type);
    try_type("hindexed", type);
    MPI_Type_create_indexed_block(4, 2, places, MPI_INT, &type);
    try_type("indexed block", type);
    MPI_Type_create_struct(4, lengths, offsets, ints, &type);
    try_type("struct", type);
    try_type("resized", resized(MPI_INT, -4, 12));
    try_type("falling", resized(MPI_INT, 0, -8));
}

static void subarrays(void) {
    int whole[] = {3, 4, 5}, part[] = {2, 2, 3}, starts[] = {1, 0, 2};
    MPI_Datatype type;
    MPI_Type_create_subarray(3, whole, part, starts, MPI_ORDER_C, MPI_INT, &type);
    try_type("C subarray", type);
    MPI_Type_create_subarray(3, whole, part, starts, MPI_ORDER_FORTRAN, MPI_INT, &type);
    try_type("Fortran subarray", type);
}

static void nested(void) {
    MPI_Datatype inner = vector_of(2, 1, 2, MPI_INT), middle = vector_of(2, 2, -3, inner);
    MPI_Datatype padded = resized(inner, -4, 20), type;
    MPI_Type_dup(middle, &type);
    try_type("dup", type);
    MPI_Type_contiguous(3, padded, &type);
    try_type("of resized", type);
    MPI_Type_create_struct(3, (int[]){1, 5, 2}, (MPI_Aint[]){48, 80, 104},
                           (MPI_Datatype[]){middle, MPI_INT, inner}, &type);
    MPI_Type_free(&inner);
    MPI_Type_free(&middle);
    MPI_Type_free(&padded);
    try_type("nested", vector_of(2, 1, 2, type));
    MPI_Type_free(&type);
}

static void mismatched(void) {
    MPI_Datatype column = vector_of(6, 1, 5, MPI_INT), columns = resized(column, 0, sizeof(int));
    MPI_Datatype types[] = {vector_of(35, 3, 4, MPI_CHAR), vector_of(5, 21, 26, MPI_CHAR),
                            vector_of(3, 35, -37, MPI_CHAR), vector_of(105, 1, 2, MPI_CHAR)};
    pass(columns, 5, MPI_INT, 30);
    pass(MPI_INT, 30, columns, 5);
    report("transposed");
    for (int i = 0; i < LENGTH(types); i++)
        pass(types[i], 2, types[(i + 1) % LENGTH(types)], 2);
    report("mismatched");
    for (int i = 0; i < LENGTH(types); i++)
        MPI_Type_free(&types[i]);
    MPI_Type_free(&column);
    MPI_Type_free(&columns);
}

static void say_partial(MPI_Datatype sent, int count, MPI_Datatype got) {
    MPI_Status status = pass(sent, count, got, 3);
    int elements;
    MPI_Get_elements(&status, got, &elements);
    SAY("partial: count %d elements %d", count_of(&status, got), plain_number(elements));
}

static void partial(void) {
    MPI_Datatype small = vector_of(3, 2, 4, MPI_INT), large = vector_of(2, 20, 23, MPI_INT);
    MPI_Datatype record = record_type(), head;
    say_partial(MPI_INT, 1, small);
    say_partial(MPI_INT, 9, small);
    say_partial(MPI_INT, 12, small);
    say_partial(MPI_INT, 67, large);
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){0, 12, 16},
                           (MPI_Datatype[]){record, MPI_UNSIGNED_CHAR, MPI_UNSIGNED}, &head);
    MPI_Type_commit(&head);
    say_partial(head, 1, record);
    report("partial");
    MPI_Type_free(&small);
    MPI_Type_free(&large);
    MPI_Type_free(&record);
    MPI_Type_free(&head);
}

static void empty(void) {
    MPI_Datatype type;
    MPI_Type_contiguous(0, MPI_INT, &type);
    MPI_Type_commit(&type);
    describe("empty", type);
    say_partial(type, 4, MPI_INT);
    pass(type, 1, type, 1);
    report("empty");
    MPI_Type_free(&type);
}

static void padding(void) {
    MPI_Datatype record = record_type(), mixed;
    MPI_Type_create_struct(3, (int[]){3, 1, 1}, (MPI_Aint[]){1, 8, 16},
                           (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE, MPI_SHORT}, &mixed);
    MPI_Type_commit(&mixed);
    MPI_Datatype types[] = {record, mixed, MPI_SHORT_INT, MPI_DOUBLE_INT};
    for (int i = 0; i < LENGTH(types); i++) {
        describe("padded", types[i]);
        pass(types[i], 7, types[i], 8);
    }
    report("padded");
    MPI_Type_free(&record);
    MPI_Type_free(&mixed);
}

static MPI_Datatype absolute(int *ints, char *chars) {
    MPI_Aint addresses[2];
    MPI_Datatype type;
    MPI_Get_address(ints, &addresses[0]);
    MPI_Get_address(chars, &addresses[1]);
    MPI_Type_create_struct(2, (int[]){3, 41}, addresses, (MPI_Datatype[]){MPI_INT, MPI_CHAR},
                           &type);
    return committed(type);
}

static void bottom(void) {
    int on_stack[] = {rank, 2, 3}, *ints = filled(12, 1);
    char *out = filled(41, 2), *in = filled(42, 3);
    MPI_Datatype sent = absolute(on_stack, out), got = absolute(ints, in + 1);
    MPI_Sendrecv(MPI_BOTTOM, 1, sent, next, 0, MPI_BOTTOM, 1, got, previous, 0, WORLD,
                 MPI_STATUS_IGNORE);
    note_buffer(in);
    note_buffer(ints);
    MPI_Bcast(MPI_BOTTOM, 1, got, size - 1, WORLD);
    consume(in);
    consume(ints);
    discard(out);
    report("bottom");
    MPI_Type_free(&sent);
    MPI_Type_free(&got);
}

static void packing(void) {
    MPI_Datatype spaced = vector_of(4, 2, 3, MPI_INT), other = vector_of(2, 4, -6, MPI_INT);
    struct area out = area_for(spaced, 2), in = area_for(other, 2);
    char packed[200], arrived[200], text[4] = "";
    double real = rank + 0.5;
    int end = 0, position = 0, bound;
    MPI_Status status;
    MPI_Pack("abc", 3, MPI_CHAR, packed, sizeof packed, &end, WORLD);
    MPI_Pack(out.origin, 2, spaced, packed, sizeof packed, &end, WORLD);
    MPI_Pack(&real, 1, MPI_DOUBLE, packed, sizeof packed, &end, WORLD);
    MPI_Sendrecv(packed, end, MPI_PACKED, next, 0, arrived, sizeof arrived, MPI_PACKED, previous, 0,
                 WORLD, &status);
    int length = count_of(&status, MPI_PACKED);
    MPI_Unpack(arrived, length, &position, text, 3, MPI_CHAR, WORLD);
    MPI_Unpack(arrived, length, &position, in.origin, 2, other, WORLD);
    MPI_Unpack(arrived, length, &position, &real, 1, MPI_DOUBLE, WORLD);
    MPI_Pack_size(2, spaced, WORLD, &bound);
    SAY("unpacked %s %.1f, all %d, bound %d", text, real, position == end, bound >= 64);
    note_buffer(in.buffer);

    end = 0;
    MPI_Pack(out.origin, 1, spaced, packed, sizeof packed, &end, WORLD);
    MPI_Sendrecv(packed, end, MPI_PACKED, previous, 0, in.origin, 2, other, next, 0, WORLD,
                 &status);
    note(count_of(&status, other));
    consume(in.buffer);
    discard(out.buffer);
    report("packed");
    MPI_Type_free(&spaced);
    MPI_Type_free(&other);
}

static void freed_while_pending(int block) {
    MPI_Datatype sent = vector_of(6, block, block + 1, MPI_INT);
    MPI_Datatype got = vector_of(3, 2 * block, 2 * block + 3, MPI_INT);
    struct area out = area_for(sent, 1), in = area_for(got, 1);
    MPI_Request requests[2];
    MPI_Irecv(in.origin, 1, got, previous, 0, WORLD, &requests[0]);
    MPI_Ssend_init(out.origin, 1, sent, next, 0, WORLD, &requests[1]);
    MPI_Type_free(&sent);
    MPI_Type_free(&got);
    /* It may take the place of a type that was freed too soon. */
    MPI_Datatype usurper = vector_of(2, 1, 9, MPI_CHAR);
    MPI_Barrier(WORLD);
    MPI_Start(&requests[1]);
    wait_for_all(2, requests);
    MPI_Request_free(&requests[1]);
    MPI_Type_free(&usurper);
    consume(in.buffer);
    discard(out.buffer);
    report("freed while pending");
}

int main(int argc, char **argv) {
    start(&argc, &argv);
    constructors();
    subarrays();
    nested();
    mismatched();
    partial();
    empty();
    padding();
    bottom();
    packing();
    freed_while_pending(1);
    freed_while_pending(20);
    return MPI_Finalize();
}
