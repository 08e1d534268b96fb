//! The collectives that combine data.

use core::ops::Range;
use core::ptr;

use super::{Outcome, op};
use crate::c::comm::{Comm, call, call_quickly};
use crate::c::constants::*;
use crate::c::datatype::{Data, Datatype, Scratch};
use crate::c::errhandler;
use crate::c::fault::{Fault, Result, natural};
use crate::c::pointer::{Address, Pointer};
use crate::raw::{self, Reduction};

/// Takes the input, the output and the operation.
type Body<'a> = &'a dyn Fn(*const u8, *mut u8, &Reduction) -> Outcome;

/// What a reduction works on. Each buffer has its count of elements.
#[derive(Clone, Copy)]
struct Operands {
    input: (Address, usize),
    output: (Address, usize),
    datatype: i32,
    op: i32,
}

impl Operands {
    /// As many results as inputs, if this rank `gets` any.
    #[inline]
    fn new(
        input: Address,
        output: Address,
        count: i32,
        gets: bool,
        datatype: i32,
        op: i32,
    ) -> Result<Self> {
        let count = natural(count, MPI_ERR_COUNT)?;
        Ok(Self {
            input: (if input.is_in_place() { output } else { input }, count),
            output: if gets {
                (output, count)
            } else {
                (Address::NULL, 0)
            },
            datatype,
            op,
        })
    }

    #[inline(never)]
    fn reduce(self, body: Body) -> Result {
        let datatype = Datatype::committed(self.datatype)?;
        let data = |(address, count)| Data::of(address, count, datatype.clone());
        let (input, output) = (data(self.input)?, data(self.output)?);
        let in_place =
            |reduction: &Reduction| Ok(body(self.input.0.get(), self.output.0.get(), reduction)?);
        if let Some(reduction) = op::predefined(self.op, self.datatype) {
            return in_place(reduction);
        }

        let (function, shape) = (op::own(self.op)?, datatype.shape());
        let cycles = (20 + 2 * shape.size).try_into().unwrap_or(u16::MAX);
        // SAFETY: the program gave it as a function on elements of this type.
        let call = |left, right, count| unsafe {
            function(left, right, &mut (count as i32), &mut { self.datatype });
        };
        if shape.start == 0 && shape.is_one_piece(2) {
            // SAFETY: it is used as the operation on elements of that size.
            let combine = unsafe { raw::in_out(shape.size, call) };
            return in_place(&Reduction::new(shape.size, cycles, &combine));
        }

        // The elements travel packed, and are spread out again for each call of the function.
        let combine = |left, right, out: *mut u8, count| {
            let spread = |packed| Spread::new(packed, count, &datatype);
            match spread(left).and_then(|left| Ok((left, spread(right)?))) {
                Ok((left, right)) => {
                    call(left.base, right.base, count);
                    // SAFETY: `out` has room for so many packed elements.
                    unsafe { right.data.pack(out) };
                }
                Err(fault) => errhandler::fail("a reduction", &fault),
            }
        };
        let (packed, results) = (input.packed()?, Scratch::new(output.bytes)?);
        body(
            packed.start(),
            results.start(),
            &Reduction::new(shape.size, cycles, &combine),
        )?;
        // SAFETY: the reduction has filled it.
        unsafe { output.unpack(results.bytes()) };
        Ok(())
    }
}

/// Elements laid out as their type says, in memory of their own.
struct Spread {
    base: *mut u8,
    data: Data,
    _memory: Scratch,
}

impl Spread {
    fn new(packed: *const u8, count: usize, datatype: &Datatype) -> Result<Self> {
        const ALIGN: isize = 16;
        let element = datatype.shape();
        let whole = element.repeated(count, element.extent());
        let whole = whole.ok_or_else(|| Fault::invalid(MPI_ERR_COUNT, count as i32))?;
        // The function may copy whole structs, with the padding at either end.
        let (start, end) = whole.hull();
        let start = start - start.rem_euclid(ALIGN);
        let memory = Scratch::new(end.abs_diff(start))?;
        let base = memory.start().wrapping_offset(-start);
        // SAFETY: the memory covers those elements, and the caller has them packed.
        unsafe {
            let data = Data::at(base, count, datatype.clone())?;
            data.unpack(ptr::slice_from_raw_parts(packed, data.bytes));
            Ok(Self {
                base,
                data,
                _memory: memory,
            })
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Reduce(
    input: Address,
    output: Address,
    count: i32,
    datatype: i32,
    op: i32,
    root: i32,
    comm: i32,
) -> i32 {
    call("MPI_Reduce", comm, |comm| {
        let is_root = comm.rank() == root;
        if input.is_in_place() && !is_root {
            return Err(Fault::new(
                MPI_ERR_BUFFER,
                "only the root may give MPI_IN_PLACE",
            ));
        }
        // SAFETY: here and below, `raw` gets only the program's buffers and their copies.
        Operands::new(input, output, count, is_root, datatype, op)?.reduce(
            &|input, output, it| unsafe {
                raw::reduce(comm, root, input, output, count as usize, it)
            },
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Allreduce(
    input: Address,
    output: Address,
    count: i32,
    datatype: i32,
    op: i32,
    comm: i32,
) -> i32 {
    call_quickly("MPI_Allreduce", comm, |comm| {
        // SAFETY: as for `MPI_Reduce`.
        let body = |input, output, it: &Reduction| unsafe {
            raw::all_reduce(comm, input, output, count as usize, it)
        };
        let source = if input.is_in_place() { output } else { input };
        // Iterative solvers wait for this call in every step, so it has a short way.
        if Data::simple(output, count, datatype).is_some()
            && !source.get().is_null()
            && let Some(reduction) = op::predefined(op, datatype)
        {
            return Ok(body(source.get(), output.get(), reduction)?);
        }
        Operands::new(input, output, count, true, datatype, op)?.reduce(&body)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Scan(
    input: Address,
    output: Address,
    count: i32,
    datatype: i32,
    op: i32,
    comm: i32,
) -> i32 {
    call("MPI_Scan", comm, |comm| {
        // SAFETY: as for `MPI_Reduce`.
        Operands::new(input, output, count, true, datatype, op)?.reduce(
            &|input, output, it| unsafe { raw::scan(comm, input, output, count as usize, it) },
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Exscan(
    input: Address,
    output: Address,
    count: i32,
    datatype: i32,
    op: i32,
    comm: i32,
) -> i32 {
    call("MPI_Exscan", comm, |comm| {
        let operands = Operands::new(input, output, count, comm.rank() > 0, datatype, op)?;
        // SAFETY: as for `MPI_Reduce`.
        operands.reduce(&|input, output, it| unsafe {
            raw::exclusive_scan(comm, input, output, count as usize, it)
        })
    })
}

/// Of `total` results, this rank gets `mine`.
fn scatter(comm: &Comm, mut operands: Operands, total: usize, mine: Range<usize>) -> Result {
    (operands.input.1, operands.output.1) = (total, mine.len());
    // SAFETY: as for `MPI_Reduce`.
    operands.reduce(&|input, output, it| unsafe {
        raw::reduce_scatter(comm, input, output, total, mine.clone(), it)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Reduce_scatter_block(
    input: Address,
    output: Address,
    count: i32,
    datatype: i32,
    op: i32,
    comm: i32,
) -> i32 {
    call("MPI_Reduce_scatter_block", comm, |comm| {
        let operands = Operands::new(input, output, count, true, datatype, op)?;
        let before = |rank: i32| (count as usize).saturating_mul(rank as usize);
        let mine = before(comm.rank())..before(comm.rank() + 1);
        scatter(comm, operands, before(comm.size()), mine)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Reduce_scatter(
    input: Address,
    output: Address,
    counts: Pointer<i32>,
    datatype: i32,
    op: i32,
    comm: i32,
) -> i32 {
    call("MPI_Reduce_scatter", comm, |comm| {
        let (mut total, mut mine) = (0_usize, 0..0);
        for (rank, &count) in (0..).zip(counts.items(comm.size())?) {
            let end = total.saturating_add(natural(count, MPI_ERR_COUNT)?);
            if rank == comm.rank() {
                mine = total..end;
            }
            total = end;
        }
        scatter(
            comm,
            Operands::new(input, output, 0, true, datatype, op)?,
            total,
            mine,
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Reduce_local(
    input: Address,
    in_out: Address,
    count: i32,
    datatype: i32,
    op: i32,
) -> i32 {
    errhandler::call("MPI_Reduce_local", || {
        let operands = Operands::new(input, in_out, count, true, datatype, op)?;
        if input.is_in_place() {
            return Err(Fault::new(
                MPI_ERR_BUFFER,
                "MPI_IN_PLACE is not allowed here",
            ));
        }
        let right = Data::new(in_out, count, datatype)?;
        operands.reduce(&|left, out, reduction| {
            // SAFETY: `out` is `in_out` itself, or else has room for it packed.
            unsafe {
                if out != in_out.get() {
                    right.pack(out);
                }
                reduction.apply(left, out, out, count as usize);
            }
            Ok(())
        })
    })
}
