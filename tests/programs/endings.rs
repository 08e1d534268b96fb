//! The ways in which a program can end. Rank 1 takes the one that its first argument names.
#![no_std]
#![no_main]

use core::arch::asm;
use core::fmt;
use core::hint::black_box;

use rankwire_firmware::prelude::*;

entry!(main);

fn main() -> Result<u8, &'static str> {
    let (world, ending) = (world(), args().next().unwrap());
    let (me, first) = (world.this_process(), world.process_at_rank(0));
    if world.rank() != 1 {
        return Ok(0);
    }
    match ending {
        "print" => print(),
        "restart" => restart(),
        "status" => return Ok(7),
        "error" => return Err("no luck"),
        "exit" => exit_while_sending(9),

        "panic" => panic!("{} is wrong", black_box(42)),
        "nested panic" => panic!("before {Unprintable}"),
        "bad rank" => world.process_at_rank(4).send(&()),
        "negative rank" => world.process_at_rank(-1).send(&()),
        "bad tag" => first.send_with_tag(&(), 1 << 24),
        "negative tag" => _ = first.receive_with_tag::<()>(-1),
        "truncation" => _ = send_receive::<_, u8>(&0_u32, &me, &me),
        "unwaited truncation" => {
            let mut room = 0_u16;
            scope(|scope| {
                me.immediate_receive_into(scope, &mut room);
                me.send_with_tag("abc", 5);
            });
        }
        "short value" => _ = send_receive::<_, u64>(&0_u32, &me, &me),
        "ragged vector" => scope(|scope| {
            me.immediate_send(scope, "abc");
            me.receive_vec::<u16>();
        }),
        "unfenced truncation" => {
            static ROOM: Mailbox<u16> = Mailbox::new(0);
            me.receive_detached(&ROOM);
            me.send_detached_with_tag("abc", 5);
        }
        "short stride" => _ = Gather::strided(&[0; 8], 3, 2),
        "second start" => {
            let mut list = Prepared::new([first.sending(&0)]);
            list.start();
            list.start();
        }
        "full heap" => _ = black_box(vec![0_u8; 1 << 20]),
        // SAFETY: it is not, but the DMA refuses to write there.
        "receive into code" => _ = first.receive_into(unsafe { &mut *black_box(256 as *mut u32) }),

        "recursion" => _ = recurse(0),
        "recursion into the heap" => {
            let heap = black_box(vec![0_u8; 16 << 10]);
            println!("{}", heap.as_ptr_range().end.addr());
            recurse(0);
        }
        "large frame" => large_frame(),

        "send" => first.send_with_tag(&[0_u8; 300], 3),
        "synchronous send" => first.synchronous_send(&()),
        "receive" => _ = world.any_process().receive_with_tag::<()>(4),
        "probe" => _ = first.probe(),
        "send-receive" => _ = send_receive_with_tags::<_, ()>(&(), &first, 1, &me, 2),
        "wait" => _ = scope(|scope| first.immediate_receive_into::<[u8]>(scope, &mut []).wait()),
        "wait any" => {
            _ = scope(|scope| wait_any(&mut [Some(first.immediate_synchronous_send(scope, &()))]))
        }
        "scope" => scope(|scope| _ = first.immediate_synchronous_send_with_tag(scope, &(), 6)),
        "barrier" => world.barrier(),
        "fence" => {
            first.send_detached(&[0_u8; 300]);
            _ = fence();
        }
        "detached receive" => {
            static ROOM: Mailbox<u16> = Mailbox::new(0);
            first.receive_detached(&ROOM);
        }
        "unsent" => exit_while_sending(0),

        fault => trap(fault),
    }
    Ok(0)
}

fn exit_while_sending(status: u8) {
    scope(|scope| {
        world()
            .process_at_rank(0)
            .immediate_synchronous_send(scope, &());
        exit(status)
    })
}

fn print() {
    print!("{:?}", args().skip(1).collect::<Vec<_>>());
    println!();
    println!("{:>6.2} {:#x} é", 1.5_f32, u64::MAX);
    eprint!("to ");
    eprintln!("standard error");
    eprintln!();
}

/// Starts again as after a reset, which keeps the RAM.
fn restart() {
    static mut VALUES: (u32, u32) = (5, 6);
    static mut ZEROS: [u32; 3] = [0; 3];
    /// Between the heap and the stack.
    const MARK: *mut u32 = (100 << 10) as *mut u32;

    // SAFETY: nothing else uses these, and the jump never returns.
    unsafe {
        let (values, zeros) = (black_box(&raw mut VALUES), black_box(&raw mut ZEROS));
        println!("{:?} {:?}", values.replace((1, 1)), zeros.replace([1; 3]));
        if MARK.replace(0x600D) != 0x600D {
            asm!("csrw mstatus, zero", "jr zero");
        }
    }
}

struct Unprintable;

impl fmt::Display for Unprintable {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        panic!("again {Unprintable}")
    }
}

#[inline(never)]
fn recurse(depth: u32) -> u32 {
    if black_box(true) {
        black_box(recurse(depth + 1))
    } else {
        depth
    }
}

#[inline(never)]
fn large_frame() {
    black_box(&mut [0_u8; 1 << 20]);
}

#[inline(never)]
fn trap(fault: &str) {
    // SAFETY: each of these traps before it has any effect.
    unsafe {
        match fault {
            "illegal" => asm!("unimp"),
            "breakpoint" => asm!("ebreak"),
            "call" => asm!("ecall"),
            "null load" => asm!("lw zero, 8(zero)"),
            "far load" => asm!("lw zero, ({})", in(reg) 0x1234_5678),
            "odd load" => asm!("lw zero, 1026(zero)"),
            "code store" => asm!("sw zero, 1024(zero)"),
            "far store" => asm!("sw zero, ({})", in(reg) 0x2_0000),
            "odd store" => asm!("sh zero, ({})", in(reg) 0x1_F001),
            "far jump" => asm!("jr {}", in(reg) 0x2_0000),
            "odd jump" => asm!("jr 1026(zero)"),
            _ => panic!("no ending {fault:?}"),
        }
    }
}
