//! Asks an engine for readings of its ADC, which is at zero unless a test drives it.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

const SAMPLER: Rank = 1;
const TAG: Tag = 5;
const COUNT: u32 = 1000;

entry!(main);

fn main() {
    let sampler = world().process_at_rank(SAMPLER);
    let mut words = vec![0_u32; COUNT as usize];
    let start = cycles();
    sampler.send_with_tag(&COUNT, TAG);
    sampler.receive_into_with_tag(&mut words, TAG);
    let elapsed = cycles() - start;

    assert!(words.iter().map(|word| word >> 16).eq(0..COUNT));
    let mean = words.iter().map(|word| word & 0xffff).sum::<u32>() / COUNT;
    println!("{COUNT} readings, of mean {mean}, in {elapsed} cycles");
}
