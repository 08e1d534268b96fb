//! The processor and its RAM under lint, in Icarus, and in rust-hdl's own simulation.

use std::fs;

use rankwire_hdl::cpu::Core;
use rankwire_hdl::memory::{Storage, TileMemory, bank_images};
use rankwire_hdl::prelude::*;
use rankwire_sim::tools;

use super::asm::*;
use super::computer::{Bench, Computer, RAM_BYTES, bytes};
use super::programs;
use crate::support::{assert_clean, assert_same, assert_same_under, compile_for_icarus, design};

fn blocks(bytes: u32, image: &str) -> Storage {
    Storage::Block {
        bytes: bytes as usize,
        image: image.into(),
        loadable: false,
    }
}

#[test]
fn the_processor_and_its_ram_are_clean() {
    assert_clean(Core::default());
    assert_clean(TileMemory::new(&blocks(1 << 10, "")));
    assert_clean(Bench::new(&blocks(RAM_BYTES, "")));
}

#[test]
fn the_processor_does_in_verilog_what_it_does_in_rust() {
    assert_same_under(Core::default(), 1, 300, |core, rng| {
        let [rd, rs1, rs2, funct3] = [4, 4, 4, 8].map(|limit| rng.u32(..limit));
        let words = [
            lui(rd, rng.u32(..)),
            op_imm(funct3, rd, rs1, rng.i32(..)),
            op(funct3, 0, rd, rs1, rs2),
            op(funct3 & 3, 1, rd, rs1, rs2),
        ];
        core.ram.fetch_data.next = rng.choice(words).unwrap().to_bits();
        core.memory_size.next = RAM_BYTES.to_bits();
    });
}

#[test]
fn the_ram_does_in_verilog_what_it_does_in_rust() {
    assert_same(TileMemory::new(&blocks(1 << 10, "")), 2, 1000);
}

/// Prints each retirement of 2,000 cycles, with the inputs that `Computer` gives.
const ICARUS_BENCH: &str = r#"module bench;
reg clk = 0, rst = 1;
reg [63:0] now = 0;
wire retired;
wire [4:0] target;
wire [31:0] pc, value;
rankwire_computer computer(
    .clk(clk), .rst(rst), .memory_size(32'd11264), .cycles(now), .irq(now[5:0] == 0),
    .io_read_data(now[31:0] * 32'h9e3779b9),
    .reader_read_valid(1'b0), .reader_read_address(30'bx), .reader_read_following(7'bx),
    .writer_write_valid(1'b0), .writer_write_last(1'bx),
    .writer_write_address(30'bx), .writer_write_data(32'bx), .writer_write_strobe(4'bx),
    .retired(retired), .retired_pc(pc), .retired_register(target), .retired_value(value));
initial repeat (2 * 2001) #1 clk = !clk;
always @(posedge clk) begin
    rst <= 0;
    if (!rst) now <= now + 1;
    if (!rst && retired !== 0) $display("%0d %0d %0d %0d", now, pc, target, target ? value : 0);
end
endmodule
"#;

#[test]
fn unknown_values_at_power_up_never_reach_a_program_in_icarus() {
    let (folder, program) = (tempfile::tempdir().unwrap(), programs::random(7));
    let design = design(Bench::new(&blocks(RAM_BYTES, "ram")));
    let mut files = design.write_to(&folder).unwrap();
    files.push(folder.path().join("bench.v"));
    fs::write(folder.path().join("bench.v"), ICARUS_BENCH).unwrap();
    for (name, text) in bank_images("ram", &bytes(&program), RAM_BYTES as usize).unwrap() {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let printed = tools::run(&mut compile_for_icarus(folder.path(), "bench", &files)).unwrap();

    let mut lines = printed.lines();
    let mut computer = Computer::on_host(&program, RAM_BYTES, 1);
    for now in 0..2000 {
        computer.interrupt = now % 64 == 0;
        if let Some(seen) = computer.step().retired {
            let expected = format!("{now} {} {} {}", seen.pc, seen.register, seen.value);
            assert_eq!(lines.next(), Some(&*expected));
        }
    }
    assert_eq!(lines.next(), None);
}
