//! The library with its feature `platform`, on four processors.
#![no_std]
#![no_main]

mod c;
#[allow(unused_imports, unused_macros)]
#[path = "../common/mod.rs"]
mod common;
mod forms;
mod machine;

use core::sync::atomic::Ordering::Relaxed;

use common::{compute, is_message, message, neighbours};
use machine::{ENGINE, INTERRUPTS, LINE, STAGES};
use rankwire_firmware::prelude::*;

entry!(main);

fn main() {
    if world().rank() == ENGINE {
        return;
    }
    let all = processors();
    assert_eq!((all.size(), args().count()), (3, 0));
    whole_lines_are_received_in_place(all);
    a_receive_spares_its_neighbours(all);
    spilled_messages_move_while_the_program_computes(all);
    forms::all_of_them(all);
    c::a_broadcast_reaches_every_rank(all.rank());
    assert_eq!(STAGES[0].load(Relaxed), STAGES[1].load(Relaxed));
    println!("passed");
}

#[repr(align(32))]
struct Lines([u8; 4 * LINE]);

fn whole_lines_are_received_in_place(all: Communicator) {
    let (next, previous) = neighbours(all);
    let mut room = Lines([0; _]);
    for (name, length) in [(1, 4 * LINE), (2, 5), (3, 0)] {
        room.0.fill(name as u8);
        send_receive_into(&message(name, length), &next, &mut room.0, &previous);
        let (written, rest) = room.0.split_at(length);
        assert!(is_message(name, written) && rest.iter().all(|&byte| byte == name as u8));
    }
    assert_eq!(STAGES[0].load(Relaxed), 0);
}

/// The bytes on both sides of the buffer change while the DMA has it.
fn a_receive_spares_its_neighbours(all: Communicator) {
    let (next, previous) = neighbours(all);
    for (name, start, length) in [(4, 3, 7), (5, LINE, 40), (6, 5, 2 * LINE)] {
        let mut lines = Lines([0; _]);
        let (before, rest) = lines.0.split_at_mut(start);
        let (room, after) = rest.split_at_mut(length);
        scope(|scope| {
            previous.immediate_receive_into(scope, room);
            before.fill(1);
            after.fill(1);
            next.send(&message(name, length));
        });
        assert!(is_message(name, room));
        assert!(before.iter().chain(&*after).all(|&byte| byte == 1));
    }
}

/// Receives are posted last first, so lanes are withdrawn, and sends spilled and refused.
fn spilled_messages_move_while_the_program_computes(all: Communicator) {
    const COUNT: usize = 12;
    let (next, previous) = neighbours(all);
    let messages: Vec<_> = (0..COUNT)
        .map(|n| message(n as u32, [700, 9, 300][n % 3]))
        .collect();
    let mut rooms: Vec<_> = messages.iter().map(|sent| vec![0; sent.len()]).collect();
    let interrupts = INTERRUPTS.load(Relaxed);
    scope(|scope| {
        for (tag, room) in rooms.iter_mut().enumerate().rev() {
            previous.immediate_receive_into_with_tag(scope, room, tag as Tag);
        }
        for (tag, sent) in messages.iter().enumerate() {
            next.immediate_send_with_tag(scope, sent, tag as Tag);
        }
        compute(30_000);
    });
    assert!(rooms == messages && INTERRUPTS.load(Relaxed) > interrupts);
}
