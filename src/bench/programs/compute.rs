//! Ordinary integer programs on rank 0, between readings of its cycles and retired instructions.
#![no_std]
#![no_main]

use core::hint::black_box;

use rankwire_firmware::prelude::*;

const POLYNOMIAL: u32 = 0xEDB8_8320;
/// The CRC-32 of any message that ends with its own CRC-32.
const RESIDUE: u32 = 0x2144_DF1C;

entry!(main);

fn main() {
    if world().rank() == 0 {
        matrices();
        sorts();
        checksums();
    }
}

fn matrices() {
    let n = black_box(32);
    let (a, b) = (random(n * n, 1), random(n * n, 2));
    let mut product = vec![0; n * n];
    measure("matrix_multiply", || multiply(&a, &b, &mut product, n));

    // Freivalds' check: (AB)x = A(Bx).
    let apply = |matrix: &[u32], x: &[u32]| -> Vec<u32> {
        let dot = |row: &[u32]| sum(row.iter().zip(x).map(|(m, x)| m.wrapping_mul(*x)));
        matrix.chunks(n).map(dot).collect()
    };
    let x = random(n, 3);
    assert_eq!(apply(&product, &x), apply(&a, &apply(&b, &x)));
}

fn multiply(a: &[u32], b: &[u32], product: &mut [u32], n: usize) {
    for i in 0..n {
        for j in 0..n {
            product[i * n + j] = sum((0..n).map(|k| a[i * n + k].wrapping_mul(b[k * n + j])));
        }
    }
}

fn sorts() {
    let (mut ours, mut theirs) = (random(1024, 4), random(1024, 4));
    measure("quicksort", || quicksort(&mut ours));
    measure("sort_unstable", || theirs.sort_unstable());
    assert!(ours.is_sorted() && ours == theirs);
}

fn quicksort(items: &mut [u32]) {
    let Some(&pivot) = items.last() else { return };
    let mut below = 0;
    for index in 0..items.len() - 1 {
        if items[index] < pivot {
            items.swap(index, below);
            below += 1;
        }
    }
    items.swap(below, items.len() - 1);
    quicksort(&mut items[..below]);
    quicksort(&mut items[below + 1..]);
}

fn checksums() {
    let mut message: Vec<u8> = random(2048, 5).iter().map(|&word| word as u8).collect();
    let table: Vec<u32> = (0..256).map(shift_byte).collect();
    let by_table = |crc: u32, &byte: &u8| table[usize::from(crc as u8 ^ byte)] ^ crc >> 8;
    let by_bits = |crc: u32, &byte: &u8| shift_byte(crc ^ u32::from(byte));

    let crc = measure("crc_table", || {
        !black_box(&message).iter().fold(!0, by_table)
    });
    message.extend(crc.to_le_bytes());
    let residue = measure("crc_bitwise", || {
        !black_box(&message).iter().fold(!0, by_bits)
    });
    assert_eq!(residue, RESIDUE);
}

fn shift_byte(crc: u32) -> u32 {
    (0..8).fold(crc, |crc, _| {
        crc >> 1 ^ if crc & 1 == 1 { POLYNOMIAL } else { 0 }
    })
}

fn sum(terms: impl Iterator<Item = u32>) -> u32 {
    terms.fold(0, u32::wrapping_add)
}

/// Marsaglia's xorshift.
fn random(count: usize, seed: u32) -> Vec<u32> {
    let mut state = black_box(seed);
    let next = move |_| {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        state
    };
    (0..count).map(next).collect()
}

fn measure<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let start = (cycles(), instructions());
    let result = black_box(black_box(work)());
    let end = (cycles(), instructions());
    for (edge, (cycles, instructions)) in [("start", start), ("end", end)] {
        println!(
            "cpi_{name}_cycles_{edge} {cycles}\ncpi_{name}_instructions_{edge} {instructions}"
        );
    }
    result
}

fn instructions() -> u32 {
    let count;
    // SAFETY: it only reads a counter.
    unsafe { core::arch::asm!("rdinstret {}", out(reg) count) };
    count
}
