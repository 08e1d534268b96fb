//! The usual way: each rank is sent the elements of x that its rows need, and then multiplies.

use rankwire_firmware::host;
use rankwire_firmware::prelude::*;

use crate::{Results, Rows};

/// The others' elements go to the end of `x`, rank by rank.
pub(crate) fn multiply(rows: &Rows, x: &mut [f64], results: &mut Results) {
    let (wanted, counts) = (host::read::<usize>(), host::read::<[usize; 2]>());
    let (mut starts, mut sums) = (Vec::new(), [0, 0]);
    for count in &counts {
        starts.push(sums);
        sums = [sums[0] + count[0], sums[1] + count[1]];
    }
    let mut packed = Vec::with_capacity(wanted.len());

    host::measured(|| {
        let (own, others) = x.split_at_mut(x.len() - sums[1]);
        packed.extend(wanted.iter().map(|&index| own[index]));
        let (rank, size) = (world().rank(), world().size());
        for shift in 1..size {
            let [to, from] = [rank + shift, rank + size - shift].map(|peer| peer % size);
            let sent = &packed[starts[to as usize][0]..][..counts[to as usize][0]];
            let room = &mut others[starts[from as usize][1]..][..counts[from as usize][1]];
            let [to, from] = [to, from].map(|peer| world().process_at_rank(peer));
            match (sent.is_empty(), room.is_empty()) {
                (false, false) => _ = send_receive_into(sent, &to, room, &from),
                (false, true) => to.send(sent),
                (true, false) => _ = from.receive_into(room),
                (true, true) => {}
            }
        }
        for (row, sum) in rows.products(x).enumerate() {
            results.write(row, sum);
        }
    });
}
