//! Ly, Saldaña and Chow's `MPI_Coalesce`: one call for a list of point-to-point calls.

use super::blocking::{MPI_Recv, MPI_Rsend, MPI_Send, MPI_Ssend};
use super::request::{MPI_Ibsend, MPI_Irecv, MPI_Irsend, MPI_Isend, MPI_Issend};
use super::{Mode, Route, completion};
use crate::c::comm;
use crate::c::constants::*;
use crate::c::datatype::{Data, Wire};
use crate::c::pointer::{Address, Pointer};
use crate::progress::detached;

type Start = extern "C" fn(Address, i32, i32, i32, i32, i32, Pointer<i32>) -> i32;
type Send = extern "C" fn(Address, i32, i32, i32, i32, i32) -> i32;

const STARTS: [Start; 5] = [MPI_Isend, MPI_Irecv, MPI_Issend, MPI_Ibsend, MPI_Irsend];
const SENDS: [Send; 3] = [MPI_Send, MPI_Ssend, MPI_Rsend];
/// The most sends that share a doorbell.
const BATCH: usize = 16;

#[unsafe(no_mangle)]
extern "C" fn MPI_Coalesce(
    functions: Pointer<usize>,
    count: i32,
    buffers: Pointer<Address>,
    sizes: Pointer<i32>,
    datatypes: Pointer<i32>,
    ranks: Pointer<i32>,
    tags: Pointer<i32>,
    comms: Pointer<i32>,
    requests: Pointer<i32>,
) -> i32 {
    completion::call("MPI_Coalesce", || {
        let (functions, buffers) = (functions.items(count)?, buffers.items(count)?);
        let (sizes, datatypes) = (sizes.items(count)?, datatypes.items(count)?);
        let (ranks, tags, comms) = (ranks.items(count)?, tags.items(count)?, comms.items(count)?);
        // A standard send of plain bytes, without a request and with nothing wrong.
        let quiet = |k: usize| {
            if *functions.get(k)? != STARTS[0] as usize || requests.optional().is_some() {
                return None;
            }
            let wire = Wire::plain(Data::simple(buffers[k], sizes[k], datatypes[k])?);
            let comm = comm::get(comms[k]).ok()?;
            Some(Route::find(Mode::Standard, &comm, ranks[k], tags[k])?.sending(&wire))
        };

        let mut k = 0;
        while let Some(&function) = functions.get(k) {
            if let Some(first) = quiet(k) {
                let rest = (k + 1..k + BATCH).map_while(quiet);
                // SAFETY: the batch has room, and the program has promised to keep the bytes.
                unsafe {
                    detached::send_all(BATCH.min(functions.len() - k), |batch| {
                        for send in [first].into_iter().chain(rest) {
                            batch.push(send);
                            k += 1;
                        }
                    });
                }
                continue;
            }
            let (buffer, size, datatype) = (buffers[k], sizes[k], datatypes[k]);
            let (rank, tag, comm, request) = (ranks[k], tags[k], comms[k], requests.at(k));
            request.optional().inspect(|request| request.set(0));
            let code = if let Some(start) = STARTS.iter().find(|&&it| it as usize == function) {
                start(buffer, size, datatype, rank, tag, comm, request)
            } else if let Some(send) = SENDS.iter().find(|&&it| it as usize == function) {
                send(buffer, size, datatype, rank, tag, comm)
            } else if function == (MPI_Recv as *const ()).addr() {
                MPI_Recv(buffer, size, datatype, rank, tag, comm, Pointer::NULL)
            } else {
                return Err(fault!(
                    MPI_ERR_ARG,
                    "function {k} is no send or receive that it takes"
                ));
            };
            if code != MPI_SUCCESS {
                return Ok(code);
            }
            k += 1;
        }
        Ok(MPI_SUCCESS)
    })
}
