//! Walks a tree of blocks, children first, and compiles each distinct one once.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use num_bigint::{BigInt, BigUint};
use rust_hdl::core::prelude::{
    Atom, AtomKind, Block, Probe, TypeDescriptor, Verilog, VerilogLiteral,
};

use super::expr::wrap;
use super::module_names::Wish;
use super::parameters::Parameters;
use super::print::{self, Draft};
use super::scope::Scope;
use super::{Error, Fault, Port, check_identifier, kernel, loops, names};

/// The name by which a `Reg` is known. It is no identifier, so no other block can have it.
pub(crate) const REGISTER: &str = "$reg";

/// A signal or constant of a block.
#[derive(Debug)]
pub(super) struct Field {
    /// As in Rust: `lanes[0].tdata`.
    pub(super) path: String,
    pub(super) kind: AtomKind,
    pub(super) width: usize,
    pub(super) descriptor: TypeDescriptor,
    pub(super) constant: Option<BigUint>,
}

/// A block within a block.
#[derive(Debug)]
pub(super) enum Child {
    Register(Vec<Field>),
    Module(Rc<Compiled>),
}

/// What a parent needs to know of a child.
pub(super) struct Compiled {
    serial: usize,
    pub(super) module: usize,
    pub(super) fields: Vec<Field>,
    pub(super) ports: Vec<Port>,
    pub(super) parameters: Parameters,
    /// The pairs of an input and an output port that no register separates.
    pub(super) paths: Vec<(usize, usize)>,
}

/// Short, because it is part of the key by which a parent is recognised.
impl fmt::Debug for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serial.fmt(f)
    }
}

/// A block whose fields are being visited.
#[derive(Debug, Default)]
struct Open {
    name: String,
    purpose: String,
    interfaces: Vec<String>,
    fields: Vec<Field>,
    children: Vec<(String, Child)>,
}

impl Open {
    /// rust-hdl calls element 2 of `lanes` `lanes$2`.
    fn path(&self, name: &str) -> String {
        let mut path = self.interfaces.last().cloned().unwrap_or_default();
        if !path.is_empty() {
            path.push('.');
        }
        let mut parts = name.split('$');
        path.extend(parts.next());
        path.extend(parts.flat_map(|index| ["[", index, "]"]));
        path
    }
}

/// The modules found so far.
#[derive(Default)]
pub(super) struct Library {
    prefix: String,
    /// By everything that a block shows of itself, so that a repeated one costs little.
    compiled: BTreeMap<String, Rc<Compiled>>,
    drafts: BTreeMap<Draft, usize>,
    /// For each module, by its number.
    places: Vec<Vec<String>>,
    /// The block being visited and those around it, each with its path in its parent.
    open: Vec<(String, Open)>,
    error: Option<Error>,
}

impl Library {
    pub(super) fn new(prefix: &str) -> Self {
        Self {
            prefix: prefix.into(),
            ..Self::default()
        }
    }

    /// Compiles a top block and returns the number of its module.
    pub(super) fn add(&mut self, top: &dyn Block) -> Result<usize, Error> {
        self.open = vec![Default::default()];
        top.accept("top", self);
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        match self.innermost().children.as_slice() {
            [(path, Child::Module(top))] if path == "top" => Ok(top.module),
            _ => Err(Error {
                block: "top".into(),
                instance: "top".into(),
                fault: Fault::Unsupported(
                    "a register, signal, interface or `Vec` is no module; put it in a block".into(),
                ),
            }),
        }
    }

    /// The modules in the order of their numbers.
    pub(super) fn into_drafts(self) -> (Vec<Draft>, Vec<Wish>) {
        let mut drafts: Vec<_> = self.drafts.into_iter().collect();
        drafts.sort_by_key(|&(_, number)| number);
        let wish = |((draft, _), place): ((Draft, _), _)| {
            let name = draft.name.clone();
            (draft, Wish { name, place })
        };
        drafts.into_iter().zip(self.places).map(wish).unzip()
    }

    fn innermost(&mut self) -> &mut Open {
        &mut self.open.last_mut().expect("`add` opens the root").1
    }

    /// The words that say where the innermost open block holds `path`, the nearest first.
    fn place(&self, path: &str) -> Vec<String> {
        let [_, (_, top), between @ ..] = self.open.as_slice() else {
            return Vec::new();
        };
        let outer = between.iter().rev().map(|(path, _)| path.as_str());
        let words = [path].into_iter().chain(outer).chain([top.name.as_str()]);
        words.map(names::flatten).collect()
    }

    fn compile(&mut self, path: &str, block: Open, hdl: Verilog) -> Result<Rc<Compiled>, Fault> {
        let key = format!("{:?}", (&block, &hdl));
        if let Some(compiled) = self.compiled.get(&key) {
            return Ok(compiled.clone());
        }
        let name = format!("{}{}", self.prefix, block.name);
        check_identifier(&name).map_err(Fault::ModuleName)?;

        let (scope, mut netlist) = Scope::declare(&block.fields, &block.children)?;
        match hdl {
            Verilog::Combinatorial(body) => kernel::run(scope, &mut netlist, &body)?,
            Verilog::Empty => kernel::run(scope, &mut netlist, &[])?,
            Verilog::Custom(text) if block.children.is_empty() => netlist.literal = Some(text),
            _ => {
                return Err(Fault::Unsupported(
                    "literal Verilog must be `Verilog::Custom`, in a block without children".into(),
                ));
            }
        }
        let paths = loops::check(&netlist)?;
        netlist.simplify();
        let draft = print::module(name, &block.purpose, &netlist);

        let next = self.drafts.len();
        if !self.drafts.contains_key(&draft) {
            self.places.push(self.place(path));
        }
        let compiled = Rc::new(Compiled {
            serial: self.compiled.len(),
            ports: draft.ports.clone(),
            parameters: draft.parameters.clone(),
            module: *self.drafts.entry(draft).or_insert(next),
            fields: block.fields,
            paths,
        });
        self.compiled.insert(key, compiled.clone());
        Ok(compiled)
    }
}

impl Probe for Library {
    fn visit_start_scope(&mut self, field: &str, node: &dyn Block) {
        let mut block = Open::default();
        match node.timing().pop() {
            Some(info) => (block.name, block.purpose) = (info.name, info.clock),
            None => block.name = names::flatten(field.split('$').next().unwrap_or(field)),
        }
        let path = self.innermost().path(field);
        self.open.push((path, block));
    }

    fn visit_start_namespace(&mut self, name: &str, _: &dyn Block) {
        let block = self.innermost();
        block.interfaces.push(block.path(name));
    }

    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        let block = self.innermost();
        block.fields.push(Field {
            path: block.path(name),
            kind: atom.kind(),
            width: atom.bits(),
            descriptor: atom.descriptor(),
            constant: (atom.kind() == AtomKind::Constant).then(|| literal(&atom.verilog()).0),
        });
    }

    fn visit_end_namespace(&mut self, _: &str, _: &dyn Block) {
        self.innermost().interfaces.pop();
    }

    fn visit_end_scope(&mut self, _: &str, node: &dyn Block) {
        let (path, block) = self.open.pop().expect("scopes nest");
        if self.error.is_some() {
            return;
        }
        let name = block.name.clone();
        let child = match name.as_str() {
            REGISTER => Ok(Child::Register(block.fields)),
            _ => (self.compile(&path, block, node.hdl())).map(Child::Module),
        };
        match child {
            Ok(child) => self.innermost().children.push((path, child)),
            Err(fault) => {
                let outer = self.open[1..].iter().map(|(path, _)| path.as_str());
                self.error = Some(Error {
                    block: name,
                    instance: outer.chain([path.as_str()]).collect::<Vec<_>>().join("."),
                    fault,
                });
            }
        }
    }
}

/// A literal's value and width. rust-hdl keeps both private, but prints them as `8'h1f`.
pub(super) fn literal(literal: &VerilogLiteral) -> (BigUint, usize) {
    let text = format!("{literal:x}");
    let parsed = text.split_once("'h").and_then(|(width, digits)| {
        let width = width.parse().ok()?;
        let value = BigInt::parse_bytes(digits.as_bytes(), 16)?;
        Some((wrap(&value, width), width))
    });
    parsed.expect("rust-hdl 0.46 prints a width and hexadecimal digits")
}
