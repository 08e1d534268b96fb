//! Declares a block's nets, and finds what each name in its kernel means.

use std::collections::BTreeMap;
use std::rc::Rc;

use rust_hdl::core::prelude::{AtomKind, Synth, TypeKind};
use syn::BinOp;

use super::Fault;
use super::expr::Expr;
use super::hierarchy::{Child, Field};
use super::names::flatten;
use super::netlist::{Instance, NetId, Netlist, Register, Role};
use crate::cells::Domain;

#[derive(Clone)]
pub(super) enum Meaning {
    /// Its nets, lowest bits first: two for a `Domain`, none for a signal of no bits, else one.
    Signal {
        nets: Vec<NetId>,
        signed: bool,
    },
    Constant {
        value: Expr,
        signed: bool,
    },
    LoopIndex(usize),
}

#[derive(Default)]
pub(super) struct Scope {
    fields: BTreeMap<String, Meaning>,
    /// By `State.Idle` and by `Idle`. Empty where two enums disagree.
    states: BTreeMap<String, Option<Expr>>,
    lengths: BTreeMap<String, i64>,
    parsed: BTreeMap<String, Rc<syn::Expr>>,
    /// The indexes of the loops being unrolled, outermost first.
    pub(super) loops: Vec<(String, usize)>,
}

impl Scope {
    pub(super) fn declare(
        fields: &[Field],
        children: &[(String, Child)],
    ) -> Result<(Self, Netlist), Fault> {
        let (mut scope, mut netlist) = (Self::default(), Netlist::default());
        for field in fields {
            let role = match field.kind {
                AtomKind::InputParameter => Role::Input,
                AtomKind::OutputParameter => Role::Output,
                AtomKind::LocalSignal | AtomKind::Constant => Role::Local,
                _ => {
                    return Err(Fault::Unsupported(format!(
                        "`{}` is `InOut`; use an input, an output and an enable",
                        field.path
                    )));
                }
            };
            scope.add(&mut netlist, field.path.clone(), field, role);
        }
        for (path, child) in children {
            match child {
                Child::Register(fields) => scope.add_register(&mut netlist, path, fields)?,
                Child::Module(block) => {
                    let instance = Instance {
                        name: flatten(path) + "_inst",
                        nets: scope.add_child(&mut netlist, path, &block.fields, Role::FromChild),
                        block: block.clone(),
                    };
                    netlist.instances.push(instance);
                }
            }
        }
        Ok((scope, netlist))
    }

    fn add_register(
        &mut self,
        netlist: &mut Netlist,
        path: &str,
        fields: &[Field],
    ) -> Result<(), Fault> {
        let [clk, rst, d, q] = match self.add_child(netlist, path, fields, Role::State)[..] {
            [clk, rst, d, q] => [clk, rst, d, q],
            [_, _] => return Ok(()), // It holds no bits.
            _ => {
                return Err(Fault::Unsupported(format!(
                    "`{path}` holds a `Domain`; use a `Reg<Bit>` for each half"
                )));
            }
        };
        netlist.nets[q].name = flatten(path);
        netlist.nets[d].name = flatten(path) + "_next";
        let reset = fields.iter().find_map(|field| {
            let value = field.constant.clone()?;
            Some(match &field.descriptor.kind {
                TypeKind::Enum(states) => {
                    let state = &states[usize::try_from(&value).ok()?];
                    Expr::labelled(value, field.width, state)
                }
                _ => Expr::constant(value, field.width),
            })
        });
        let reset = reset.map(|value| (rst, value));
        netlist.registers.push(Register {
            clk,
            d,
            q,
            reset,
            writes: None,
        });
        Ok(())
    }

    /// Returns the net on each port.
    fn add_child(
        &mut self,
        netlist: &mut Netlist,
        path: &str,
        fields: &[Field],
        outputs: Role,
    ) -> Vec<NetId> {
        let first = netlist.nets.len();
        for field in fields {
            let role = match field.kind {
                AtomKind::LocalSignal => continue,
                AtomKind::OutputParameter => outputs,
                _ => Role::ToChild,
            };
            self.add(netlist, format!("{path}.{}", field.path), field, role);
        }
        (first..netlist.nets.len()).collect()
    }

    fn add(&mut self, netlist: &mut Netlist, path: String, field: &Field, role: Role) {
        for (open, _) in path.match_indices('[') {
            let index = path[open + 1..].split(']').next();
            let index = index.and_then(|digits| digits.parse::<i64>().ok());
            self.lengths
                .insert(path[..open].into(), index.map_or(0, |last| last + 1));
        }
        if let TypeKind::Enum(states) = &field.descriptor.kind {
            self.add_states(states, field.width);
        }
        let signed = matches!(field.descriptor.kind, TypeKind::Signed(_));
        let meaning = if let Some(value) = &field.constant {
            let value = Expr::labelled(value.clone(), field.width, &path);
            Meaning::Constant { value, signed }
        } else {
            let name = flatten(&path);
            let nets = if field.descriptor.name == Domain::descriptor().name {
                let stem = (name.strip_suffix("clock")).map_or(format!("{name}_"), String::from);
                let half =
                    |half| netlist.add(format!("{path}.{half}"), stem.clone() + half, 1, role);
                ["clk", "rst"].map(half).to_vec()
            } else if field.width == 0 {
                Vec::new()
            } else {
                vec![netlist.add(path.clone(), name, field.width, role)]
            };
            Meaning::Signal { nets, signed }
        };
        self.fields.insert(path, meaning);
    }

    fn add_states(&mut self, states: &[String], width: usize) {
        for (number, state) in states.iter().enumerate() {
            let value = Some(Expr::labelled(number.into(), width, state));
            let bare = state.rsplit(':').next().unwrap_or(state);
            for key in [state.replace("::", "."), bare.into()] {
                let known = self.states.entry(key).or_insert(value.clone());
                if *known != value {
                    *known = None;
                }
            }
        }
    }

    /// Looks up a path as `#[hdl_gen]` spells it, `q[k+1]$d$next`, and gives it as `q[3].d`.
    pub(super) fn resolve(&mut self, spelling: &str) -> Result<(String, Meaning), Fault> {
        let dotted = spelling.replace('$', ".").replace('\n', "");
        let path = if dotted.contains('[') {
            let element = self.parse(&dotted).and_then(|path| self.element(&path));
            element.ok_or(Fault::VariableElement(dotted))?
        } else {
            dotted
        };
        let path = match path.strip_suffix(".next") {
            Some(signal) if self.fields.contains_key(signal) => signal.to_owned(),
            _ => path,
        };
        let meaning = match (self.loop_index(&path), self.fields.get(&path)) {
            (Some(_), Some(_)) => return Err(Fault::Ambiguous(path)),
            (Some(index), None) => Meaning::LoopIndex(index),
            (None, Some(field)) => field.clone(),
            (None, None) => Meaning::Constant {
                value: self.state(&path)?,
                signed: false,
            },
        };
        Ok((path, meaning))
    }

    /// A state of an enum, by a path that may start with Rust modules.
    pub(super) fn state(&self, path: &str) -> Result<Expr, Fault> {
        let start = path
            .rmatch_indices('.')
            .nth(1)
            .map_or(0, |(dot, _)| dot + 1);
        match self.states.get(&path[start..]) {
            Some(Some(state)) => Ok(state.clone()),
            Some(None) => Err(Fault::Ambiguous(path.into())),
            None => Err(Fault::UnknownName(path.into())),
        }
    }

    fn loop_index(&self, name: &str) -> Option<usize> {
        let found = self.loops.iter().rfind(|(index, _)| index == name);
        found.map(|&(_, value)| value)
    }

    fn parse(&mut self, path: &str) -> Option<Rc<syn::Expr>> {
        if !self.parsed.contains_key(path) {
            (self.parsed).insert(path.into(), Rc::new(syn::parse_str(path).ok()?));
        }
        self.parsed.get(path).cloned()
    }

    /// The path with its indexes evaluated.
    fn element(&self, path: &syn::Expr) -> Option<String> {
        Some(match path {
            syn::Expr::Path(name) => name.path.get_ident()?.to_string(),
            syn::Expr::Index(e) => {
                format!("{}[{}]", self.element(&e.expr)?, self.number(&e.index)?)
            }
            syn::Expr::Field(e) => match &e.member {
                syn::Member::Named(name) => format!("{}.{name}", self.element(&e.base)?),
                syn::Member::Unnamed(_) => return None,
            },
            _ => return None,
        })
    }

    fn number(&self, index: &syn::Expr) -> Option<i64> {
        match index {
            syn::Expr::Lit(e) => match &e.lit {
                syn::Lit::Int(number) => number.base10_parse().ok(),
                _ => None,
            },
            syn::Expr::Paren(e) => self.number(&e.expr),
            syn::Expr::Path(_) => self.loop_index(&self.element(index)?)?.try_into().ok(),
            syn::Expr::MethodCall(e) if e.method == "len" => {
                self.lengths.get(&self.element(&e.receiver)?).copied()
            }
            syn::Expr::MethodCall(e) if e.method == "index" => self.number(&e.receiver),
            syn::Expr::MethodCall(e) if e.method == "val" => {
                match self.fields.get(&self.element(&e.receiver)?)? {
                    Meaning::Constant { value, .. } => value.value()?.try_into().ok(),
                    _ => None,
                }
            }
            syn::Expr::Binary(e) => {
                let (a, b) = (self.number(&e.left)?, self.number(&e.right)?);
                match e.op {
                    BinOp::Add(_) => a.checked_add(b),
                    BinOp::Sub(_) => a.checked_sub(b),
                    BinOp::Mul(_) => a.checked_mul(b),
                    BinOp::Div(_) => a.checked_div(b),
                    BinOp::Rem(_) => a.checked_rem(b),
                    BinOp::Shl(_) => a.checked_shl(b.try_into().ok()?),
                    BinOp::Shr(_) => a.checked_shr(b.try_into().ok()?),
                    BinOp::BitAnd(_) => Some(a & b),
                    BinOp::BitOr(_) => Some(a | b),
                    BinOp::BitXor(_) => Some(a ^ b),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
