//! All else that the DMA reads or writes in RAM: the ring, the completion queue and chains.

use core::sync::atomic::Ordering::Relaxed;

use rankwire_firmware::prelude::*;

use crate::Lines;
use crate::common::{message, neighbours};
use crate::machine::{LINE, STAGES, STATIC_PIECES};

pub fn all_of_them(all: Communicator) {
    detached_requests_use_the_ring_and_the_completion_queue(all);
    a_replayed_list_sends_what_its_mailbox_now_holds(all);
    chains_are_gathered_and_scattered(all);
    a_spilled_chain_goes_on_from_its_middle(all);
}

/// More sends than the ring has slots, which are taken back from it when they are refused.
fn detached_requests_use_the_ring_and_the_completion_queue(all: Communicator) {
    static ROOMS: Mailbox<[[u32; 3]; 40]> = Mailbox::new([[0; _]; _]);
    let (next, previous) = neighbours(all);
    let sent = |number: usize| [7, number as u32, !(number as u32)];
    (0..40).for_each(|number| next.send_copy(&sent(number)));
    (ROOMS.each().iter()).for_each(|room| previous.receive_detached(room));
    fence().unwrap();
    assert!((ROOMS.each().iter().map(Mailbox::get)).eq((0..40).map(sent)));

    let [first, second, ..] = ROOMS.each();
    coalesce(&[
        next.sending(&[1, 2, 3]),
        previous.receiving(first),
        next.sending(&[4, 5, 6]),
        previous.receiving(second),
    ]);
    fence().unwrap();
    assert_eq!([first.get(), second.get()], [[1, 2, 3], [4, 5, 6]]);
}

fn a_replayed_list_sends_what_its_mailbox_now_holds(all: Communicator) {
    let (next, previous) = neighbours(all);
    let (question, answer) = (Mailbox::new([0; 20]), Mailbox::new([0; 20]));
    let mut list = Prepared::new([next.sending(&question), previous.receiving(&answer)]);
    for step in 1..4 {
        question.set([step; _]);
        list.run();
        assert_eq!(answer.get(), [step; _]);
    }
}

fn chains_are_gathered_and_scattered(all: Communicator) {
    let (next, previous) = neighbours(all);
    let sent = message(8, 200).leak();
    let gather = Box::leak(Box::new(Gather::new([&sent[..3], &[], &sent[3..50]])));
    let stages = STAGES[0].load(Relaxed);

    // By the ring, into whole lines of which the last is half filled.
    let mut room = Lines([9; _]);
    next.send_detached(gather);
    previous.receive_into(&mut Scatter::strided(&mut room.0, LINE, 2 * LINE));
    let expected = [&sent[..LINE], &[9; LINE], &sent[LINE..50], &[9; 46]];
    assert!(room.0 == *expected.concat() && STAGES[0].load(Relaxed) == stages);

    // By the registers, into pieces that share their lines.
    let (sent, mut room) = (message(9, 200), [9; 70]);
    let mut scatter = Scatter::strided(&mut room, 5, 7);
    let gather = Gather::strided(&sent, 10, 40);
    send_receive_into(&gather, &next, &mut scatter, &previous);
    drop(scatter);
    let found = room.chunks(7).flat_map(|chunk| &chunk[..5]);
    assert!(found.eq(sent.chunks(40).flat_map(|chunk| &chunk[..10])));
    assert!(room.chunks(7).all(|chunk| chunk[5..] == [9, 9]));
}

/// Two ranks send to one, from pieces so short that the messages pause and lose their lanes.
fn a_spilled_chain_goes_on_from_its_middle(all: Communicator) {
    const COUNT: usize = 6;
    let sent = message(10, 600);
    if all.rank() != 0 {
        let gather = Gather::strided(&sent, 1, 2);
        let first = all.process_at_rank(0);
        let mut list = Prepared::new((0..COUNT).map(|_| first.sending(&gather)));
        first.receive::<u8>();
        list.run();
        first.send(&(STATIC_PIECES.load(Relaxed) as u32));
        return;
    }
    let mut rooms = vec![[0_u8; 300]; 2 * COUNT];
    let others = [1, 2].map(|rank| all.process_at_rank(rank));
    scope(|scope| {
        for (room, other) in rooms.iter_mut().zip(others.iter().cycle()) {
            other.immediate_receive_into(scope, room);
        }
        others.iter().for_each(|other| other.send(&0_u8));
    });
    assert!((rooms.iter()).all(|room| room.iter().eq(sent.iter().step_by(2))));
    let spares = others.map(|other| other.receive::<u32>().0);
    assert_ne!(spares, [0, 0], "no chain went on from its middle");
}
