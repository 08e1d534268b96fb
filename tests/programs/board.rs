//! What a board must show. The first argument chooses; a bitstream's own program has none.
#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rankwire_firmware::prelude::*;

entry!(main);

/// Each start must find these as the first did.
static ONE: AtomicU32 = AtomicU32::new(1);
static ZERO: AtomicU32 = AtomicU32::new(0);

fn main() -> u8 {
    let (world, mut arguments) = (world(), args());
    let (rank, fresh) = (world.rank(), ONE.load(Relaxed) + ZERO.load(Relaxed));
    [&ONE, &ZERO].iter().for_each(|it| it.store(9, Relaxed));
    match arguments.next() {
        None if world.size() == 3 => trade(world.rank()),
        // More than a queue holds, from every rank at once.
        None => {
            for line in 0..60 {
                println!("rank {rank} says line {line} of sixty, start {fresh}");
            }
            print!("rank {rank} ends");
        }
        Some("echo") => {
            println!("{rank} {}", arguments.next().unwrap());
            eprint!("{rank} ");
            eprintln!("{fresh}");
        }
        Some("raw") => b"a\xFF\xFF\0b\n".iter().for_each(print_byte),
        Some("long") => println!("{rank:>3000}"),
        Some("status") if rank == 1 => {
            print!("last words");
            return 7;
        }
        Some("status") => loop {
            println!("never ending");
        },
        Some("deadlock") => {
            print!("waiting");
            world.this_process().receive::<()>();
        }
        Some(word) => tell_the_kernel(word),
    }
    0
}

/// Ranks 0 and 2 are on two boards. Each message tells its length and its place.
fn trade(rank: Rank) {
    let peer = world().process_at_rank(2 - rank);
    for round in 0..40 {
        let words = |rank| (0..round * 37 % 200).map(move |k| (k << 8 | round) * 4 + rank);
        let (mine, mut theirs) = (Vec::from_iter(words(rank)), [0; 200]);
        let status = send_receive_into(&mine, &peer, &mut theirs, &peer);
        assert!(words(2 - rank).eq(theirs.into_iter().take(status.count::<i32>().unwrap())));
    }
    println!("rank {rank} has all");
}

/// Rank 1 is a kernel here, and takes this to heart only after the program has ended.
fn tell_the_kernel(word: &str) {
    let value: u32 = word.parse().unwrap();
    world().process_at_rank(1).send(&value);
}

fn print_byte(byte: &u8) {
    const CONSOLE: *mut u32 = 0xFFFF_F84C_usize as _;
    // SAFETY: the register only prints.
    unsafe { CONSOLE.write_volatile(u32::from(*byte)) };
    // The queue takes it within a cycle, and a write before then would be lost.
    core::hint::black_box(cycles());
}
