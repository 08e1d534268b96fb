/* Names that MPI has removed or deprecated, and that MPICH still has. mpi.h includes this. */

typedef MPI_Comm_errhandler_function MPI_Handler_function;

#define MPI_Address MPI_Get_address
#define MPI_Attr_get MPI_Comm_get_attr
#define MPI_Errhandler_create MPI_Comm_create_errhandler
#define MPI_Errhandler_get MPI_Comm_get_errhandler
#define MPI_Errhandler_set MPI_Comm_set_errhandler
#define MPI_Type_hindexed MPI_Type_create_hindexed
#define MPI_Type_hvector MPI_Type_create_hvector
#define MPI_Type_struct MPI_Type_create_struct

static __inline__ int MPI_Type_extent(MPI_Datatype type, MPI_Aint *extent) {
    MPI_Aint lower;
    return MPI_Type_get_extent(type, &lower, extent);
}

static __inline__ int MPI_Type_lb(MPI_Datatype type, MPI_Aint *lower) {
    MPI_Aint extent;
    return MPI_Type_get_extent(type, lower, &extent);
}

static __inline__ int MPI_Type_ub(MPI_Datatype type, MPI_Aint *upper) {
    MPI_Aint lower = 0;
    int code = MPI_Type_get_extent(type, &lower, upper);
    if (code == MPI_SUCCESS) *upper += lower;
    return code;
}
