//! Scans, by Hillis and Steele's doubling.

use rankwire_protocol::boot::Call;

use super::reduction::Reduction;
use super::team::Team;
use crate::mpi::communicator::Communicator;
use crate::mpi::error::Error;

/// Combines the `count` elements of `input` of this rank and all before it into `output`.
///
/// # Safety
///
/// As the [module](super) says.
pub unsafe fn scan(
    communicator: &Communicator,
    input: *const u8,
    output: *mut u8,
    count: usize,
    reduction: &Reduction,
) -> Result<(), Error> {
    Team::run(communicator, Call::Scan, |team| {
        reduction.in_segments(team, count, |segment, [incoming]| {
            let at = |first| reduction.part(first, segment.clone());
            // SAFETY: the caller's promise, and the area holds the segment.
            unsafe {
                team.keep(at(input), at(output));
                accumulate(
                    team,
                    0,
                    at(output).cast(),
                    incoming,
                    segment.len(),
                    reduction,
                );
            }
        });
    })
}

/// As [`scan`], without this rank's own. Rank 0's `output` is ignored.
///
/// # Safety
///
/// As for that.
pub unsafe fn exclusive_scan(
    communicator: &Communicator,
    input: *const u8,
    output: *mut u8,
    count: usize,
    reduction: &Reduction,
) -> Result<(), Error> {
    Team::run(communicator, Call::ExclusiveScan, |team| {
        reduction.in_segments(team, count, |segment, [incoming]| {
            let at = |first| reduction.part(first, segment.clone());
            let room = reduction.part(incoming, 0..segment.len());
            let next = Some(team.rank + 1).filter(|&next| next < team.size);
            let previous = team.rank.checked_sub(1);
            // SAFETY: the caller's promise, and the area holds the segment.
            unsafe {
                team.trade(next.zip(Some(at(input))), previous.zip(Some(room)));
                if previous.is_some() {
                    team.keep(room, at(output));
                    accumulate(
                        team,
                        1,
                        at(output).cast(),
                        incoming,
                        segment.len(),
                        reduction,
                    );
                }
            }
        });
    })
}

/// Scans `values` in place, among the ranks from `first` on.
///
/// # Safety
///
/// `values` and `incoming` each hold `count` elements.
unsafe fn accumulate(
    team: &Team,
    first: usize,
    values: *mut u8,
    incoming: *mut u8,
    count: usize,
    reduction: &Reduction,
) {
    let whole = |start| reduction.part(start, 0..count);
    let mut distance = 1;
    while first + distance < team.size {
        let (later, receives) = (team.rank + distance, team.rank >= first + distance);
        // SAFETY: the caller's promise.
        unsafe {
            team.trade(
                (later < team.size).then(|| (later, whole(values))),
                receives.then(|| (team.rank - distance, whole(incoming))),
            );
            if receives {
                reduction.apply(incoming, values, values, count);
            }
        }
        distance *= 2;
    }
}
