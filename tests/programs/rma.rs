//! Puts and gets. Ranks 0 to 2 have the hardware, with two regions each, and rank 3 has not.
//! The first argument names the case.
#![no_std]
#![no_main]

use core::hint::black_box;

use rankwire_firmware::prelude::*;
use rankwire_firmware::rma::{self, Error, Key, Rights};

entry!(main);

fn main() -> Result<(), Error> {
    match args().next().unwrap() {
        "errors" => errors(),
        "no_hardware" => no_hardware(),
        "owners" => owners(),
        "crowd" => crowd(),
        "serving" => serving(),
        "withdrawal" => withdrawal(),
        "endless" => endless(),
        other => panic!("no case is called {other}"),
    }
}

fn at(rank: Rank) -> Process {
    world().process_at_rank(rank)
}

fn errors() -> Result<(), Error> {
    let (mut memory, mut other, mut fetched) = ([1_u8; 8], [2_u8; 8], [3_u8; 4]);
    match world().rank() {
        0 => rma::register(&mut memory, Rights::ReadWrite, |own| {
            let (stale, _) = at(1).receive::<Key>();
            let ([readable, writable], _) = at(1).receive::<[Key; 2]>();
            for key in [stale, own.key(), Key::default()] {
                assert_eq!(at(1).put(key, 0, "x"), Err(Error::NoRegion(1)));
            }
            assert_eq!(at(1).put(readable, 0, "x"), Err(Error::Forbidden(1)));
            assert_eq!(
                at(1).get(writable, 0, &mut fetched),
                Err(Error::Forbidden(1))
            );
            for offset in [5, usize::MAX - 1] {
                let refused = Err(Error::OutOfRange(1));
                assert_eq!(at(1).put(writable, offset, "four"), refused);
                assert_eq!(at(1).get(readable, offset, &mut fetched), refused);
            }
            assert_eq!(fetched, [3; 4]);
            let mixed = rma::epoch(|epoch| {
                at(1).immediate_put(epoch, readable, 0, "x");
                at(1).immediate_put(epoch, stale, 0, "x");
                // Another epoch's failures are not this call's.
                assert_eq!(at(1).put(writable, 8, ""), Ok(()));
                at(1).immediate_put(epoch, writable, 7, "!");
            });
            assert_eq!(mixed, Err(Error::Forbidden(1)));
            at(1).send(&());
        }),
        1 => {
            rma::register(&mut memory, Rights::ReadWrite, |region| {
                at(0).send(&region.key())
            })?;
            rma::register(&mut memory, Rights::Read, |readable| {
                rma::register(&mut other, Rights::Write, |writable| {
                    let third = rma::register(&mut fetched, Rights::Read, |_| ());
                    assert_eq!(third, Err(Error::TableFull));
                    at(0).send(&[readable.key(), writable.key()]);
                    at(0).receive::<()>();
                })
            })??;
            assert_eq!((memory, other), ([1; 8], [2, 2, 2, 2, 2, 2, 2, b'!']));
            Ok(())
        }
        _ => Ok(()),
    }
}

fn no_hardware() -> Result<(), Error> {
    let (rank, lacking) = (world().rank(), Err(Error::NoHardware(3)));
    let peer = at(if rank == 3 { 0 } else { 3 });
    assert_eq!(peer.put(Key::default(), 0, "x"), lacking);
    assert_eq!(peer.get(Key::default(), 0, &mut 0), lacking);
    if rank == 3 {
        println!(
            "{}",
            rma::register(&mut [0], Rights::Read, |_| ()).unwrap_err()
        );
    }
    Ok(())
}

/// Rank 1 computes with its interrupts disabled, and rank 2 has exited.
fn owners() -> Result<(), Error> {
    let (rank, mut memory) = (world().rank(), [0_u8; 12]);
    match rank {
        0 => [2, 1].into_iter().try_for_each(|owner| {
            let (key, _) = at(owner).receive();
            let start = cycles();
            while cycles() < start + 2000 {}
            let mut seen = [0_u8; 11];
            at(owner).put(key, 3, &"rankwire"[1..])?;
            at(owner).get(key, 0, &mut seen[1..])?;
            assert_eq!(&seen, b"\0\0\0rankwire");
            at(owner).put(key, 11, &1_u8)
        }),
        1 | 2 => rma::register(&mut memory, Rights::ReadWrite, |region| {
            region.write(2, b'r');
            at(0).send(&region.key());
            if rank == 2 {
                exit(0);
            }
            // SAFETY: it only disables interrupts.
            unsafe { core::arch::asm!("csrci mstatus, 8") };
            while region.read(11) == 0 {}
            assert_eq!(region.read(9), b'e');
        }),
        _ => Ok(()),
    }
}

/// Each rank puts to and gets from each, itself included, all at once and among long messages.
fn crowd() -> Result<(), Error> {
    const LONG: usize = 700;
    const SMALL: usize = 20;
    const PART: usize = LONG + SMALL;
    let me = world().rank() as usize;
    if me == 3 {
        world().barrier();
        return Ok(());
    }
    let words = |rank: usize| (0..PART).map(move |k| (rank << 16 | k) as u32);
    let mine: Vec<_> = words(me).collect();
    // A part for each rank's puts, and then one for their gets.
    let mut memory = vec![0; 3 * PART];
    memory.extend(words(me));
    let (mut fetched, mut message) = (vec![0; 3 * PART], vec![0; PART]);
    rma::register(&mut memory, Rights::ReadWrite, |region| {
        (0..3).for_each(|rank| at(rank).send(&region.key()));
        let keys = [0, 1, 2].map(|rank| at(rank).receive::<Key>().0);
        let outcome = scope(|scope| {
            at((me as Rank + 2) % 3).immediate_receive_into(scope, &mut message);
            at((me as Rank + 1) % 3).immediate_send(scope, &mine);
            rma::epoch(|epoch| {
                for (rank, room) in fetched.chunks_mut(PART).enumerate() {
                    let (peer, key) = (at(rank as Rank), keys[rank]);
                    peer.immediate_get(epoch, key, 4 * 3 * PART, room);
                    peer.immediate_put(epoch, key, 4 * me * PART, &mine[..LONG]);
                }
                for (k, rank) in (LONG..PART).flat_map(|k| [(k, 0), (k, 1), (k, 2)]) {
                    let offset = 4 * (me * PART + k);
                    at(rank as Rank).immediate_put(epoch, keys[rank], offset, &mine[k]);
                }
                while me == 0 && !epoch.is_complete() {}
            })
        });
        world().barrier();
        outcome
    })??;
    assert!(
        memory
            .into_iter()
            .eq([0, 1, 2, me].into_iter().flat_map(words))
    );
    assert!(fetched.into_iter().eq((0..3).flat_map(words)));
    assert!(message.into_iter().eq(words((me + 2) % 3)));
    Ok(())
}

/// Rank 0 has more receives than lanes, so they need its processor while it waits for one put.
fn serving() -> Result<(), Error> {
    const BYTES: usize = 160 << 10;
    match world().rank() {
        0 => {
            let (data, (key, _)) = (vec![7_u8; BYTES], at(1).receive());
            let mut numbers = [0; 12];
            let end = scope(|scope| {
                for number in &mut numbers {
                    at(2).immediate_receive_into(scope, number);
                }
                at(2).send(&());
                at(1).put(key, 0, &data).map(|()| cycles())
            })?;
            at(1).send(&());
            assert!(numbers.into_iter().eq(0..12));
            assert!(at(2).receive::<u64>().0 < end - 5000);
        }
        1 => rma::register(&mut vec![0_u8; BYTES], Rights::Write, |region| {
            at(0).send(&region.key());
            at(0).receive::<()>();
        })?,
        2 => {
            at(0).receive::<()>();
            (0..12).for_each(|number| at(0).synchronous_send(&number));
            at(0).send(&cycles());
        }
        _ => {}
    }
    Ok(())
}

/// Rank 1 withdraws its region while two ranks write to it.
fn withdrawal() -> Result<(), Error> {
    let mut memory = vec![0_u32; 2000];
    match world().rank() {
        0 | 2 => {
            memory.fill(7);
            world().barrier();
            let (key, _) = at(1).receive();
            assert_eq!(at(1).put(key, 0, &memory), Err(Error::NoRegion(1)));
            at(1).send(&());
        }
        1 => {
            world().barrier();
            rma::register(&mut memory, Rights::Write, |region| {
                _ = [0, 2].map(|rank| at(rank).send(&region.key()));
                while region.read(300) == 0 {}
            })?;
            // The end of each packet is what a put that was still arriving would write last.
            let ends = |memory: &[u32]| [511, 767, 1023].map(|end| black_box(memory)[end]);
            let before = ends(&memory);
            _ = [0, 2].map(|rank| at(rank).receive::<()>());
            assert_eq!((ends(&memory), before[0], memory[1999]), (before, 7, 0));
        }
        _ => world().barrier(),
    }
    Ok(())
}

/// Rank 0 gets the same bytes for ever.
fn endless() -> Result<(), Error> {
    let mut memory = vec![0_u32; 8000];
    match world().rank() {
        0 => {
            let (key, _) = at(1).receive();
            loop {
                at(1).get(key, 0, &mut memory)?;
            }
        }
        1 => rma::register(&mut memory, Rights::Read, |region| {
            at(0).send(&region.key());
            exit(0)
        }),
        _ => Ok(()),
    }
}
