//! Blocks that have no faithful Verilog, and names that it cannot hold.

use rankwire_hdl::prelude::*;
use rankwire_hdl::verilog::{self, Fault, NameError, check_identifier};

const LIMIT: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Flaw {
    None,
    Latch,
    EarlyRead,
    Undriven,
    LoopThroughChild,
    LoopThroughRegisterInput,
    WritesInput,
    RustConstant,
    VariableElement,
    NoSuchBit,
}

/// Sound, but for the one flaw that its constant chooses.
#[derive(LogicBlock)]
struct Faulty {
    clock: Signal<In, Domain>,
    a: Signal<In, Bits<2>>,
    list: [Signal<In, Bits<2>>; 4],
    y: Signal<Out, Bits<2>>,
    step: Signal<Local, Bits<2>>,
    count: Reg<Bits<2>>,
    ram: LutRam<2, 2>,
    flaw: Constant<Flaw>,
}

impl Faulty {
    fn new(flaw: Flaw) -> Self {
        Self {
            clock: Signal::default(),
            a: Signal::default(),
            list: Default::default(),
            y: Signal::default(),
            step: Signal::default(),
            count: Reg::default(),
            ram: LutRam::new(4),
            flaw: Constant::new(flaw),
        }
    }
}

impl Logic for Faulty {
    verilog_module!("faulty", "A block with one flaw.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count);
        clock!(self, clock, ram);
        if self.flaw.val() == Flaw::EarlyRead {
            self.count.d.next = self.step.val();
        }
        self.step.next = self.ram.read_data.val();
        if self.flaw.val() != Flaw::Latch || self.a.val().any() {
            self.y.next = self.step.val();
        }
        if self.flaw.val() != Flaw::Undriven {
            self.ram.write_enable.next = true;
        }
        self.ram.write_address.next = self.step.val();
        self.ram.write_data.next = self.step.val();
        self.ram.read_address.next = self.a.val();
        match self.flaw.val() {
            Flaw::LoopThroughChild => self.ram.read_address.next = self.step.val(),
            Flaw::LoopThroughRegisterInput => self.count.d.next = self.count.d.val() + 1,
            Flaw::WritesInput => self.a.next = 0.into(),
            Flaw::RustConstant => self.y.next = LIMIT.into(),
            Flaw::VariableElement => self.y.next = self.list[self.a.val().index()].val(),
            Flaw::NoSuchBit => self.ram.write_enable.next = self.a.val().get_bit(2),
            _ => {}
        }
    }
}

#[test]
fn each_flaw_is_refused_with_its_signal() {
    assert!(verilog::emit(&Faulty::new(Flaw::None)).is_ok());
    let around = |signals: &[&str]| Fault::Loop(signals.iter().map(|&s| s.into()).collect());
    let (position, near) = ("2".into(), "a".into());
    for (flaw, fault) in [
        (Flaw::Latch, Fault::Latch("y".into())),
        (Flaw::EarlyRead, Fault::ReadBeforeAssigned("step".into())),
        (Flaw::Undriven, Fault::Undriven("ram.write_enable".into())),
        (
            Flaw::LoopThroughChild,
            around(&["ram.read_data", "ram.read_address"]),
        ),
        (Flaw::LoopThroughRegisterInput, around(&["count.d"])),
        (Flaw::WritesInput, Fault::WritesInput("a".into())),
        (Flaw::RustConstant, Fault::UnknownName("LIMIT".into())),
        (
            Flaw::VariableElement,
            Fault::VariableElement("list[a.val().index()]".into()),
        ),
        (Flaw::NoSuchBit, Fault::NoSuchBit { position, near }),
    ] {
        assert_eq!(verilog::emit(&Faulty::new(flaw)).unwrap_err().fault, fault);
    }
}

#[derive(LogicBlock)]
struct Holder {
    parts: Vec<Faulty>,
}

impl Logic for Holder {
    fn update(&mut self) {}
}

#[test]
fn an_error_says_which_block_where_and_what_to_do() {
    let parts = vec![Faulty::new(Flaw::None), Faulty::new(Flaw::Latch)];
    assert_eq!(
        verilog::emit(&Holder { parts }).unwrap_err().to_string(),
        "block `faulty` at `top.parts[1]`: `y` is only partly assigned, which needs a latch; \
         assign all of it a default first"
    );
}

#[test]
fn a_register_alone_is_no_module() {
    let error = verilog::emit(&Reg::<Bit>::default()).unwrap_err();
    assert!(matches!(error.fault, Fault::Unsupported(_)));
}

#[test]
fn a_name_must_be_an_identifier_and_no_keyword() {
    for name in ["a", "_9", "Module", "wires"] {
        assert_eq!(check_identifier(name), Ok(()));
    }
    for name in ["", "9a", "a b", "a$b", "a;", "é", "../a"] {
        assert_eq!(
            check_identifier(name),
            Err(NameError::NotAnIdentifier(name.into()))
        );
    }
    for name in ["module", "uwire", "logic", "always_ff"] {
        assert_eq!(check_identifier(name), Err(NameError::Keyword(name.into())));
    }
    assert_eq!(
        check_identifier(&"a".repeat(1025)),
        Err(NameError::TooLong(1025))
    );

    let error = verilog::emit_all("my-", [&Faulty::new(Flaw::None) as &dyn Block]).unwrap_err();
    assert!(matches!(
        error.fault,
        Fault::ModuleName(NameError::NotAnIdentifier(_))
    ));
}
