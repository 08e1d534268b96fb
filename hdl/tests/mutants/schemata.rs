//! Puts every single-operator mutant of some generated Verilog into one design.
//!
//! The top module gains the input `mutant`. Each expression becomes a choice, by that number, among
//! its own text and its text with one operator changed. Mutant 0 is the design as it was.

use std::collections::HashMap;
use std::fmt::Write;

/// Each operator, and what its mutant has instead.
#[rustfmt::skip]
const BINARY: &[(&str, &str)] = &[
    ("&&", "||"), ("||", "&&"), ("==", "!="), ("!=", "=="), ("<", ">="), (">", "<="), ("<=", ">"),
    (">=", "<"), ("+", "-"), ("-", "+"), ("&", "|"), ("|", "&"), ("^", "&"), ("<<", ">>"), (">>", "<<"),
];
const UNARY: &[(&str, &str)] = &[("!", ""), ("~", ""), ("&", "|"), ("|", "&"), ("^", "|")];

#[derive(Default)]
pub(crate) struct Schemata {
    pub(crate) files: Vec<(String, String)>,
    /// The name of mutant k is at k - 1: its module, the signal that it drives, and the operator
    /// between its neighbours. No name depends on a line's number.
    pub(crate) names: Vec<String>,
    uses: HashMap<String, usize>,
}

impl Schemata {
    pub(crate) fn of(top: &str, files: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut schemata = Self::default();
        for (name, text) in files {
            let module = name
                .trim_start_matches("rankwire_")
                .trim_start_matches("mpe_")
                .trim_end_matches(".v");
            let code: Vec<_> = text
                .lines()
                .map(|line| line.split("//").next().unwrap())
                .collect();
            let code = code.join("\n");
            let statements = code
                .split_inclusive(';')
                .map(|it| schemata.statement(it, module, top));
            let text = statements.collect::<String>();
            let header = format!("module {top} (");
            let text = text.replace(&header, &format!("{header} input wire [15:0] mutant,"));
            schemata.files.push((name, text));
        }
        schemata
    }

    /// `text` ends an assignment, if any, and may start with its conditions.
    fn statement(&mut self, text: &str, module: &str, top: &str) -> String {
        let (mut conditions, mut done) = (Vec::new(), 0);
        while let Some(start) = text[done..].find("if (").map(|at| done + at + "if (".len()) {
            let mut depth = 1;
            let closes = |c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            };
            done = start + text[start..].find(closes).unwrap();
            conditions.push(start..done);
        }
        let sign = [" = ", " <= ", " =\n", " <=\n"]
            .iter()
            .filter_map(|sign| Some((done + text[done..].find(sign)?, sign.len())));
        let Some((at, width)) = sign
            .min()
            .filter(|_| !text.contains("unused") && !text.contains("localparam"))
        else {
            assert!(conditions.is_empty(), "cannot read: {text}");
            return text.into();
        };
        let target = text[..at].split_whitespace().last().unwrap();
        let places = conditions
            .into_iter()
            .map(|range| (range, "if"))
            .chain([(at + width..text.len() - 1, "=")]);
        let (mut changed, mut done) = (String::new(), 0);
        for (range, role) in places {
            changed += &text[done..range.start];
            changed += &self.expression(
                &text[range.clone()],
                &format!("{module} {target} {role}"),
                top,
            );
            done = range.end;
        }
        changed + &text[done..]
    }

    fn expression(&mut self, text: &str, place: &str, top: &str) -> String {
        let (first, mut choices) = (self.names.len() + 1, String::new());
        let is_operator = |c: char| "&|=!<>+-^~".contains(c);
        let is_name = |c: char| c.is_alphanumeric() || "_'[]:".contains(c);
        let mut at = 0;
        while let Some(start) = text[at..].find(is_operator).map(|found| at + found) {
            let spaced = text[start..].split(char::is_whitespace).next().unwrap();
            let binary = spaced.chars().all(is_operator);
            at = start + if binary { spaced.len() } else { 1 };
            let (before, operator, after) = (&text[..start], &text[start..at], &text[at..]);
            let table = if binary { BINARY } else { UNARY };
            // `+:` selects bits.
            let Some((_, other)) = table
                .iter()
                .find(|it| it.0 == operator && !after.starts_with(':'))
            else {
                assert!(
                    after.starts_with(':'),
                    "no mutant of `{operator}` in {text}"
                );
                continue;
            };
            let mut words = [before, after]
                .map(|side| side.split(|c| !is_name(c)).filter(|word| word.len() > 1));
            let (left, right) = (
                words[0].next_back().unwrap_or(""),
                words[1].next().unwrap_or(""),
            );
            let name = if binary {
                format!("{place} {left} {operator} {right}")
            } else {
                format!("{place} {operator}{right}")
            };
            let uses = self
                .uses
                .entry(name.clone())
                .and_modify(|uses| *uses += 1)
                .or_insert(1);
            self.names.push(if *uses == 1 {
                name
            } else {
                format!("{name} ({uses})")
            });
            write!(
                choices,
                "{top}.mutant == {} ? ({before}{other}{after}) : ",
                self.names.len()
            )
            .unwrap();
        }
        match self.names.len() + 1 - first {
            0 => text.into(),
            1 => format!("{choices}({text})"),
            count => {
                format!("{top}.mutant - 16'd{first} < 16'd{count} ? ({choices}({text})) : ({text})")
            }
        }
    }
}
