//! The functions of `mpi.h`, as a C program on this machine would call them.

const PROCESSORS: i32 = 0x1000_0002;
const INT: i32 = 0x2000_0704;
const SUM: i32 = 0x4000_0002;

unsafe extern "C" {
    fn MPI_Init(argc: usize, argv: usize) -> i32;
    fn MPI_Allreduce(from: *const i32, to: *mut i32, n: i32, ty: i32, op: i32, comm: i32) -> i32;
    fn MPI_Finalize() -> i32;
}

pub fn a_sum_reaches_every_rank(rank: i32) {
    let (mine, mut sums) = ([rank, 10], [0; 2]);
    // SAFETY: both buffers have two elements.
    let codes = unsafe {
        [
            MPI_Init(0, 0),
            MPI_Allreduce(mine.as_ptr(), sums.as_mut_ptr(), 2, INT, SUM, PROCESSORS),
            MPI_Finalize(),
        ]
    };
    assert_eq!((codes, sums), ([0; 3], [3, 30]));
}
