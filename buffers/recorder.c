/* Records a program's trace under MPICH or another MPI, as `rankwire run --trace` would.
 *
 *     rankwire buffers --recorder > recorder.c
 *     mpicc -g main.c recorder.c && RANKWIRE_TRACE=trace.jsonl mpiexec -n 4 ./a.out
 *
 * Each rank keeps its lines in a temporary file, and rank 0 gathers them in MPI_Finalize. Source
 * lines come from addr2line, if that is installed. Only one thread may call MPI.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SELF = 3, FIRST_DERIVED = 4, CONTEXTS = 256, CHUNK = 1 << 16 };

/* Grows `list`, which has `count` items, and gives the new one. */
#define PUSH(list, count) ((list) = grown(list, count, sizeof *(list)), &(list)[(count)++])
#define HERE __builtin_return_address(0)

/* A communicator's context, the digest of its members, and their ranks in the world. */
typedef struct { MPI_Comm handle; unsigned context, group; int *ranks; } Team;
/* A send or a receive. `mode` is null for a receive. */
typedef struct { const char *mode; Team team; int peer, tag; long long bytes; } Half;
/* One that does not block. Its number is 0 while a persistent one has not been started. */
typedef struct { MPI_Request handle; const MPI_Request *home; Half half; long number; int persists; } Request;
typedef struct { void *address; char *keys; } Site;

static FILE *lines;
static int world_rank;
static long started;
static Team *teams;
static Request *requests;
static Site *sites;
static size_t team_count, request_count, site_count;

static void fail(const char *why) {
    fprintf(stderr, "rankwire's recorder: %s\n", why);
    PMPI_Abort(MPI_COMM_WORLD, 1);
}

static void *grown(void *list, size_t count, size_t size) {
    if ((count & (count - 1)) == 0 && !(list = realloc(list, (2 * count + 1) * size))) fail("no memory");
    return list;
}

/* The keys `file` and `line` of the call that returns to `address`, or none. */
static const char *site(void *address) {
    for (size_t k = 0; k < site_count; k++)
        if (sites[k].address == address) return sites[k].keys;
    char text[4096], *keys = NULL, *colon;
    Dl_info info;
    struct link_map *object;
    int is_known = dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) && !*object->l_name;
    snprintf(text, sizeof text, "addr2line -s -e /proc/%d/exe %lx 2>/dev/null", (int)getpid(),
             is_known ? (unsigned long)((uintptr_t)address - 1 - object->l_addr) : 0);
    FILE *answer = popen(text, "r");
    if (answer && fgets(text, sizeof text, answer) && (colon = strrchr(text, ':')) && atoi(colon + 1) > 0) {
        *colon = 0;
        for (char *c = text; *c; c++)
            if (*c == '"' || *c == '\\' || (unsigned char)*c < ' ') *c = '?';
        if (asprintf(&keys, ",\"file\":\"%s\",\"line\":%d", text, atoi(colon + 1)) < 0) keys = NULL;
    }
    if (answer) pclose(answer);
    return (*PUSH(sites, site_count) = (Site){address, keys ? keys : ""}).keys;
}

static void begin(const char *op, unsigned context) {
    fprintf(lines, "{\"rank\":%d,\"op\":\"%s\",\"context\":%u", world_rank, op, context);
}

static void end(void *address) { fprintf(lines, "%s}\n", site(address)); }

/* Communicators. */

static Team describe(MPI_Comm comm, unsigned context) {
    int size;
    MPI_Group own, world;
    PMPI_Comm_size(comm, &size), PMPI_Comm_group(comm, &own), PMPI_Comm_group(MPI_COMM_WORLD, &world);
    /* The ranks stay for good, as a request may outlive its communicator. The digest is FNV-1a. */
    Team team = {comm, context, 2166136261u, malloc(size * sizeof(int))};
    if (!team.ranks) fail("no memory");
    for (int k = 0; k < size; k++) {
        PMPI_Group_translate_ranks(own, 1, &k, world, &team.ranks[k]);
        team.group = (team.group ^ team.ranks[k]) * 16777619u;
    }
    PMPI_Group_free(&own), PMPI_Group_free(&world);
    return team;
}

static Team team_of(MPI_Comm comm) {
    for (size_t k = 0; k < team_count; k++)
        if (teams[k].handle == comm) return teams[k];
    fail("a communicator was made by a call that rankwire does not have");
    return teams[0];
}

/* Gives a new communicator the first context that is free on all who have `called`. */
static void adopt(MPI_Comm called, MPI_Comm made) {
    int used[CONTEXTS] = {0}, context = FIRST_DERIVED;
    for (size_t k = 0; made != MPI_COMM_NULL && k < team_count; k++) used[teams[k].context] = 1;
    PMPI_Allreduce(MPI_IN_PLACE, used, CONTEXTS, MPI_INT, MPI_LOR, called);
    while (context < CONTEXTS && used[context]) context++;
    if (context == CONTEXTS) fail("there are more communicators than rankwire allows");
    if (made != MPI_COMM_NULL) *PUSH(teams, team_count) = describe(made, context);
}

static void collective(const char *op, Team team, int root, void *address) {
    begin(op, team.context);
    if (team.context >= FIRST_DERIVED) fprintf(lines, ",\"group\":%u", team.group);
    if (root >= 0) fprintf(lines, ",\"root\":%d", team.ranks[root]);
    end(address);
}

/* Messages. */

static Half half(const char *mode, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
    int size;
    PMPI_Type_size(type, &size);
    return (Half){mode, team_of(comm), peer, tag, (long long)count * size};
}

/* Its three keys. A wildcard is null. */
static void envelope(Team team, int peer, int tag, long long bytes) {
    peer == MPI_ANY_SOURCE ? fputs("\"peer\":null", lines) : fprintf(lines, "\"peer\":%d", team.ranks[peer]);
    tag == MPI_ANY_TAG ? fputs(",\"tag\":null", lines) : fprintf(lines, ",\"tag\":%d", tag);
    if (bytes >= 0) fprintf(lines, ",\"bytes\":%lld", bytes);
}

static void found(Team team, const MPI_Status *status) {
    int bytes;
    PMPI_Get_count(status, MPI_BYTE, &bytes);
    envelope(team, status->MPI_SOURCE, status->MPI_TAG, bytes);
}

static void asked(Half it) {
    fputs(",\"asked\":{", lines), envelope(it.team, it.peer, it.tag, it.bytes), fputs("}", lines);
}

/* A receive that has ended has a `status`. A `request` of 0 is none. */
static void record(const char *op, Half it, const MPI_Status *status, long request, void *address) {
    if (it.peer == MPI_PROC_NULL) return;
    begin(op, it.team.context), fputs(",", lines);
    !it.mode && status ? found(it.team, status) : envelope(it.team, it.peer, it.tag, it.bytes);
    it.mode ? (void)fprintf(lines, ",\"mode\":\"%s\"", it.mode) : asked(it);
    if (it.mode && !strcmp(it.mode, "buffered")) fputs(",\"detached\":true", lines);
    if (request) fprintf(lines, ",\"request\":%ld", request);
    end(address);
}

static void exchange(Half send, Half receive, const MPI_Status *status, void *address) {
    if (send.peer == MPI_PROC_NULL || receive.peer == MPI_PROC_NULL)
        return record("send", send, NULL, 0, address), record("recv", receive, status, 0, address);
    begin("sendrecv", send.team.context), fputs(",", lines), envelope(send.team, send.peer, send.tag, send.bytes);
    asked(receive), fputs(",\"received\":{", lines), found(receive.team, status), fputs("}", lines), end(address);
}

/* Requests. */

static void start(Request *it, void *address) {
    if (it->half.peer == MPI_PROC_NULL) return;
    record(it->half.mode ? "isend" : "irecv", it->half, NULL, it->number = ++started, address);
    /* Nothing waits for a buffered send but MPI_Buffer_detach. */
    if (it->half.mode && !strcmp(it->half.mode, "buffered")) it->number = 0;
}

static void make(const MPI_Request *home, Half it, int persists, void *address) {
    Request *request = PUSH(requests, request_count);
    *request = (Request){*home, home, it, 0, persists};
    if (!persists) start(request, address);
}

/* Requests that were complete from the start may share a handle, so where it is kept comes first. */
static Request *find(MPI_Request handle, const MPI_Request *home) {
    Request *oldest = NULL;
    for (size_t k = 0; k < request_count; k++) {
        if (requests[k].handle != handle) continue;
        if (requests[k].home == home) return &requests[k];
        if (!oldest) oldest = &requests[k];
    }
    return oldest;
}

static void finish(const char *op, MPI_Request handle, const MPI_Request *home, const MPI_Status *status, void *address) {
    Request *it = find(handle, home);
    int is_cancelled = 0;
    if (!it) return;
    if (it->number && status) PMPI_Test_cancelled(status, &is_cancelled);
    if (it->number) record(is_cancelled ? "cancel" : op, it->half, is_cancelled ? NULL : status, it->number, address);
    it->number = 0;
    if (!it->persists || !status) memmove(it, it + 1, (&requests[--request_count] - it) * sizeof *it);
}

/* The handles from before a call that ends requests, and room for the statuses if the program has none. */
typedef struct { MPI_Request *before; MPI_Status *statuses, *spare; } Batch;

static Batch batch(int count, const MPI_Request *all, MPI_Status *statuses, int ignores) {
    Batch it = {malloc((count + 1) * sizeof *all), statuses, malloc((count + 1) * sizeof *statuses)};
    if (!it.before || !it.spare) fail("no memory");
    memcpy(it.before, all, count * sizeof *all);
    if (ignores) it.statuses = it.spare;
    return it;
}

/* So many have ended: those of `indices`, or else the first. */
static int conclude(int result, const char *op, Batch it, const MPI_Request *all, int ended, const int *indices, void *address) {
    for (int k = 0; result == MPI_SUCCESS && k < ended; k++) {
        int index = indices ? indices[k] : k;
        if (index != MPI_UNDEFINED) finish(op, it.before[index], &all[index], &it.statuses[k], address);
    }
    free(it.before), free(it.spare);
    return result;
}

/* MPI's functions. `then` is done if the real one succeeds. */

#define WRAP(name, parameters, arguments, first, then) \
    int MPI_##name parameters { \
        first; \
        int result = PMPI_##name arguments; \
        if (result == MPI_SUCCESS) { then; } \
        return result; \
    }
#define STATUS MPI_Status own; if (status == MPI_STATUS_IGNORE) status = &own
#define POINT int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm
#define HALF(mode) half(mode, count, type, peer, tag, comm)
#define MAKES(name, Data, mode, persists) \
    WRAP(name, (Data data, POINT, MPI_Request *request), (data, count, type, peer, tag, comm, request), , \
         make(request, HALF(mode), persists, HERE))
#define SENDS(blocking, immediate, mode) \
    WRAP(blocking, (const void *data, POINT), (data, count, type, peer, tag, comm), , \
         Request it = {.half = HALF(mode)}; \
         strcmp(mode, "buffered") ? record("send", it.half, NULL, 0, HERE) : start(&it, HERE)) \
    MAKES(immediate, const void *, mode, 0) MAKES(blocking##_init, const void *, mode, 1)

SENDS(Send, Isend, "standard")
SENDS(Ssend, Issend, "synchronous")
SENDS(Bsend, Ibsend, "buffered")
SENDS(Rsend, Irsend, "ready")
MAKES(Irecv, void *, NULL, 0)
MAKES(Recv_init, void *, NULL, 1)
WRAP(Recv, (void *data, POINT, MPI_Status *status), (data, count, type, peer, tag, comm, status), STATUS,
     record("recv", HALF(NULL), status, 0, HERE))
WRAP(Sendrecv, (const void *sent, int number, MPI_Datatype kind, int to, int mark, void *data, POINT, MPI_Status *status),
     (sent, number, kind, to, mark, data, count, type, peer, tag, comm, status), STATUS,
     exchange(half("standard", number, kind, to, mark, comm), HALF(NULL), status, HERE))
WRAP(Sendrecv_replace, (void *data, int count, MPI_Datatype type, int to, int mark, int peer, int tag, MPI_Comm comm, MPI_Status *status),
     (data, count, type, to, mark, peer, tag, comm, status), STATUS,
     exchange(half("standard", count, type, to, mark, comm), HALF(NULL), status, HERE))
WRAP(Probe, (int peer, int tag, MPI_Comm comm, MPI_Status *status), (peer, tag, comm, status), STATUS,
     record("probe", half(NULL, -1, MPI_BYTE, peer, tag, comm), status, 0, HERE))
WRAP(Iprobe, (int peer, int tag, MPI_Comm comm, int *flag, MPI_Status *status), (peer, tag, comm, flag, status), STATUS,
     if (*flag) record("iprobe", half(NULL, -1, MPI_BYTE, peer, tag, comm), status, 0, HERE))
WRAP(Buffer_detach, (void *buffer, int *size), (buffer, size), , begin("fence", 0); end(HERE))
WRAP(Start, (MPI_Request *request), (request), , start(find(*request, request), HERE))
WRAP(Startall, (int count, MPI_Request all[]), (count, all), ,
     for (int k = 0; k < count; k++) start(find(all[k], &all[k]), HERE))
WRAP(Request_free, (MPI_Request *request), (request), MPI_Request handle = *request,
     finish("request_free", handle, request, NULL, HERE))

#define ENDS(name, op, parameters, arguments, count, ignored, ended, indices) \
    int MPI_##name parameters { \
        Batch it = batch(count, all, statuses, statuses == ignored); \
        statuses = it.statuses; \
        int result = PMPI_##name arguments; \
        return conclude(result, op, it, all, ended, indices, HERE); \
    }
#define SOME(name, op) \
    ENDS(name, op, (int count, MPI_Request all[], int *ended, int indices[], MPI_Status *statuses), \
         (count, all, ended, indices, statuses), count, MPI_STATUSES_IGNORE, *ended, indices)

ENDS(Wait, "wait", (MPI_Request *all, MPI_Status *statuses), (all, statuses), 1, MPI_STATUS_IGNORE, 1, NULL)
ENDS(Test, "test", (MPI_Request *all, int *flag, MPI_Status *statuses), (all, flag, statuses), 1, MPI_STATUS_IGNORE, !!*flag, NULL)
ENDS(Waitall, "wait", (int count, MPI_Request all[], MPI_Status *statuses), (count, all, statuses), count, MPI_STATUSES_IGNORE, count, NULL)
ENDS(Testall, "test", (int count, MPI_Request all[], int *flag, MPI_Status *statuses), (count, all, flag, statuses), count,
     MPI_STATUSES_IGNORE, *flag ? count : 0, NULL)
ENDS(Waitany, "waitany", (int count, MPI_Request all[], int *index, MPI_Status *statuses), (count, all, index, statuses), count,
     MPI_STATUS_IGNORE, 1, index)
ENDS(Testany, "test", (int count, MPI_Request all[], int *index, int *flag, MPI_Status *statuses), (count, all, index, flag, statuses),
     count, MPI_STATUS_IGNORE, !!*flag, index)
SOME(Waitsome, "waitany")
SOME(Testsome, "test")

#define TOGETHER(name, op, root, parameters, arguments) WRAP(name, parameters, arguments, , collective(op, team_of(comm), root, HERE))
#define OUT const void *a, int n, MPI_Datatype t
#define IN void *b, int m, MPI_Datatype u
#define OUTS const void *a, const int ns[], const int at[], MPI_Datatype t
#define INS void *b, const int ms[], const int to[], MPI_Datatype u
#define REDUCES(name, op, Count) \
    TOGETHER(name, op, -1, (const void *a, void *b, Count n, MPI_Datatype t, MPI_Op o, MPI_Comm comm), (a, b, n, t, o, comm))

TOGETHER(Barrier, "barrier", -1, (MPI_Comm comm), (comm))
TOGETHER(Bcast, "bcast", root, (IN, int root, MPI_Comm comm), (b, m, u, root, comm))
TOGETHER(Gather, "gather", root, (OUT, IN, int root, MPI_Comm comm), (a, n, t, b, m, u, root, comm))
TOGETHER(Gatherv, "gather", root, (OUT, INS, int root, MPI_Comm comm), (a, n, t, b, ms, to, u, root, comm))
TOGETHER(Scatter, "scatter", root, (OUT, IN, int root, MPI_Comm comm), (a, n, t, b, m, u, root, comm))
TOGETHER(Scatterv, "scatter", root, (OUTS, IN, int root, MPI_Comm comm), (a, ns, at, t, b, m, u, root, comm))
TOGETHER(Allgather, "allgather", -1, (OUT, IN, MPI_Comm comm), (a, n, t, b, m, u, comm))
TOGETHER(Allgatherv, "allgather", -1, (OUT, INS, MPI_Comm comm), (a, n, t, b, ms, to, u, comm))
TOGETHER(Alltoall, "alltoall", -1, (OUT, IN, MPI_Comm comm), (a, n, t, b, m, u, comm))
TOGETHER(Alltoallv, "alltoall", -1, (OUTS, INS, MPI_Comm comm), (a, ns, at, t, b, ms, to, u, comm))
TOGETHER(Reduce, "reduce", root, (const void *a, void *b, int n, MPI_Datatype t, MPI_Op o, int root, MPI_Comm comm), (a, b, n, t, o, root, comm))
REDUCES(Allreduce, "allreduce", int)
REDUCES(Reduce_scatter, "reduce_scatter", const int *)
REDUCES(Reduce_scatter_block, "reduce_scatter", int)
REDUCES(Scan, "scan", int)
REDUCES(Exscan, "exscan", int)

#define FOUNDS(name, op, times, parameters, arguments) \
    WRAP(name, parameters, arguments, , \
         for (int k = 0; k < times; k++) collective(op, team_of(comm), -1, HERE); \
         adopt(comm, *made))

FOUNDS(Comm_dup, "comm_dup", 1, (MPI_Comm comm, MPI_Comm *made), (comm, made))
FOUNDS(Comm_split, "comm_split", 2, (MPI_Comm comm, int colour, int key, MPI_Comm *made), (comm, colour, key, made))
FOUNDS(Comm_split_type, "comm_split", 2, (MPI_Comm comm, int kind, int key, MPI_Info info, MPI_Comm *made), (comm, kind, key, info, made))
FOUNDS(Comm_create, "comm_create", 1, (MPI_Comm comm, MPI_Group group, MPI_Comm *made), (comm, group, made))
FOUNDS(Cart_create, "comm_create", 1, (MPI_Comm comm, int count, const int sizes[], const int wraps[], int may_reorder, MPI_Comm *made),
       (comm, count, sizes, wraps, 0 * may_reorder, made))
FOUNDS(Cart_sub, "comm_create", 1, (MPI_Comm comm, const int kept[], MPI_Comm *made), (comm, kept, made))
WRAP(Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made), (comm, group, tag, made), ,
     if (*made == MPI_COMM_NULL) return result;
     adopt(*made, *made);
     begin("comm_create", team_of(comm).context); fprintf(lines, ",\"group\":%u", team_of(*made).group); end(HERE))
WRAP(Comm_free, (MPI_Comm *comm), (comm), MPI_Comm handle = *comm,
     for (size_t k = 0; k < team_count; k++) if (teams[k].handle == handle) teams[k] = teams[--team_count])

/* A trace without these calls would give a plan that does not hold. */
#define REFUSED(name, ...) \
    int MPI_##name(__VA_ARGS__) { return fail("it cannot record MPI_" #name ": trace this program with rankwire"), MPI_ERR_OTHER; }
#pragma GCC diagnostic ignored "-Wunused-parameter"
REFUSED(Mprobe, int peer, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
REFUSED(Improbe, int peer, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status)
REFUSED(Win_fence, int assertion, MPI_Win window)

static void open_trace(void) {
    PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    if (!(lines = tmpfile())) fail("it cannot make a temporary file");
    *PUSH(teams, team_count) = describe(MPI_COMM_WORLD, 0);
    *PUSH(teams, team_count) = describe(MPI_COMM_SELF, SELF);
}

WRAP(Init, (int *count, char ***arguments), (count, arguments), , open_trace())
WRAP(Init_thread, (int *count, char ***arguments, int wanted, int *given), (count, arguments, wanted, given), , open_trace())

int MPI_Finalize(void) {
    static char chunk[CHUNK];
    const char *path = getenv("RANKWIRE_TRACE");
    FILE *trace = world_rank == 0 ? fopen(path ? path : "trace.jsonl", "w") : NULL;
    int ranks;
    MPI_Comm own;
    PMPI_Comm_dup(MPI_COMM_WORLD, &own), PMPI_Comm_size(own, &ranks);
    if ((world_rank == 0 && !trace) || fflush(lines) || ferror(lines)) fail("it cannot write the trace");
    rewind(lines);
    for (int rank = 0; rank < ranks; rank++) {
        /* A short chunk is a rank's last. */
        for (int length = CHUNK; length == CHUNK && (rank == world_rank || trace);) {
            MPI_Status status;
            if (rank == world_rank) length = fread(chunk, 1, CHUNK, lines);
            else PMPI_Recv(chunk, CHUNK, MPI_BYTE, rank, 0, own, &status), PMPI_Get_count(&status, MPI_BYTE, &length);
            if (trace) fwrite(chunk, 1, length, trace);
            else PMPI_Ssend(chunk, length, MPI_BYTE, 0, 0, own);
        }
    }
    if (trace && (ferror(trace) | fclose(trace))) fail("it cannot write the trace");
    PMPI_Comm_free(&own);
    return PMPI_Finalize();
}
