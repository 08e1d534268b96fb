//! Makes each kind of call on two ranks. A comment gives the operations that a line adds to rank
//! 0's trace.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;
use rankwire_firmware::{Mailbox, Prepared, coalesce, fence};

entry!(main);

static ANSWER: Mailbox<i32> = Mailbox::new(0);

fn main() {
    let (world, mut rooms) = (world(), [[0_u8; 16]; 2]);
    let (peer, any) = (world.process_at_rank(1 - world.rank()), world.any_process());
    let [first, second] = &mut rooms;

    peer.send_with_tag(&1, 7); // send
    any.probe(); // probe
    any.immediate_probe_with_tag(9);
    any.immediate_probe(); // iprobe
    any.receive_into(first); // recv
    send_receive_into_with_tags(&1_u16, &peer, 3, first, &any, 3); // sendrecv
    processors().barrier(); // barrier
    world.process_at_rank(1).broadcast_into(&mut 0); // bcast

    scope(|scope| {
        let early = peer.immediate_receive_into_with_tag(scope, first, 5); // irecv
        let late = peer.immediate_receive_into_with_tag(scope, second, 5); // irecv
        peer.synchronous_send_with_tag(&1_u8, 5); // send
        let mut send = peer.immediate_send_with_tag(scope, &[2_u8; 2], 5); // isend
        late.wait(); // wait
        wait_any(&mut [None, Some(early)]); // waitany
        loop {
            let tested = send.test(); // test
            let Err(again) = tested else { break };
            send = again;
        }
    });

    peer.receive_detached(&ANSWER); // irecv
    peer.send_copy(&1); // isend
    fence().unwrap(); // done fence
    coalesce(&[peer.sending(&1), peer.receiving(&ANSWER)]); // isend irecv
    fence().unwrap(); // done fence
    let mut list = Prepared::new([peer.sending(&1), peer.receiving(&ANSWER)]);
    list.run(); // isend irecv wait wait

    // More than the ring and the peer's tables hold.
    for tag in 100..140 {
        peer.send_copy_with_tag(&tag, tag);
    }
    for tag in (100..140).rev() {
        peer.receive_with_tag::<i32>(tag);
    }
}
