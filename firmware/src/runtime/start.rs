//! The way into a program, and the ways out that it did not choose: traps and panics.

use core::arch::global_asm;
use core::mem::offset_of;
use core::panic::PanicInfo;

use rankwire_protocol::boot::{self, BootBlock, Record};
use rankwire_protocol::machine::CSR_CODE_LIMIT;
use rankwire_protocol::registers::Register;

use super::boot::{RECORD, note_panic};
use super::critical::Shared;
use super::heap;
use crate::tile::processor::{self, MIE};
use crate::{eprintln, progress, tile};

unsafe extern "C" {
    /// From the linker script.
    static __end: u8;
    /// From `entry!`.
    safe fn rankwire_main() -> !;
}

#[used]
#[unsafe(link_section = ".boot")]
static BLOCK: Shared<BootBlock<*const u8>> = Shared::new(BootBlock {
    magic: boot::MAGIC,
    version: boot::VERSION,
    record: (&raw const RECORD).cast(),
    end: &raw const __end,
    named: cfg!(feature = "c") as u32,
    argument_bytes: 0,
    script_bytes: super::boot::IS_PLANNED as u32,
    blank: 0,
    hosted: 0,
    hertz: boot::NOMINAL_HERTZ,
    engines: [0; boot::ENGINE_WORDS],
    rma: [0; boot::ENGINE_WORDS],
});

/// The bit of `mie` for the tile's interrupt line.
const MEIE: u32 = 1 << 11;

/// A register's offset from `zero`.
const fn offset(register: Register) -> i32 {
    register.address().cast_signed()
}

global_asm!(
    r#"
    .section .text.reset, "ax"
    .global _start
    .type rankwire_vector, @function
_start:
rankwire_vector:
    j rankwire_reset
    .size rankwire_vector, . - rankwire_vector

    .section .text.rankwire_reset, "ax"
    .type rankwire_reset, @function
rankwire_reset:
    # In a C program, the linker reaches the first variables from `gp`.
    .if {c}
    .option push
    .option norelax
    la gp, __global_pointer$
    .option pop
    .endif
    lw sp, {memory}(zero)
    csrw {code_limit}, zero
    lw t0, {blank}(zero)
    sw zero, {blank}(zero)

    la a0, __data_start
    csrw {code_limit}, a0
    sw a0, {write_floor}(zero)
    la a1, __data_end
    la a2, __rodata_end
    j 2f
1:  lw a3, 0(a2)
    addi a2, a2, 4
    sw a3, 0(a0)
    addi a0, a0, 4
2:  bltu a0, a1, 1b

    bnez t0, 3f
    la a0, __bss_start
    la a1, __end
1:  .irp word, 0, 1, 2, 3, 4, 5, 6, 7
    sw zero, 4 * \word(a0)
    .endr
    addi a0, a0, 32
    bltu a0, a1, 1b

3:  la a0, rankwire_trap
    csrw mtvec, a0
    li a0, {meie}
    csrw mie, a0
    call {prepare}
    csrsi mstatus, {mie}
    tail {main}
    .size rankwire_reset, . - rankwire_reset

    # Saves or restores the registers that a call may change.
    .macro rankwire_registers access
    .set .Lslot, 0
    .irp register, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    \access \register, .Lslot(sp)
    .set .Lslot, .Lslot + 4
    .endr
    .endm

    .type rankwire_trap, @function
rankwire_trap:
    csrw mscratch, t0
    csrr t0, mcause
    bgez t0, 1f
    csrr t0, mscratch
    addi sp, sp, -64
    rankwire_registers sw
    call {interrupt}
    rankwire_registers lw
    addi sp, sp, 64
    mret

    # A fault. The stack may be the cause, so nothing here uses it.
1:  la t1, {record}
    sw t0, {cause}(t1)
    csrr t0, mepc
    sw t0, {pc}(t1)
    csrr t0, mtval
    sw t0, {address}(t1)
    li t0, {status}
    sw t0, {trapped}(t1)
    csrw mie, zero
    sw t0, {exit}(zero)
1:  wfi
    j 1b
    .size rankwire_trap, . - rankwire_trap
    "#,
    c = const cfg!(feature = "c") as u8,
    memory = const offset(Register::Memory),
    blank = const boot::BLOCK_ADDRESS as usize + offset_of!(BootBlock, blank),
    write_floor = const offset(Register::WriteFloor),
    exit = const offset(Register::Exit),
    code_limit = const CSR_CODE_LIMIT,
    meie = const MEIE,
    mie = const MIE,
    prepare = sym prepare,
    main = sym rankwire_main,
    interrupt = sym interrupt,
    record = sym RECORD,
    trapped = const offset_of!(Record, trapped),
    cause = const offset_of!(Record, cause),
    pc = const offset_of!(Record, pc),
    address = const offset_of!(Record, address),
    status = const boot::TRAP_STATUS,
);

extern "C" fn prepare() {
    heap::prepare();
    progress::prepare();
}

extern "C" fn interrupt() {
    progress::advance();
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    processor::disable_interrupts();
    // Printing the message can itself panic.
    if note_panic() {
        eprintln!("rank {} {info}", tile::rank());
    }
    tile::halt(boot::PANIC_STATUS)
}
