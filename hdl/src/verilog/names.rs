//! Verilog identifiers: which are legal, and how to keep them apart.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

/// IEEE 1800-2017's keywords, which include Verilog's, then those that Icarus and Verilator add.
const KEYWORDS: &str = "
    accept_on alias always always_comb always_ff always_latch and assert assign assume automatic
    before begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle
    checker class clocking cmos config const constraint context continue cover covergroup
    coverpoint cross deassign default defparam design disable dist do edge else end endcase
    endchecker endclass endclocking endconfig endfunction endgenerate endgroup endinterface
    endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable
    endtask enum event eventually expect export extends extern final first_match for force foreach
    forever fork forkjoin function generate genvar global highz0 highz1 if iff ifnone ignore_bins
    illegal_bins implements implies import incdir include initial inout input inside instance int
    integer interconnect interface intersect join join_any join_none large let liblist library
    local localparam logic longint macromodule matches medium modport module nand negedge nettype
    new nexttime nmos nor noshowcancelled not notif0 notif1 null or output package packed parameter
    pmos posedge primitive priority program property protected pull0 pull1 pulldown pullup
    pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence rcmos real
    realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1
    s_always s_eventually s_nexttime s_until s_until_with scalared sequence shortint shortreal
    showcancelled signed small soft solve specify specparam static string strong strong0 strong1
    struct super supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout
    time timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef
    union unique unique0 unsigned until until_with untyped use uwire var vectored virtual void wait
    wait_order wand weak weak0 weak1 while wildcard wire with within wor xnor xor

    bool mailbox process semaphore wone wreal";

/// Words of C++ and SystemC. Verilator warns of a port that has one for its name.
const CPP_WORDS: &str = "
    abort alignas alignof and_eq asm atomic_cancel atomic_commit atomic_noexcept auto bit_vector
    bitand bitor catch cdecl char char16_t char32_t compl complex concept const_cast const_iterator
    const_reference constexpr decltype delete deque double dynamic_cast explicit false far float
    friend goto huge inline interrupt iterator list long map mutable namespace near noexcept not_eq
    nullptr operator or_eq override pascal private public queue reference register reinterpret_cast
    requires sc_clock sc_in sc_inout sc_out sc_signal sensitive sensitive_neg sensitive_pos set
    short sizeof stack static_assert static_cast switch synchronized template thread_local throw
    transaction_safe transaction_safe_dynamic true try type_info typeid typename uint16_t uint32_t
    uint8_t using vector volatile wchar_t xor_eq";

/// The longest identifier that every Verilog tool must accept.
const MAX_LENGTH: usize = 1024;

/// Why a name cannot be used in Verilog.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    /// It is empty, starts with a digit, or holds another character.
    #[error("{0:?} is no identifier; use ASCII letters, digits and `_`, and no digit first")]
    NotAnIdentifier(String),
    /// It is reserved.
    #[error("`{0}` is a Verilog or SystemVerilog keyword; choose another name")]
    Keyword(String),
    /// It has this many characters.
    #[error("a name of {0} characters is too long; Verilog allows {MAX_LENGTH}")]
    TooLong(usize),
}

/// Whether Verilog, SystemVerilog or one of the simulators reserves `word`.
pub fn is_keyword(word: &str) -> bool {
    static SET: LazyLock<BTreeSet<&str>> = LazyLock::new(|| KEYWORDS.split_whitespace().collect());
    SET.contains(word)
}

fn is_cpp_word(word: &str) -> bool {
    static SET: LazyLock<BTreeSet<&str>> = LazyLock::new(|| CPP_WORDS.split_whitespace().collect());
    SET.contains(word)
}

/// Checks that `name` can name a module, a signal or an instance, and a file.
pub fn check_identifier(name: &str) -> Result<(), NameError> {
    let starts_well = name.starts_with(|c: char| !c.is_ascii_digit());
    if !starts_well || !name.chars().all(is_word_character) {
        Err(NameError::NotAnIdentifier(name.into()))
    } else if name.len() > MAX_LENGTH {
        Err(NameError::TooLong(name.len()))
    } else if is_keyword(name) {
        Err(NameError::Keyword(name.into()))
    } else {
        Ok(())
    }
}

pub(super) fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// A Rust path as one word: `lanes[2].data` is `lanes_2_data`.
pub(super) fn flatten(path: &str) -> String {
    let path = path.replace("r#", "").replace(']', "");
    path.replace(|c| !is_word_character(c), "_")
}

/// The localparam for a constant or a state: `State::WaitAck` is `STATE_WAIT_ACK`.
pub(super) fn parameter(label: &str) -> String {
    let mut name = String::new();
    let mut after_lowercase = false;
    for c in flatten(&label.replace("::", "_")).chars() {
        if after_lowercase && c.is_ascii_uppercase() {
            name.push('_');
        }
        after_lowercase = c.is_ascii_lowercase();
        name.push(c.to_ascii_uppercase());
    }
    name
}

/// Hands out names, each once. It keeps the last suffix given to each.
#[derive(Default)]
pub(super) struct Namer(BTreeMap<String, usize>);

impl Namer {
    pub(super) fn is_free(&self, name: &str) -> bool {
        !is_keyword(name) && !self.0.contains_key(name)
    }

    /// `wanted` itself if it is free; else with `_` after a keyword, or `_2`, `_3`... after a clash.
    pub(super) fn claim(&mut self, wanted: &str) -> String {
        let plain = wanted.to_owned() + if is_keyword(wanted) { "_" } else { "" };
        let mut name = plain.clone();
        while self.0.contains_key(&name) {
            let suffix = self.0.entry(plain.clone()).and_modify(|last| *last += 1);
            name = format!("{wanted}_{}", suffix.or_default());
        }
        self.0.insert(name.clone(), 1);
        name
    }

    /// The same for a port, which Verilator makes a C++ member.
    pub(super) fn claim_port(&mut self, wanted: &str) -> String {
        if is_cpp_word(wanted) {
            self.claim(&format!("{wanted}_"))
        } else {
            self.claim(wanted)
        }
    }
}
