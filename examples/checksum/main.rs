//! Has an engine sum messages of several lengths.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

const ENGINE: Rank = 1;

entry!(main);

fn main() {
    let engine = world().process_at_rank(ENGINE);
    for count in [0, 1, 100] {
        let numbers: Vec<i32> = (1..=count).collect();
        engine.send_with_tag(&numbers, count);
        let (sum, _) = engine.receive_with_tag::<i32>(count);
        assert_eq!(sum, numbers.iter().sum());
        println!("the first {count} numbers sum to {sum}");
    }
}
