/* Communicators, groups, topologies, attributes and errors. */
#include "common.h"

#define TRY(label, call) SAY("%s: %s", label, class_name(call))

static const char *relation(int result) {
    return result == MPI_IDENT       ? "ident"
           : result == MPI_CONGRUENT ? "congruent"
           : result == MPI_SIMILAR   ? "similar"
           : result == MPI_UNEQUAL   ? "unequal"
                                     : "unknown";
}

/* Passes messages on a communicator, says what it is, and frees it. */
static void try_communicator(const char *label, MPI_Comm comm) {
    int mine, ranks, members[MOST_RANKS], value = rank, result;
    MPI_Status status;
    if (comm == MPI_COMM_NULL) {
        SAY("%s: null", label);
        return;
    }
    MPI_Comm_rank(comm, &mine);
    MPI_Comm_size(comm, &ranks);
    MPI_Comm_compare(comm, WORLD, &result);
    MPI_Allgather(&rank, 1, MPI_INT, members, 1, MPI_INT, comm);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, (mine + 1) % ranks, 0, MPI_ANY_SOURCE, 0, comm,
                         &status);
    for (int i = 0; i < ranks; i++)
        note(members[i]);
    note_status(&status);
    note(value);
    MPI_Comm_free(&comm);
    note(comm == MPI_COMM_NULL);
    SAY("%s: %d of %d %s %08x", label, mine, ranks, relation(result), (unsigned)checksum);
    checksum = 0;
}

static MPI_Comm duplicate(MPI_Comm parent) {
    MPI_Comm comm;
    MPI_Comm_dup(parent, &comm);
    return comm;
}

static MPI_Comm split(MPI_Comm parent, int color, int key) {
    MPI_Comm comm;
    MPI_Comm_split(parent, color, key, &comm);
    return comm;
}

static void splits(void) {
    try_communicator("dup", duplicate(WORLD));
    try_communicator("self", duplicate(MPI_COMM_SELF));
    try_communicator("parity", split(WORLD, rank % 2 * 1000, 0));
    try_communicator("without 1", split(WORLD, rank == 1 ? MPI_UNDEFINED : 0, rank % 2));
    MPI_Comm reversed = split(WORLD, 0, -rank), shared;
    try_communicator("nested", split(reversed, rank / 3, 0));
    try_communicator("reversed", reversed);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared);
    SAY("shared: barrier %s", class_name(MPI_Barrier(shared)));
    MPI_Comm_free(&shared);
}

static void separate_contexts(void) {
    MPI_Comm comms[] = {WORLD, duplicate(WORLD), split(WORLD, 0, 0), MPI_COMM_SELF};
    MPI_Request requests[4];
    int got[4];
    for (int i = 0; i < 4; i++)
        MPI_Irecv(&got[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], &requests[i]);
    for (int i = 3; i >= 0; i--)
        MPI_Send(&(int){10 * rank + i}, 1, MPI_INT, i == 3 ? 0 : next, 0, comms[i]);
    wait_for_all(4, requests);
    SAY("contexts %d %d %d %d", got[0], got[1], got[2], got[3]);
    MPI_Comm_free(&comms[1]);
    MPI_Comm_free(&comms[2]);
}

static void try_group(const char *label, MPI_Group group, MPI_Group world) {
    int mine, ranks, result, from[MOST_RANKS + 1], to[MOST_RANKS + 1];
    MPI_Group_rank(group, &mine);
    MPI_Group_size(group, &ranks);
    MPI_Group_compare(group, world, &result);
    for (int i = 0; i <= size; i++)
        from[i] = i < size ? i : MPI_PROC_NULL;
    MPI_Group_translate_ranks(world, size + 1, from, group, to);
    /* In an empty group, MPICH 4.0 loses MPI_PROC_NULL. */
    for (int i = 0; i < size + (ranks > 0); i++)
        note(plain_rank(to[i]));
    SAY("%s: %d of %d %s %08x", label, plain_number(mine), ranks, relation(result),
        (unsigned)checksum);
    checksum = 0;
}

static void groups(void) {
    static const char *names[] = {"incl",  "excl",         "range incl", "range excl",
                                  "union", "intersection", "difference", "nothing"};
    MPI_Group world, made[8];
    MPI_Comm comm = MPI_COMM_NULL;
    int ends[] = {size - 1, 0}, falling[][3] = {{size - 1, 0, -1}}, even[][3] = {{0, size - 1, 2}};
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, size > 1 ? 2 : 1, ends, &made[0]);
    MPI_Group_excl(world, 1, ends, &made[1]);
    MPI_Group_range_incl(world, 1, falling, &made[2]);
    MPI_Group_range_excl(world, 1, even, &made[3]);
    MPI_Group_union(made[3], made[0], &made[4]);
    MPI_Group_intersection(made[2], made[1], &made[5]);
    MPI_Group_difference(made[2], made[3], &made[6]);
    MPI_Group_difference(world, world, &made[7]);
    try_group("empty", MPI_GROUP_EMPTY, world);
    MPI_Comm_create(WORLD, made[0], &comm);
    try_communicator("create", comm);
    MPI_Comm_create(WORLD, made[rank % 2 ? 3 : 6], &comm);
    try_communicator("disjoint", comm);
    if (rank % 2 == 0) {
        MPI_Comm_create_group(WORLD, made[6], 5, &comm);
        try_communicator("create group", comm);
    }
    for (int i = 0; i < LENGTH(made); i++) {
        try_group(names[i], made[i], world);
        MPI_Group_free(&made[i]);
    }
    MPI_Group_free(&world);
    SAY("freed group is null %d", world == MPI_GROUP_NULL);
}

static void describe_grid(MPI_Comm grid) {
    int kind, count, dims[2], periods[2], at[2], last[2], wrapped, from, to;
    MPI_Topo_test(grid, &kind);
    MPI_Cartdim_get(grid, &count);
    MPI_Cart_get(grid, 2, dims, periods, at);
    MPI_Cart_coords(grid, size - 1, 2, last);
    MPI_Cart_rank(grid, (int[]){at[0] - 1 - dims[0], at[1]}, &wrapped);
    SAY("cart %d in %d: %dx%d periods %d %d at %d %d last %d %d wrapped %d", kind == MPI_CART,
        count, dims[0], dims[1], periods[0], periods[1], at[0], at[1], last[0], last[1], wrapped);
    for (int i = 0; i < 12; i++) {
        MPI_Cart_shift(grid, i % 2, i / 2 - 2, &from, &to);
        note(plain_rank(from));
        note(plain_rank(to));
    }
    report("shifts");
}

static void grids(void) {
    int dims[] = {0, 0}, periods[] = {1, 0}, box[] = {0, 2, 0}, kind;
    MPI_Comm grid, part;
    MPI_Dims_create(24, 3, box);
    MPI_Topo_test(WORLD, &kind);
    SAY("dims %d %d %d, world's topology %d", box[0], box[1], box[2], plain_number(kind));
    MPI_Dims_create(size, 2, dims);
    MPI_Cart_create(WORLD, 2, dims, periods, 0, &grid);
    MPI_Comm copy = duplicate(grid);
    describe_grid(copy);
    MPI_Comm_free(&copy);
    for (int kept = 0; kept < 2; kept++) {
        int extent, period, at;
        MPI_Cart_sub(grid, (int[]){kept == 0, kept == 1}, &part);
        MPI_Cart_get(part, 1, &extent, &period, &at);
        SAY("sub %d: %d of %d period %d", kept, at, extent, period);
        try_communicator("sub", part);
    }
    MPI_Comm_set_errhandler(grid, MPI_ERRORS_RETURN);
    TRY("off the grid", MPI_Cart_rank(grid, (int[]){0, dims[1]}, &kind));
    TRY("coordinates", MPI_Cart_coords(grid, size, 2, dims));
    try_communicator("grid", grid);
    MPI_Cart_create(WORLD, 1, (int[]){(size + 1) / 2}, periods, 0, &grid);
    try_communicator("small grid", grid);
}

static void freeing(void) {
    MPI_Comm comm = split(WORLD, 0, -rank);
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int value = -1;
    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, &requests[0]);
    MPI_Issend(&rank, 1, MPI_INT, size - 1 - next, 0, comm, &requests[1]);
    MPI_Comm_free(&comm);
    try_communicator("successor", duplicate(WORLD));
    MPI_Waitall(2, requests, statuses);
    SAY("pending: %d from %d", value, statuses[0].MPI_SOURCE);
    for (int round = 0; round < 300; round++) {
        comm = duplicate(MPI_COMM_SELF);
        MPI_Comm_free(&comm);
    }
    try_communicator("after 300", duplicate(WORLD));
}

static void attributes(void) {
    char text[MPI_MAX_OBJECT_NAME];
    int *bound, found, length, value = rank;
    MPI_Status status;
    MPI_Info info;
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &bound, &found);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, next, *bound, previous, *bound, WORLD, &status);
    SAY("tag bound: %d %d %d, value %d", found, *bound >= 32767, status.MPI_TAG == *bound, value);
    MPI_Comm comms[] = {WORLD, MPI_COMM_SELF, duplicate(WORLD), duplicate(WORLD)};
    MPI_Comm_set_name(comms[3], "mine");
    for (int i = 0; i < LENGTH(comms); i++) {
        MPI_Comm_get_name(comms[i], text, &length);
        SAY("name '%s' %d", text, length);
    }
    MPI_Comm_free(&comms[2]);
    MPI_Comm_free(&comms[3]);
    MPI_Info_create(&info);
    MPI_Info_set(info, "key", "old");
    MPI_Info_set(info, "key", "new");
    MPI_Info_get(info, "other", 9, text, &value);
    MPI_Info_get(info, "key", 9, text, &found);
    MPI_Info_free(&info);
    SAY("info %d %d '%s' null %d", value, found, text, info == MPI_INFO_NULL);
}

static void bad_arguments(void) {
    int value = 0, other;
    float real = 0, result;
    MPI_Comm comm = WORLD;
    MPI_Datatype type = MPI_INT, loose;
    MPI_Group world, group;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_group(WORLD, &world);
    MPI_Type_contiguous(1, MPI_INT, &loose);
    TRY("destination", MPI_Send(&value, 1, MPI_INT, size, 0, WORLD));
    TRY("to anyone", MPI_Send(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD));
    TRY("source", MPI_Recv(&value, 1, MPI_INT, -77, 0, WORLD, MPI_STATUS_IGNORE));
    TRY("any tag", MPI_Send(&value, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD));
    TRY("tag", MPI_Iprobe(0, -77, WORLD, &other, MPI_STATUS_IGNORE));
    TRY("count", MPI_Send(&value, -1, MPI_INT, 0, 0, WORLD));
    TRY("buffer", MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD));
    TRY("null type", MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, WORLD));
    TRY("uncommitted", MPI_Send(&value, 1, loose, 0, 0, WORLD));
    TRY("unattached", MPI_Bsend(&value, 1, MPI_INT, 0, 0, WORLD));
    TRY("null comm", MPI_Barrier(MPI_COMM_NULL));
    TRY("free world", MPI_Comm_free(&comm));
    TRY("free int", MPI_Type_free(&type));
    TRY("free null request", MPI_Request_free(&(MPI_Request){MPI_REQUEST_NULL}));
    TRY("type count", MPI_Type_contiguous(-1, MPI_INT, &type));
    TRY("root", MPI_Bcast(&value, 1, MPI_INT, size, WORLD));
    TRY("null op", MPI_Allreduce(&value, &other, 1, MPI_INT, MPI_OP_NULL, WORLD));
    TRY("float bits", MPI_Allreduce(&real, &result, 1, MPI_FLOAT, MPI_BAND, WORLD));
    TRY("null group", MPI_Group_size(MPI_GROUP_NULL, &value));
    TRY("member", MPI_Group_incl(world, 1, &size, &group));
    TRY("no grid", MPI_Cartdim_get(WORLD, &value));
    TRY("dims", MPI_Dims_create(7, 2, (int[]){2, 0}));
    TRY("null result", MPI_Comm_rank(WORLD, NULL));
    MPI_Type_free(&loose);
    MPI_Group_free(&world);
}

static MPI_Comm watched;

static void handle(MPI_Comm *comm, int *code, ...) {
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(*code, text, &length);
    SAY("handler: %s, watched %d, text %d", class_name(*code), *comm == watched,
        length > 0 && length == (int)strlen(text));
}

static void handlers(void) {
    MPI_Errhandler handler;
    MPI_Comm parent = watched = duplicate(WORLD);
    MPI_Comm_get_errhandler(parent, &handler);
    SAY("inherits return %d", handler == MPI_ERRORS_RETURN);
    MPI_Errhandler_free(&handler);
    MPI_Comm_create_errhandler(handle, &handler);
    MPI_Comm_set_errhandler(parent, handler);
    MPI_Errhandler_free(&handler);
    TRY("handled", MPI_Send(&rank, 1, MPI_INT, size, 0, parent));
    watched = duplicate(parent);
    MPI_Comm_free(&parent);
    TRY("inherited", MPI_Send(&rank, -1, MPI_INT, 0, 0, watched));
    TRY("called", MPI_Comm_call_errhandler(watched, MPI_ERR_OTHER));
    MPI_Comm_free(&watched);
}

int main(int argc, char **argv) {
    start(&argc, &argv);
    splits();
    separate_contexts();
    groups();
    grids();
    freeing();
    attributes();
    bad_arguments();
    handlers();
    return MPI_Finalize();
}
