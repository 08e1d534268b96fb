//! Encodes instructions, with operands in the assembler's order. Registers are plain numbers.

pub(crate) const SP: u32 = 2;

pub(crate) const NOP: u32 = 0x0000_0013;
pub(crate) const FENCE: u32 = 0x0FF0_000F;
pub(crate) const FENCE_I: u32 = 0x0000_100F;
pub(crate) const ECALL: u32 = 0x0000_0073;
pub(crate) const EBREAK: u32 = 0x0010_0073;
pub(crate) const MRET: u32 = 0x3020_0073;
pub(crate) const WFI: u32 = 0x1050_0073;

/// `funct3` of the loads and stores.
pub(crate) const BYTE: u32 = 0;
pub(crate) const HALF: u32 = 1;
pub(crate) const WORD: u32 = 2;

/// `funct3` of the branches.
pub(crate) const EQ: u32 = 0;
pub(crate) const NE: u32 = 1;
pub(crate) const LT: u32 = 4;

pub(crate) const MSTATUS: u32 = 0x300;
pub(crate) const MISA: u32 = 0x301;
pub(crate) const MIE: u32 = 0x304;
pub(crate) const MTVEC: u32 = 0x305;
pub(crate) const MSCRATCH: u32 = 0x340;
pub(crate) const MEPC: u32 = 0x341;
pub(crate) const MCAUSE: u32 = 0x342;
pub(crate) const MTVAL: u32 = 0x343;
pub(crate) const MIP: u32 = 0x344;
pub(crate) const MSTACKLIMIT: u32 = 0x7C0;
pub(crate) const MCODELIMIT: u32 = 0x7C1;
pub(crate) const MCYCLE: u32 = 0xB00;
pub(crate) const MINSTRET: u32 = 0xB02;
pub(crate) const CYCLE: u32 = 0xC00;
pub(crate) const TIME: u32 = 0xC01;
pub(crate) const INSTRET: u32 = 0xC02;
/// Added to a counter's number, names its upper half.
pub(crate) const HIGH: u32 = 0x80;

/// The interrupt's enable in `mstatus`, and its bit in `mie` and `mip`.
pub(crate) const STATUS_MIE: u32 = 1 << 3;
pub(crate) const EXTERNAL: u32 = 1 << 11;

fn r_type(opcode: u32, funct3: u32, funct7: u32, rd: u32, rs1: u32, rs2: u32) -> u32 {
    funct7 << 25 | rs2 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode
}

fn i_type(opcode: u32, funct3: u32, rd: u32, rs1: u32, immediate: i32) -> u32 {
    (immediate as u32) << 20 | r_type(opcode, funct3, 0, rd, rs1, 0)
}

pub(crate) fn op(funct3: u32, funct7: u32, rd: u32, rs1: u32, rs2: u32) -> u32 {
    r_type(0x33, funct3, funct7, rd, rs1, rs2)
}

pub(crate) fn add(rd: u32, rs1: u32, rs2: u32) -> u32 {
    op(0, 0, rd, rs1, rs2)
}

pub(crate) fn mul(rd: u32, rs1: u32, rs2: u32) -> u32 {
    op(0, 1, rd, rs1, rs2)
}

pub(crate) fn div(rd: u32, rs1: u32, rs2: u32) -> u32 {
    op(4, 1, rd, rs1, rs2)
}

pub(crate) fn op_imm(funct3: u32, rd: u32, rs1: u32, immediate: i32) -> u32 {
    i_type(0x13, funct3, rd, rs1, immediate)
}

pub(crate) fn addi(rd: u32, rs1: u32, immediate: i32) -> u32 {
    op_imm(0, rd, rs1, immediate)
}

/// Takes the upper 20 bits of `value`, as does [`auipc`].
pub(crate) fn lui(rd: u32, value: u32) -> u32 {
    value & !0xFFF | rd << 7 | 0x37
}

pub(crate) fn auipc(rd: u32, value: u32) -> u32 {
    lui(rd, value) & !0x20
}

pub(crate) fn li(rd: u32, value: u32) -> [u32; 2] {
    let upper = lui(rd, value.wrapping_add(0x800));
    [upper, addi(rd, rd, value as i32)]
}

pub(crate) fn load(funct3: u32, rd: u32, offset: i32, base: u32) -> u32 {
    i_type(0x03, funct3, rd, base, offset)
}

pub(crate) fn store(funct3: u32, source: u32, offset: i32, base: u32) -> u32 {
    let offset = offset as u32;
    r_type(0x23, funct3, offset >> 5, offset & 31, base, source)
}

pub(crate) fn branch(funct3: u32, rs1: u32, rs2: u32, offset: i32) -> u32 {
    let offset = offset as u32;
    let high = offset >> 6 & 0x40 | offset >> 5 & 0x3F;
    let low = offset & 0x1E | offset >> 11 & 1;
    r_type(0x63, funct3, high, low, rs1, rs2)
}

pub(crate) fn jal(rd: u32, offset: i32) -> u32 {
    let offset = offset as u32;
    let high = offset >> 9 & 0x800 | offset & 0x7FE | offset >> 11 & 1;
    high << 20 | offset & 0xF_F000 | rd << 7 | 0x6F
}

pub(crate) fn jalr(rd: u32, offset: i32, base: u32) -> u32 {
    i_type(0x67, 0, rd, base, offset)
}

/// `funct3` is 1 to write, 2 to set and 3 to clear, plus 4 if `source` is a literal.
pub(crate) fn csr(funct3: u32, rd: u32, number: u32, source: u32) -> u32 {
    i_type(0x73, funct3, rd, source, number as i32)
}

pub(crate) fn csrr(rd: u32, number: u32) -> u32 {
    csr(2, rd, number, 0)
}

pub(crate) fn csrw(number: u32, source: u32) -> u32 {
    csr(1, 0, number, source)
}

/// Writes `value` to a CSR, by way of `x1`.
pub(crate) fn set_csr(number: u32, value: u32) -> [u32; 3] {
    let [upper, lower] = li(1, value);
    [upper, lower, csrw(number, 1)]
}

/// Joins instructions and sequences of them into a `Vec`.
macro_rules! code {
    ($($part:expr),* $(,)?) => {
        [$($crate::cpu::asm::Code::words(&$part)),*].concat()
    };
}
pub(crate) use code;

/// What [`code`] joins.
pub(crate) trait Code {
    fn words(&self) -> &[u32];
}

impl Code for u32 {
    fn words(&self) -> &[u32] {
        std::slice::from_ref(self)
    }
}

impl<const N: usize> Code for [u32; N] {
    fn words(&self) -> &[u32] {
        self
    }
}

impl Code for Vec<u32> {
    fn words(&self) -> &[u32] {
        self
    }
}
