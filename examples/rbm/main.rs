//! The control traffic of a restricted Boltzmann machine: twelve short messages to four engines,
//! which check every length and word. They are sent in each of the library's forms in turn.
#![no_std]
#![no_main]

use rankwire_firmware::FenceError;
use rankwire_firmware::prelude::*;

/// Word `k` of the seven that an engine expects is `256 * rank + k`.
const fn words<const N: usize>(engine: Rank, first: i32) -> [i32; N] {
    let (mut words, mut k) = ([0; N], 0);
    while k < N {
        words[k] = 256 * engine + first + k as i32;
        k += 1;
    }
    words
}

/// An array of `$call` for each message: to each engine in turn nothing and then three words, and
/// after that four words to each.
macro_rules! twelve {
    (|$engine:ident, $words:ident| $call:expr) => {
        twelve!($engine, $words, $call, 1, 6, 11, 16)
    };
    ($engine:ident, $words:ident, $call:expr, $($rank:literal),*) => {{
        let world = world();
        [
            $(
                twelve!(@ world, $engine, $words, $call, $rank, words::<0>($rank, 0)),
                twelve!(@ world, $engine, $words, $call, $rank, words::<3>($rank, 0)),
            )*
            $(twelve!(@ world, $engine, $words, $call, $rank, words::<4>($rank, 3)),)*
        ]
    }};
    (@ $world:ident, $engine:ident, $words:ident, $call:expr, $rank:literal, $data:expr) => {{
        let ($engine, $words) = ($world.process_at_rank($rank), &const { $data });
        $call
    }};
}

/// How many handlers have run.
static SENT: Mailbox<u32> = Mailbox::new(0);

entry!(main);

fn main() -> Result<(), FenceError> {
    time("blocking", || twelve!(|engine, words| engine.send(words)))?;
    time("requests", || {
        scope(|scope| _ = twelve!(|engine, words| engine.immediate_send(scope, words)));
    })?;
    time("handlers", || {
        let done = |(): &mut (), _: Status| SENT.set(SENT.get() + 1);
        scope(|scope| {
            twelve!(|engine, words| engine.immediate_send(scope, words).on_complete(done));
        });
    })?;
    assert_eq!(SENT.get(), 2 * 12);
    time("fire_and_forget", || {
        twelve!(|engine, words| engine.send_detached(words))
    })?;
    time(
        "copied",
        || twelve!(|engine, words| engine.send_copy(words)),
    )?;
    time("coalesced", || {
        coalesce(&twelve!(|engine, words| engine.sending(words)));
    })?;

    let mut list = Prepared::new(twelve!(|engine, words| engine.sending(words)));
    list.run();
    let start = cycles();
    list.start();
    let end = cycles();
    list.wait();
    report("replayed", start, end);
    Ok(())
}

/// Sends the messages twice, and times the second round: the first makes the library's records.
#[inline(never)]
fn time<R>(form: &str, send: impl Fn() -> R) -> Result<(), FenceError> {
    let (mut start, mut end) = (0, 0);
    for _ in 0..core::hint::black_box(2) {
        start = cycles();
        send();
        end = cycles();
        fence()?;
    }
    report(form, start, end);
    Ok(())
}

fn report(form: &str, start: u64, end: u64) {
    println!("{form}: {} cycles, from cycle {start}", end - start);
}
