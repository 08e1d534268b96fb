/* Ly, Saldaña and Chow's extensions, in plain MPI. With `mpicc -include mpi_extensions.h`, a
 * program that uses them runs under MPICH. rankwire's own mpi.h has them already.
 */
#ifndef RANKWIRE_MPI_EXTENSIONS_H
#define RANKWIRE_MPI_EXTENSIONS_H

#include <mpi.h>

#ifndef RANKWIRE
#include <stddef.h>
#include <stdint.h>

typedef int (*MPI_Function)();

/* A request's address, or null for MPI_REQUEST_NULL, which may be a number or a pointer. */
static inline MPI_Request *MPIX_Place(intptr_t request) {
    return request == (intptr_t)MPI_REQUEST_NULL ? NULL : (MPI_Request *)request;
}

/* Starts what `function` would, and frees the request if there is no place for it. */
static inline int MPIX_Start(MPI_Function function, const void *buffer, int size, MPI_Datatype type,
                             int rank, int tag, MPI_Comm comm, MPI_Request *request) {
    typedef int (*Send)(const void *, int, MPI_Datatype, int, int, MPI_Comm);
    typedef int (*Start)(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
    MPI_Request own, *place = request ? request : &own;
    int code;

    *place = MPI_REQUEST_NULL;
    if (function == (MPI_Function)MPI_Recv)
        return MPI_Recv((void *)buffer, size, type, rank, tag, comm, MPI_STATUS_IGNORE);
    if (function == (MPI_Function)MPI_Send || function == (MPI_Function)MPI_Ssend ||
        function == (MPI_Function)MPI_Rsend)
        return ((Send)function)(buffer, size, type, rank, tag, comm);
    if (function == (MPI_Function)MPI_Irecv)
        code = MPI_Irecv((void *)buffer, size, type, rank, tag, comm, place);
    else
        code = ((Start)function)(buffer, size, type, rank, tag, comm, place);
    return code == MPI_SUCCESS && !request ? MPI_Request_free(&own) : code;
}

static inline int MPIX_Coalesce(const MPI_Function *functions, int count, void *const *buffers,
                                const int *sizes, const MPI_Datatype *types, const int *ranks,
                                const int *tags, const MPI_Comm *comms, MPI_Request *requests) {
    int code = MPI_SUCCESS;
    for (int k = 0; k < count && code == MPI_SUCCESS; k++)
        code = MPIX_Start(functions[k], buffers[k], sizes[k], types[k], ranks[k], tags[k], comms[k],
                          requests ? &requests[k] : NULL);
    return code;
}

#define MPIX_CALL(function, buffer, size, type, rank, tag, comm, request)   \
    MPIX_Start((MPI_Function)function, buffer, size, type, rank, tag, comm, \
               MPIX_Place((intptr_t)(request)))
#define MPI_Isend(...) MPIX_CALL(MPI_Isend, __VA_ARGS__)
#define MPI_Issend(...) MPIX_CALL(MPI_Issend, __VA_ARGS__)
#define MPI_Ibsend(...) MPIX_CALL(MPI_Ibsend, __VA_ARGS__)
#define MPI_Irsend(...) MPIX_CALL(MPI_Irsend, __VA_ARGS__)
#define MPI_Irecv(...) MPIX_CALL(MPI_Irecv, __VA_ARGS__)
#define MPI_Coalesce(functions, count, buffers, sizes, types, ranks, tags, comms, requests) \
    MPIX_Coalesce(functions, count, buffers, sizes, types, ranks, tags, comms,              \
                  MPIX_Place((intptr_t)(requests)))

#endif
#endif
