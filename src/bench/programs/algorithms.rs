//! Times both algorithms of a collective. The arguments are its name, its ranks, and its sizes.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;
use rankwire_firmware::raw::{self, Choice};

entry!(main);

fn main() {
    let mut arguments = args();
    let name = arguments.next().unwrap();
    let mut numbers = arguments.map(|number| number.parse::<usize>().unwrap());
    let takes_part = (world().rank() as usize) < numbers.next().unwrap();
    let Some(all) = world().split(takes_part.then_some(0), 0).unwrap() else {
        return;
    };
    for bytes in numbers {
        for (label, choice) in [("short", Choice::Short), ("long", Choice::Long)] {
            raw::choose(choice);
            // The first call makes the library's records.
            time(name, *all, bytes / 4);
            let (start, end) = time(name, *all, bytes / 4);
            println!("{label}_{bytes}_start {start}\n{label}_{bytes}_end {end}");
        }
    }
}

fn time(name: &str, all: Communicator, words: usize) -> (u64, u64) {
    let (rank, ranks, root) = (all.rank(), all.size(), all.process_at_rank(0));
    let mut mine = vec![rank + 1; words];
    let mut each = vec![0; words * ranks as usize];
    all.barrier();
    let start = cycles();
    match name {
        "broadcast" => root.broadcast_into(&mut mine),
        "gather" if rank == 0 => root.gather_into_root(&mine, &mut each),
        "gather" => root.gather_into(&mine),
        "all_gather" => all.all_gather_into(&mine, &mut each),
        _ => all.all_reduce_into(&mine, &mut each[..words], op::Sum),
    }
    let end = cycles();
    all.barrier();

    let is = |value| move |word: &i32| *word == value;
    assert!(match name {
        "broadcast" => mine.iter().all(is(1)),
        "gather" if rank != 0 => true,
        "gather" | "all_gather" =>
            (each.chunks(words).zip(1..)).all(|(it, k)| it.iter().all(is(k))),
        _ => each[..words].iter().all(is(ranks * (ranks + 1) / 2)),
    });
    (start, end)
}
