//! The source lint.

use std::fs;
use std::path::Path;

use rankwire_hdl::lint::{self, Finding, Trap};

fn traps(body: &str) -> Vec<Trap> {
    let source = format!(
        "struct S {{ limit: Constant<Bits<4>>, n: Signal<In, Bits<4>> }}
         impl Logic for S {{ #[hdl_gen] #[inline] fn update(&mut self) {{ {body} }} }}"
    );
    let findings = lint::check("s.rs", &source).into_iter();
    findings.map(|finding| finding.trap).collect()
}

#[test]
fn each_silent_change_is_refused() {
    let statements = [
        ("for k in 0..=3 {}", Trap::InclusiveRange),
        (
            "for k in 0..self.n.val().index() + 1 {}",
            Trap::VariableBound,
        ),
        (
            "match self.s.val() { A::B if self.c.val() => {} _ => {} }",
            Trap::MatchGuard,
        ),
        ("#[cfg(test)] if self.c.val() {}", Trap::Cfg),
    ];
    for (statement, trap) in statements {
        assert_eq!(traps(statement), [trap], "{statement}");
    }
    let values = [
        (
            "self.x.val().get_bit(self.n.val().index() + 1)",
            Trap::IndexArithmetic,
        ),
        (
            "self.x.val().get_bit(1 + (2 * self.n.val().index()))",
            Trap::IndexArithmetic,
        ),
        (
            "self.x.val().get_bits::<8>(self.n.val().index() << 3)",
            Trap::IndexArithmetic,
        ),
        ("!self.n.val().index() == 0", Trap::IndexArithmetic),
        ("self.n.val().index().to_bits()", Trap::IndexArithmetic),
        ("(1.to_bits::<8>() << self.n.val()).any()", Trap::LostWidth),
        ("bit_cast::<8, 4>(!3.to_bits::<4>())", Trap::LostWidth),
        ("k.to_bits::<4>() - 1 == self.n.val()", Trap::LostWidth),
        ("k.to_bits::<4>().all()", Trap::LostWidth),
        ("0x1_0000_0000.into()", Trap::LongLiteral),
        ("signed_bit_cast::<8, 4>(self.s.val())", Trap::SignedBitCast),
        (
            "bits_reversed(self.x.val())",
            Trap::Helper("bits_reversed".into()),
        ),
        (
            "bit_cast::<8, 4>(bit_cast_odd(self.x.val()))",
            Trap::Helper("bit_cast_odd".into()),
        ),
    ];
    for (value, trap) in values {
        assert_eq!(traps(&format!("self.y.next = {value};")), [trap], "{value}");
    }
}

#[test]
fn what_keeps_its_meaning_is_let_through() {
    let body = "
        for k in 0..self.limit.val().index() + self.v.len() {
            self.v[self.limit.val().index() + 1].next = self.x.val() + (k + 1).to_bits();
        }
        match self.n.val().index() { 0x3 => {} _ => {} }
        self.y.next = self.x.val().get_bits::<8>(8 * self.n.val().index());
        self.y.next = self.x.val().get_bit((self.n.val() + 1).index());
        self.y.next = !(self.n.val().index() == 3) && !false;
        self.y.next = bits::<8>(1) << self.n.val() | bit_cast::<8, 64>(1 << self.n.val());
        self.y.next = 0x1_0000_0000_u64.into();
        self.y.next = bit_cast_signed::<8, 4>(signed_cast(self.n.val()));
        LinkOut::join(&mut self.a.to, &mut self.b.from);";
    assert_eq!(traps(body), []);
    assert_eq!(
        lint::check("s.rs", "fn other() { for k in 0..=3 { helper(k) } }"),
        []
    );
}

#[test]
fn a_finding_gives_file_line_and_cure_however_the_file_was_saved() {
    let source = "#[prelude::hdl_gen]\nfn update(&mut self) {\n    for k in 0..=3 {}\n}\n";
    for source in [
        source.into(),
        format!("\u{feff}{}", source.replace('\n', "\r\n")),
    ] {
        let findings = lint::check("src/my block.rs", &source);
        assert_eq!(
            Vec::from_iter(findings.iter().map(Finding::to_string)),
            ["src/my block.rs:3:15: `a..=b` would lose its last step; write `a..b + 1`"]
        );
    }
}

#[test]
fn a_kernel_in_a_macro_is_checked() {
    let source = "macro_rules! m { ($n:expr) => { #[hdl_gen] fn update(&mut self) { for k in 0..=$n {} } } }";
    assert_eq!(lint::check("s.rs", source)[0].trap, Trap::InclusiveRange);
}

#[test]
fn what_cannot_be_read_is_not_passed() {
    for body in [
        "self.y.next = ;",
        "self.y.next = (;",
        "$(self.$x.next = true;)*",
    ] {
        assert!(matches!(traps(body)[..], [Trap::Unreadable(_)]), "{body}");
    }
}

/// Returns how many files hold a kernel.
fn check_folder(folder: &Path, findings: &mut Vec<String>) -> usize {
    let check = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        if path.is_dir() {
            return check_folder(&path, findings);
        } else if path.extension().is_none_or(|extension| extension != "rs") {
            return 0;
        }
        let source = fs::read_to_string(&path).unwrap();
        findings.extend(lint::check(&path, &source).iter().map(Finding::to_string));
        source.contains("    #[hdl_gen]").into()
    };
    fs::read_dir(folder).unwrap().map(check).sum()
}

#[test]
fn no_block_of_this_crate_holds_a_trap() {
    let mut findings = Vec::new();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    assert!(check_folder(&source, &mut findings) > 0);
    assert!(findings.is_empty(), "\n{}", findings.join("\n"));
}

#[test]
fn fuzzed_sources_are_linted_without_a_panic() {
    let samples = [
        include_str!("../../../src/cells/arbiter.rs"),
        include_str!("../../../src/timer.rs"),
    ];
    rankwire_mutator::fuzz_text(&samples, |source| {
        rankwire_hdl::lint::check("kernel.rs", source).is_empty()
    });
}
