//! The soft processor, dressed as another: with its own start-up code, allocator and panic handler,
//! and with a write-back cache that the DMA cannot see.
//!
//! The lower half of the RAM is that cache, and is all that the program uses. The DMA sees only the
//! upper half. Cleaning copies lines up and invalidating copies them down, so a call that is missing,
//! early, late or too wide leaves wrong bytes.

use core::alloc::{GlobalAlloc, Layout};
use core::arch::{asm, global_asm};
use core::ops::Range;
use core::ptr;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU16, AtomicUsize};

use rankwire_firmware::platform::{self, Platform};
use rankwire_firmware::println;

const HALF: usize = 256 << 10;
pub const LINE: usize = 32;
/// The library is told that this rank is no processor.
pub const ENGINE: i32 = 1;

/// The tile's registers, and those by which this machine prints and ends.
const REGISTERS: usize = 0xFFFF_F800;
const STATUS: usize = 4 * 8;
const CONSOLE: usize = 4 * 19;
const EXIT: usize = 4 * 20;
const CONSOLE_READY: u32 = 1 << 5;

/// A sum of each line as it was when the halves last agreed, or 0 if they never have.
static SUMS: [AtomicU16; HALF / LINE] = [const { AtomicU16::new(0) }; _];
pub static INTERRUPTS: AtomicUsize = AtomicUsize::new(0);
/// How many blocks that are aligned to a line were allocated, and freed.
pub static STAGES: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; _];

/// How often 16 bytes below `.bss` were cleaned, as the library's spare pieces are.
pub static STATIC_PIECES: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    static __bss_start: u8;
}

fn add(counter: &AtomicUsize, amount: usize) {
    counter.store(counter.load(Relaxed) + amount, Relaxed);
}

fn lines(addresses: Range<usize>) -> Range<usize> {
    addresses.start / LINE..addresses.end.div_ceil(LINE)
}

/// Copies a line from one half to one half, and gives its sum.
fn copy(line: usize, from: usize, to: usize) -> u16 {
    let mut sum = 0_u32;
    for address in (line * LINE..).step_by(4).take(LINE / 4) {
        let word: u32;
        // SAFETY: both are in RAM. Like a cache, it works behind the compiler's back.
        unsafe {
            asm!("lw {0}, ({1})", "sw {0}, ({2})", out(reg) word, in(reg) from + address, in(reg) to + address)
        };
        sum = sum.wrapping_add(word).wrapping_mul(0x9E37_79B9);
    }
    (sum >> 16) as u16 | 1
}

struct Machine;
rankwire_firmware::platform!(Machine);

// SAFETY: as this module's description says.
unsafe impl Platform for Machine {
    const MEMORY_BASE: usize = HALF.wrapping_neg();
    const WRITE_BACK_LINE: usize = LINE;
    const ENGINES: &[i32] = &[ENGINE];

    fn read(offset: usize) -> u32 {
        // SAFETY: a register is there.
        unsafe { ptr::without_provenance::<u32>(REGISTERS + offset).read_volatile() }
    }

    unsafe fn write(offset: usize, value: u32) {
        // SAFETY: as in `read`.
        unsafe { ptr::without_provenance_mut::<u32>(REGISTERS + offset).write_volatile(value) }
    }

    fn clean(addresses: Range<usize>) {
        let is_static = addresses.end <= (&raw const __bss_start).addr();
        add(
            &STATIC_PIECES,
            usize::from(is_static && addresses.len() == 16),
        );
        for line in lines(addresses) {
            SUMS[line].store(copy(line, 0, HALF), Relaxed);
        }
    }

    unsafe fn invalidate(addresses: Range<usize>) {
        assert!((addresses.start | addresses.end).is_multiple_of(LINE));
        for line in lines(addresses) {
            let is_clean = SUMS[line].load(Relaxed) == copy(line, 0, 0);
            assert!(is_clean, "a dirty line was lent to the DMA");
            SUMS[line].store(copy(line, HALF, 0), Relaxed);
        }
    }

    fn enter_critical() -> u32 {
        let state;
        // SAFETY: it only disables interrupts.
        unsafe { asm!("csrrci {}, mstatus, 8", out(reg) state) };
        state
    }

    unsafe fn leave_critical(state: u32) {
        // SAFETY: the caller's promise.
        unsafe { asm!("csrw mstatus, {}", in(reg) state) };
    }

    fn sleep() {
        // SAFETY: it only waits.
        unsafe { asm!("wfi") };
    }

    fn cycles() -> u64 {
        let cycles: u32;
        // SAFETY: it only reads the counter.
        unsafe { asm!("rdcycle {}", out(reg) cycles) };
        cycles.into()
    }

    fn print(text: &[u8]) {
        for &byte in text {
            while Self::read(STATUS) & CONSOLE_READY == 0 {}
            // SAFETY: it touches no memory.
            unsafe { Self::write(CONSOLE, byte.into()) };
        }
    }

    fn exit(status: u8) -> ! {
        // SAFETY: it touches no memory.
        unsafe { Self::write(EXIT, status.into()) };
        loop {
            Self::sleep();
        }
    }
}

/// The heap lies between the program and its stack. Its blocks are powers of two, aligned to a line.
static HEAP_TOP: AtomicUsize = AtomicUsize::new(0);
/// For each size, a list of the free ones.
static FREE: [AtomicUsize; 18] = [const { AtomicUsize::new(0) }; _];

fn class(layout: Layout) -> u32 {
    layout.size().max(LINE).next_power_of_two().ilog2()
}

#[global_allocator]
static ALLOCATOR: Machine = Machine;

// SAFETY: no byte is given twice, and a free block holds the address of the next.
unsafe impl GlobalAlloc for Machine {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let state = Self::enter_critical();
        let free = &FREE[class(layout) as usize];
        let mut start = free.load(Relaxed);
        if start == 0 {
            start = HEAP_TOP.load(Relaxed).next_multiple_of(LINE);
            HEAP_TOP.store(start + (1 << class(layout)), Relaxed);
            assert!(HEAP_TOP.load(Relaxed) < HALF - (4 << 10), "out of memory");
        } else {
            // SAFETY: as above.
            free.store(unsafe { *ptr::with_exposed_provenance(start) }, Relaxed);
        }
        add(&STAGES[0], usize::from(layout.align() == LINE));
        // SAFETY: it matches the call above.
        unsafe { Self::leave_critical(state) };
        ptr::with_exposed_provenance_mut(start)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let state = Self::enter_critical();
        let free = &FREE[class(layout) as usize];
        // SAFETY: the block is the allocator's again.
        unsafe { *block.cast() = free.load(Relaxed) };
        free.store(block.expose_provenance(), Relaxed);
        add(&STAGES[1], usize::from(layout.align() == LINE));
        // SAFETY: it matches the call above.
        unsafe { Self::leave_critical(state) };
    }
}

global_asm!(
    r#"
    .section .text.reset, "ax"
    .global _start
_start:
    j 1f
    .text
1:  li sp, {top}
    la a0, __data_start
    la a1, __rodata_end
    la a2, __data_end
    sub a2, a2, a0
    call memcpy
    la a0, __bss_start
    li a1, 0
    la a2, __end
    sub a2, a2, a0
    call memset
    la a0, 2f
    csrw mtvec, a0
    li a0, -1
    csrw mie, a0
    la a0, __end
    call {prepare}
    csrsi mstatus, 8
    tail rankwire_main

    .macro each_register access
    .irp number, 1, 5, 6, 7, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31
    \access x\number, 4 * \number(sp)
    .endr
    .endm
2:  addi sp, sp, -128
    each_register sw
    csrr a0, mcause
    call {trap}
    each_register lw
    addi sp, sp, 128
    mret
    "#,
    top = const HALF,
    prepare = sym prepare,
    trap = sym trap,
);

extern "C" fn prepare(end: usize) {
    HEAP_TOP.store(end, Relaxed);
    // SAFETY: this is the start of the program.
    unsafe { platform::start() };
}

extern "C" fn trap(cause: i32) {
    assert!(cause < 0, "trap {cause}");
    add(&INTERRUPTS, 1);
    platform::interrupt();
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    println!("{info}");
    Machine::exit(101)
}
