//! Replays recorded inputs in Icarus.

use std::fs;

use rankwire_hdl::verilog::{Design, Module, Port, PortDirection};
use rankwire_sim::tools;

use super::differential::{Step, is_clock};
use super::{compile_for_icarus, must};

/// Returns the ports' values in each step, in hexadecimal that may hold `x`.
pub(super) fn replay(design: &Design, trace: &[Step]) -> Vec<Vec<String>> {
    let folder = must(tempfile::tempdir());
    let write = |name: &str, text: String| {
        let path = folder.path().join(name);
        must(fs::write(&path, text));
        path
    };
    let values = trace.iter().flatten().map(|value| format!("{value:x}\n"));
    write("trace.hex", values.collect());
    let mut files = vec![write("bench.v", bench(design.top(), trace.len()))];
    files.extend((design.modules().iter()).map(|m| write(&m.file_name(), zeroed(m.text()))));

    let output = must(tools::run(&mut compile_for_icarus(
        folder.path(),
        "bench",
        &files,
    )));
    let step = |line: &str| line.split_whitespace().map(String::from).collect();
    output.lines().map(step).collect()
}

fn bench(top: &Module, steps: usize) -> String {
    let ports = top.ports();
    let each = |text: &dyn Fn(usize, &Port) -> String| -> String {
        ports.iter().enumerate().map(|(k, p)| text(k, p)).collect()
    };
    let declarations = each(&|k, port| match port.direction {
        PortDirection::Input => format!("reg [{}:0] p{k};\n", port.width - 1),
        PortDirection::Output => format!("wire [{}:0] p{k};\n", port.width - 1),
    });
    let list = &each(&|k, _| format!(", p{k}"))[2..];
    let formats = "%0h ".repeat(ports.len());
    let drive = each(&|k, port| match port.direction {
        PortDirection::Input => format!("p{k} = trace[at + {k}];\n"),
        PortDirection::Output => String::new(),
    });
    let clocks = ports.iter().enumerate().filter(|(_, port)| is_clock(port));
    let edge: String = clocks.map(|(k, _)| format!("p{k} = 1;\n")).collect();
    let widest = ports.iter().map(|port| port.width).max().unwrap_or(1);
    let (name, stride) = (top.name(), ports.len());
    format!(
        "module bench;
        {declarations}
        {name} top({list});
        reg [{widest} - 1:0] trace [0:{steps} * {stride} - 1];
        integer at;
        initial begin
            $readmemh(\"trace.hex\", trace);
            for (at = 0; at < {steps} * {stride}; at = at + {stride}) begin
                #1 {drive}
                #1 $display(\"{formats}\", {list});
                {edge}
            end
        end
        endmodule"
    )
}

/// The module with its registers and memories starting at zero, as they do in rust-hdl.
fn zeroed(module: &str) -> String {
    let mut initial = String::from("integer zeroed_word;\ninitial begin\n");
    for line in module.lines().filter(|line| line.contains("reg ")) {
        let words: Vec<_> = line.trim_end_matches([';', ',']).split(' ').collect();
        match words[..] {
            [.., name, size] if size.starts_with("[0:") => {
                let last = size[3..].trim_end_matches(']');
                initial += &format!(
                    "for (zeroed_word = 0; zeroed_word <= {last}; zeroed_word = zeroed_word + 1)
                        {name}[zeroed_word] = 0;\n"
                );
            }
            // Combinational ones stay unknown, so that an `always @*` that never runs is seen.
            ["reg", .., name] if !module.contains(&format!(" {name} = ")) => {
                initial += &format!("{name} = 0;\n");
            }
            _ => {}
        }
    }
    module.replace("\nendmodule", &format!("\n{initial}end\nendmodule"))
}
