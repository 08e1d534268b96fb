//! Answers the outside world's messages in upper case, until an empty one comes.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

const OUTSIDE: Rank = 1;

entry!(main);

fn main() {
    let outside = world().process_at_rank(OUTSIDE);
    loop {
        let (text, status) = outside.receive_vec::<u8>();
        if text.is_empty() {
            return println!("goodbye");
        }
        outside.send_with_tag(&text.to_ascii_uppercase(), status.tag());
    }
}
