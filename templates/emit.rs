//! Writes a package's kernel as Verilog, into the folder that is the first argument, with the prefix
//! that is the second. The file `order` lists the modules, the top one last.

use std::process::exit;
use std::{env, fs};

use rankwire_hdl::prelude::Block;
use rankwire_hdl::verilog::emit_all;

fn main() {
    let arguments: Vec<_> = env::args_os().collect();
    let (folder, prefix) = (
        std::path::Path::new(&arguments[1]),
        arguments[2].to_string_lossy(),
    );
    // The package's library must have: pub fn kernel() -> impl Block
    let block = kernel::kernel();
    let design = emit_all(&prefix, [&block as &dyn Block]).unwrap_or_else(|error| {
        eprintln!("{error}");
        exit(1)
    });
    design.write_to(folder).expect("the cache can be written");
    let names: Vec<_> = design
        .modules()
        .iter()
        .map(|module| module.name())
        .collect();
    fs::write(folder.join("order"), names.join("\n")).expect("the cache can be written");
}
