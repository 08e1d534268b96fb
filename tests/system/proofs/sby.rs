//! Runs SymbiYosys on a file of `flows/formal` and the Verilog that it is about.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use rankwire_hdl::prelude::Block;
use rankwire_hdl::verilog;
use rankwire_protocol::codes::{Kind, Operation, Outcome, Register};
use rankwire_protocol::words::LAYOUTS;
use rankwire_sim::tools::{COCOTB, YOSYS};

use crate::support::{Ran, checkout};

/// Far above what any needs, so that one which has become too hard fails.
const SECONDS: u32 = 600;

pub(super) struct Proof {
    /// Its properties are in `flows/formal/NAME.sv`.
    name: &'static str,
    verilog: String,
    /// `dut.vh`: macros, a wire for each port, and the instance.
    header: String,
    /// The cycles from reset that are checked, if not all.
    bound: Option<u32>,
    several_clocks: bool,
    /// Yosys commands that show the lemmas what is inside.
    peeks: String,
}

impl Proof {
    /// About the first module of `block`'s Verilog whose name ends with `module`.
    pub(super) fn of(name: &'static str, block: &dyn Block, module: Option<&str>) -> Self {
        let design = verilog::emit(block).unwrap();
        let find = |end| (design.modules().iter()).find(|it| it.name().ends_with(end));
        let top = module.map_or(design.top(), |end| find(end).expect("no such module"));
        let mut header = protocol_macros();
        for port in top.ports().iter().filter(|port| port.name != "clk") {
            let (high, name) = (port.width - 1, &port.name);
            writeln!(header, "wire [{high}:0] {name};").unwrap();
        }
        writeln!(header, "{} dut (.*);", top.name()).unwrap();
        header += "always @* if ($initstate) assume (rst);\n";
        Self {
            name,
            verilog: design.modules().iter().map(|it| it.text()).collect(),
            header,
            bound: None,
            several_clocks: false,
            peeks: String::new(),
        }
    }

    /// About a file of `templates` that is emitted as it stands, and has several clocks.
    pub(super) fn of_template(name: &'static str) -> Self {
        Self {
            name,
            verilog: fs::read_to_string(checkout(&format!("templates/{name}.v"))).unwrap(),
            header: String::new(),
            bound: None,
            several_clocks: true,
            peeks: String::new(),
        }
    }

    pub(super) fn define(mut self, name: &str, value: usize) -> Self {
        self.header = format!("`define {name} {value}\n{}", self.header);
        self
    }

    /// Drives the wire `dut_NAME` from each of these registers.
    pub(super) fn peek(mut self, registers: &str) -> Self {
        for name in registers.split_whitespace() {
            writeln!(self.peeks, "connect -nounset -set dut_{name} dut.{name}").unwrap();
        }
        self
    }

    /// Drives `wire` from `count` registers, or rows of a memory, whose number is the `#` of `path`.
    pub(super) fn peek_each(mut self, wire: &str, path: &str, count: usize) -> Self {
        if path.contains("[#]") {
            self.peeks += "memory_collect; memory_map -formal\n";
        }
        let each = (0..count)
            .rev()
            .map(|k| format!("dut.{path}").replace('#', &k.to_string()));
        let each = Vec::from_iter(each).join(",");
        writeln!(self.peeks, "connect -nounset -set {wire} {each}").unwrap();
        self
    }

    /// Replaces text that the Verilog has.
    pub(super) fn change(mut self, old: &str, new: &str) -> Self {
        assert!(self.verilog.contains(old), "the Verilog has no `{old}`");
        self.verilog = self.verilog.replace(old, new);
        self
    }

    pub(super) fn bounded(mut self, cycles: u32) -> Self {
        self.bound = Some(cycles);
        self
    }

    pub(super) fn assert_holds(&self) {
        // `scorr` proves assertions that are inductive together, and leaves the rest to `pdr`.
        let steps = if self.several_clocks { 2 } else { 1 };
        let options = match self.bound {
            None => format!("mode prove\n[engines]\nabc scorr -C 50000 -F {steps}; dc2; pdr"),
            Some(_) => self.search(),
        };
        let log = self.run("holds", &options, "");
        assert!(log.contains("DONE (PASS"), "{log}");
    }

    pub(super) fn assert_covered(&self) {
        let script = "chformal -assert -remove; chformal -lower; techmap -map covers.v";
        // It looks for them all, and so leaves SymbiYosys without a verdict.
        let options = format!("vcd off\n{} -a -x", self.search());
        let log = self.run("covers", &options, script);
        assert!(log.contains("all targets are disproved"), "{log}");
    }

    /// A property itself must fail, so this leaves out the lemmas, which have no names.
    pub(super) fn assert_fails(&self) {
        let options = format!("vcd off\n{}", self.search());
        let log = self.run("bug", &options, "chformal -assert -remove c:*$assert$*");
        assert!(log.contains("DONE (FAIL"), "{log}");
    }

    /// The options for trying every run from reset, as far as the proof reaches.
    fn search(&self) -> String {
        let cycles = self.bound.unwrap_or(100);
        format!("mode bmc\ndepth {cycles}\n[engines]\nabc scorr; dc2; bmc3")
    }

    /// Gives the log. The folder stays, with the trace of any failure.
    fn run(&self, task: &str, options: &str, script: &str) -> String {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("proofs");
        let (name, folder) = (self.name, folder.join(self.name).join(task));
        fs::create_dir_all(&folder).unwrap();
        let own = fs::read_dir(checkout("flows/formal")).unwrap().flatten();
        let own: Vec<PathBuf> = own.map(|file| file.path()).collect();
        let own: Vec<_> = own.iter().map(|path| path.to_str().unwrap()).collect();
        let clocks = if self.several_clocks { "on" } else { "off" };
        let job = format!(
            "[options]\ntimeout {SECONDS}\nmulticlock {clocks}\naigsmt none\nvcd_sim on\n{options}\n\
             [script]\nread_verilog design.v\nread_verilog -formal -sv queue_order.sv {name}.sv\n\
             hierarchy -top proof; proc; flatten\n{}\n\
             techmap t:$shiftx; setundef -undriven -anyseq; prep\n{script}\n\
             [files]\ndesign.v\ndut.vh\n{}\n",
            self.peeks,
            own.join("\n"),
        );
        for (file, text) in [
            ("job.sby", &*job),
            ("design.v", &self.verilog),
            ("dut.vh", &self.header),
        ] {
            fs::write(folder.join(file), text).unwrap();
        }
        let (yosys, mut sby) = (
            YOSYS.find().unwrap(),
            COCOTB.find().unwrap().sibling("yowasp-sby"),
        );
        for (flag, program) in [
            ("--yosys", "yosys"),
            ("--abc", "yosys-abc"),
            ("--witness", "yosys-witness"),
        ] {
            sby.arg(flag).arg(yosys.sibling(program).get_program());
        }
        // yosys-witness takes the first `python3`, and needs a package that only SymbiYosys's has.
        let python = Path::new(sby.get_program()).with_file_name("");
        let path = std::env::var("PATH").unwrap();
        sby.env("PATH", format!("{}:{path}", python.display()));
        let ran = Ran::of(sby.args(["-f", "job.sby"]).current_dir(&folder));
        format!("{}{}in {}", ran.stdout, ran.stderr, folder.display())
    }
}

/// `ROUTE_LANE` for a field's bits, and `KIND_Go` for a code.
fn protocol_macros() -> String {
    let mut macros = String::new();
    let mut define = |table: &str, name: String, value: String| {
        writeln!(macros, "`define {}_{name} {value}", table.to_uppercase()).unwrap();
    };
    for layout in LAYOUTS {
        for field in layout.fields {
            let bits = format!("{}:{}", field.offset + field.width - 1, field.offset);
            define(layout.name, field.name.into(), bits);
        }
    }
    macro_rules! codes {
        ($($table:ident),*) => {$(
            for code in $table::ALL {
                define(stringify!($table), format!("{code:?}"), code.code().to_string());
            }
        )*};
    }
    codes!(Kind, Operation, Outcome, Register);
    define(
        "protocol",
        "VERSION".into(),
        rankwire_protocol::VERSION.to_string(),
    );
    macros
}
