/* MPI for rankwire's processors: a C face on the Rust firmware library.
 *
 * It declares only what the library has, so any other call fails to link, by name.
 */
#ifndef RANKWIRE_MPI_H
#define RANKWIRE_MPI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RANKWIRE 1
#define MPI_VERSION 3
#define MPI_SUBVERSION 1

typedef long MPI_Aint;
typedef long long MPI_Offset;
typedef long long MPI_Count;

/* Handles are integers, so they can be case labels and initialise statics. */
typedef int MPI_Comm;
typedef int MPI_Datatype;
typedef int MPI_Errhandler;
typedef int MPI_Group;
typedef int MPI_Info;
typedef int MPI_Message;
typedef int MPI_Op;
typedef int MPI_Request;
typedef int MPI_Win;

typedef struct MPI_Status {
    int MPI_SOURCE;
    int MPI_TAG;
    int MPI_ERROR;
    int rankwire_bytes;
    int rankwire_cancelled;
} MPI_Status;

#define MPI_COMM_NULL ((MPI_Comm)0)
#define MPI_DATATYPE_NULL ((MPI_Datatype)0)
#define MPI_ERRHANDLER_NULL ((MPI_Errhandler)0)
#define MPI_GROUP_NULL ((MPI_Group)0)
#define MPI_INFO_NULL ((MPI_Info)0)
#define MPI_MESSAGE_NULL ((MPI_Message)0)
#define MPI_OP_NULL ((MPI_Op)0)
#define MPI_WIN_NULL ((MPI_Win)0)
/* A null pointer too: in place of a request's address, it means fire and forget. */
#define MPI_REQUEST_NULL 0

#define MPI_BOTTOM ((void *)0)
#define MPI_IN_PLACE ((void *)-1)
#define MPI_STATUS_IGNORE ((MPI_Status *)0)
#define MPI_STATUSES_IGNORE ((MPI_Status *)0)

#define MPI_COMM_WORLD ((MPI_Comm)0x10000000)
#define MPI_COMM_SELF ((MPI_Comm)0x10000001)
/* The world without its engines. */
#define MPIX_COMM_PROCESSORS ((MPI_Comm)0x10000002)
#define MPI_GROUP_EMPTY ((MPI_Group)0x30000000)
#define MPI_MESSAGE_NO_PROC ((MPI_Message)0x78000000)
#define MPI_ERRORS_ARE_FATAL ((MPI_Errhandler)0x50000000)
#define MPI_ERRORS_RETURN ((MPI_Errhandler)0x50000001)
#define MPI_ERRORS_ABORT ((MPI_Errhandler)0x50000002)

#define MPI_CHAR ((MPI_Datatype)0x20000001)
#define MPI_SIGNED_CHAR ((MPI_Datatype)0x20000101)
#define MPI_UNSIGNED_CHAR ((MPI_Datatype)0x20000201)
#define MPI_BYTE ((MPI_Datatype)0x20000301)
#define MPI_WCHAR ((MPI_Datatype)0x20000404)
#define MPI_SHORT ((MPI_Datatype)0x20000502)
#define MPI_UNSIGNED_SHORT ((MPI_Datatype)0x20000602)
#define MPI_INT ((MPI_Datatype)0x20000704)
#define MPI_UNSIGNED ((MPI_Datatype)0x20000804)
#define MPI_LONG ((MPI_Datatype)0x20000904)
#define MPI_UNSIGNED_LONG ((MPI_Datatype)0x20000a04)
#define MPI_LONG_LONG_INT ((MPI_Datatype)0x20000b08)
#define MPI_UNSIGNED_LONG_LONG ((MPI_Datatype)0x20000c08)
#define MPI_FLOAT ((MPI_Datatype)0x20000d04)
#define MPI_DOUBLE ((MPI_Datatype)0x20000e08)
#define MPI_LONG_DOUBLE ((MPI_Datatype)0x20000f10)
#define MPI_INT8_T ((MPI_Datatype)0x20001001)
#define MPI_INT16_T ((MPI_Datatype)0x20001102)
#define MPI_INT32_T ((MPI_Datatype)0x20001204)
#define MPI_INT64_T ((MPI_Datatype)0x20001308)
#define MPI_UINT8_T ((MPI_Datatype)0x20001401)
#define MPI_UINT16_T ((MPI_Datatype)0x20001502)
#define MPI_UINT32_T ((MPI_Datatype)0x20001604)
#define MPI_UINT64_T ((MPI_Datatype)0x20001708)
#define MPI_C_BOOL ((MPI_Datatype)0x20001801)
#define MPI_C_FLOAT_COMPLEX ((MPI_Datatype)0x20001908)
#define MPI_C_DOUBLE_COMPLEX ((MPI_Datatype)0x20001a10)
#define MPI_C_LONG_DOUBLE_COMPLEX ((MPI_Datatype)0x20001b20)
#define MPI_AINT ((MPI_Datatype)0x20001c04)
#define MPI_OFFSET ((MPI_Datatype)0x20001d08)
#define MPI_COUNT ((MPI_Datatype)0x20001e08)
#define MPI_PACKED ((MPI_Datatype)0x20001f01)
#define MPI_SHORT_INT ((MPI_Datatype)0x21002002)
#define MPI_2INT ((MPI_Datatype)0x21002104)
#define MPI_LONG_INT ((MPI_Datatype)0x21002204)
#define MPI_FLOAT_INT ((MPI_Datatype)0x21002304)
#define MPI_DOUBLE_INT ((MPI_Datatype)0x21002408)
#define MPI_LONG_DOUBLE_INT ((MPI_Datatype)0x21002510)
#define MPI_LONG_LONG MPI_LONG_LONG_INT
#define MPI_C_COMPLEX MPI_C_FLOAT_COMPLEX
/* Fortran's, which programs in C use too. */
#define MPI_INTEGER MPI_INT
#define MPI_REAL MPI_FLOAT
#define MPI_DOUBLE_PRECISION MPI_DOUBLE
#define MPI_COMPLEX MPI_C_FLOAT_COMPLEX
#define MPI_DOUBLE_COMPLEX MPI_C_DOUBLE_COMPLEX

#define MPI_MAX ((MPI_Op)0x40000000)
#define MPI_MIN ((MPI_Op)0x40000001)
#define MPI_SUM ((MPI_Op)0x40000002)
#define MPI_PROD ((MPI_Op)0x40000003)
#define MPI_LAND ((MPI_Op)0x40000004)
#define MPI_BAND ((MPI_Op)0x40000005)
#define MPI_LOR ((MPI_Op)0x40000006)
#define MPI_BOR ((MPI_Op)0x40000007)
#define MPI_LXOR ((MPI_Op)0x40000008)
#define MPI_BXOR ((MPI_Op)0x40000009)
#define MPI_MINLOC ((MPI_Op)0x4000000a)
#define MPI_MAXLOC ((MPI_Op)0x4000000b)
#define MPI_REPLACE ((MPI_Op)0x4000000c)

#define MPI_SUCCESS 0
#define MPI_ERR_BUFFER 1
#define MPI_ERR_COUNT 2
#define MPI_ERR_TYPE 3
#define MPI_ERR_TAG 4
#define MPI_ERR_COMM 5
#define MPI_ERR_RANK 6
#define MPI_ERR_ROOT 7
#define MPI_ERR_GROUP 8
#define MPI_ERR_OP 9
#define MPI_ERR_TOPOLOGY 10
#define MPI_ERR_DIMS 11
#define MPI_ERR_ARG 12
#define MPI_ERR_UNKNOWN 13
#define MPI_ERR_TRUNCATE 14
#define MPI_ERR_OTHER 15
#define MPI_ERR_INTERN 16
#define MPI_ERR_IN_STATUS 17
#define MPI_ERR_PENDING 18
#define MPI_ERR_REQUEST 19
#define MPI_ERR_KEYVAL 20
#define MPI_ERR_NO_MEM 21
#define MPI_ERR_BASE 22
#define MPI_ERR_INFO 23
#define MPI_ERR_INFO_KEY 24
#define MPI_ERR_INFO_VALUE 25
#define MPI_ERR_WIN 26
#define MPI_ERR_SIZE 27
#define MPI_ERR_DISP 28
#define MPI_ERR_ASSERT 29
#define MPI_ERR_RMA_SYNC 30
#define MPI_ERR_RMA_RANGE 31
#define MPI_ERR_LASTCODE 31

#define MPI_PROC_NULL (-1)
#define MPI_ANY_SOURCE (-2)
#define MPI_ANY_TAG (-1)
#define MPI_UNDEFINED (-32766)
#define MPI_BSEND_OVERHEAD 16

#define MPI_MAX_PROCESSOR_NAME 128
#define MPI_MAX_LIBRARY_VERSION_STRING 128
#define MPI_MAX_ERROR_STRING 128
#define MPI_MAX_OBJECT_NAME 128
#define MPI_MAX_INFO_KEY 255
#define MPI_MAX_INFO_VAL 1024

#define MPI_THREAD_SINGLE 0
#define MPI_THREAD_FUNNELED 1
#define MPI_THREAD_SERIALIZED 2
#define MPI_THREAD_MULTIPLE 3

#define MPI_IDENT 0
#define MPI_CONGRUENT 1
#define MPI_SIMILAR 2
#define MPI_UNEQUAL 3

#define MPI_GRAPH 1
#define MPI_CART 2
#define MPI_DIST_GRAPH 3
#define MPI_COMM_TYPE_SHARED 1
#define MPI_ORDER_C 56
#define MPI_ORDER_FORTRAN 57

#define MPI_KEYVAL_INVALID 0
#define MPI_TAG_UB 1
#define MPI_HOST 2
#define MPI_IO 3
#define MPI_WTIME_IS_GLOBAL 4
#define MPI_UNIVERSE_SIZE 5
#define MPI_LASTUSEDCODE 6
#define MPI_APPNUM 7
#define MPI_WIN_BASE 8
#define MPI_WIN_SIZE 9
#define MPI_WIN_DISP_UNIT 10
#define MPI_WIN_CREATE_FLAVOR 11
#define MPI_WIN_MODEL 12

#define MPI_WIN_FLAVOR_CREATE 1
#define MPI_WIN_FLAVOR_ALLOCATE 2
#define MPI_WIN_FLAVOR_DYNAMIC 3
#define MPI_WIN_FLAVOR_SHARED 4
#define MPI_WIN_SEPARATE 1
#define MPI_WIN_UNIFIED 2

#define MPI_MODE_NOCHECK 1024
#define MPI_MODE_NOSTORE 2048
#define MPI_MODE_NOPUT 4096
#define MPI_MODE_NOPRECEDE 8192
#define MPI_MODE_NOSUCCEED 16384

#define MPI_Aint_add(base, displacement) ((MPI_Aint)(base) + (MPI_Aint)(displacement))
#define MPI_Aint_diff(first, second) ((MPI_Aint)(first) - (MPI_Aint)(second))

typedef void MPI_User_function(void *in, void *inout, int *count, MPI_Datatype *type);
typedef void MPI_Comm_errhandler_function(MPI_Comm *comm, int *code, ...);
typedef void MPI_Win_errhandler_function(MPI_Win *win, int *code, ...);
/* Any send or receive, for MPI_Coalesce. */
typedef int (*MPI_Function)();

#include "rankwire/calls.h"
#include "rankwire/removed.h"

#ifdef __cplusplus
}
#endif

#endif
