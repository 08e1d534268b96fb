//! The functions of `mpi.h`, as a C program on this machine would call them.

const PROCESSORS: i32 = 0x1000_0002;
const INT: i32 = 0x2000_0704;

unsafe extern "C" {
    fn MPI_Init(argc: usize, argv: usize) -> i32;
    fn MPI_Bcast(data: *mut i32, count: i32, datatype: i32, root: i32, comm: i32) -> i32;
    fn MPI_Finalize() -> i32;
}

pub fn a_broadcast_reaches_every_rank(rank: i32) {
    let mut data = [rank, 10 * rank];
    // SAFETY: the buffer has two elements.
    let codes = unsafe {
        [
            MPI_Init(0, 0),
            MPI_Bcast(data.as_mut_ptr(), 2, INT, 2, PROCESSORS),
            MPI_Finalize(),
        ]
    };
    assert_eq!((codes, data), ([0; 3], [2, 20]));
}
