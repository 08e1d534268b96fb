//! One module's nets, registers and instances.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::expr::{Expr, Kind};
use super::hierarchy::Compiled;
use super::process::{Process, Write};
use super::statement::Body;

pub(super) type NetId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Output,
    Local,
    /// An input of a child or of a register.
    ToChild,
    FromChild,
    /// A register's present value.
    State,
    /// The value that this other net has at some point of the kernel.
    Version(NetId),
    /// Names an expression so that bits can be selected from it.
    Temporary,
}

pub(super) struct Net {
    /// What the kernel calls it.
    pub(super) path: String,
    /// What Verilog should call it, if that is free.
    pub(super) name: String,
    pub(super) width: usize,
    pub(super) role: Role,
    /// Empty if the kernel does not drive it.
    pub(super) process: Process,
    /// If set, the net is not declared and this is written in its place.
    pub(super) stands_for: Option<Expr>,
}

pub(super) struct Register {
    pub(super) clk: NetId,
    pub(super) d: NetId,
    pub(super) q: NetId,
    pub(super) reset: Option<(NetId, Expr)>,
    /// If set, `d` is not declared, and these statements assign `q` at the clock edge.
    pub(super) writes: Option<Body<Write>>,
}

pub(super) struct Instance {
    pub(super) name: String,
    pub(super) block: Rc<Compiled>,
    /// The net on each of the block's ports.
    pub(super) nets: Vec<NetId>,
}

#[derive(Default)]
pub(super) struct Netlist {
    pub(super) nets: Vec<Net>,
    pub(super) registers: Vec<Register>,
    pub(super) instances: Vec<Instance>,
    /// The nets that have a process, in the order in which the kernel finishes with them.
    pub(super) order: Vec<NetId>,
    /// The body of a `Verilog::Custom` block.
    pub(super) literal: Option<String>,
}

impl Netlist {
    pub(super) fn add(&mut self, path: String, name: String, width: usize, role: Role) -> NetId {
        self.nets.push(Net {
            path,
            name,
            width,
            role,
            process: Process::default(),
            stands_for: None,
        });
        self.nets.len() - 1
    }

    pub(super) fn expr(&self, net: NetId) -> Expr {
        Expr::net(net, self.nets[net].width)
    }

    /// What drives an input of a child or of a register.
    pub(super) fn source(&self, net: NetId) -> Expr {
        (self.nets[net].stands_for.clone()).unwrap_or_else(|| self.expr(net))
    }

    pub(super) fn ports(&self) -> impl Iterator<Item = NetId> {
        (0..self.nets.len())
            .filter(|&net| matches!(self.nets[net].role, Role::Input | Role::Output))
    }

    pub(super) fn for_each_read(&self, net: NetId, visit: &mut impl FnMut(NetId)) {
        (self.nets[net].process).for_each_expr(&mut |expr| expr.for_each_net(visit));
    }

    /// Tidies each process, and removes the nets that only carry a value from one name to another.
    pub(super) fn simplify(&mut self) {
        let mut read = vec![false; self.nets.len()];
        for net in 0..self.nets.len() {
            self.for_each_read(net, &mut |source| read[source] = true);
        }
        let position: BTreeMap<_, _> = self.order.iter().zip(0..).collect();
        self.registers.sort_by_key(|register| position[&register.d]);
        for register in self.registers.iter_mut().filter(|r| !read[r.d]) {
            register.writes = self.nets[register.d].process.register_writes(register.q);
        }
        let folded: BTreeSet<_> = self.folded().collect();
        for (id, net) in self.nets.iter_mut().enumerate() {
            if !folded.contains(&id) {
                net.process = std::mem::take(&mut net.process).simplified();
            }
        }
        for (net, read) in read.into_iter().enumerate() {
            let Some(value) = self.nets[net].process.as_assignment().cloned() else {
                continue;
            };
            let role = self.nets[net].role;
            if let Kind::Net(source) = value.kind
                && self.nets[source].stands_for.is_none()
                && (self.nets[source].role == Role::Version(net)
                    || (role, self.nets[source].role) == (Role::Output, Role::FromChild))
            {
                self.nets[net].process = std::mem::take(&mut self.nets[source].process);
                self.nets[source].stands_for = Some(self.expr(net));
            } else if role == Role::ToChild && !read && value.source().0.size == 1 {
                self.nets[net].process = Process::default();
                self.nets[net].stands_for = Some(value);
            }
        }
    }

    /// The `d` of each register that is written without it.
    fn folded(&self) -> impl Iterator<Item = NetId> {
        (self.registers.iter().filter(|r| r.writes.is_some())).map(|register| register.d)
    }

    /// Which nets reach a port, a register or an instance, and are not folded into a register.
    pub(super) fn needed(&self) -> Vec<bool> {
        let mut pending: Vec<_> = self.ports().collect();
        pending.extend(self.instances.iter().flat_map(|instance| &instance.nets));
        for register in &self.registers {
            pending.extend([register.clk, register.d, register.q]);
            pending.extend(register.reset.as_ref().map(|(rst, _)| rst));
        }
        let mut live = vec![false; self.nets.len()];
        while let Some(net) = pending.pop() {
            if !std::mem::replace(&mut live[net], true) {
                self.for_each_read(net, &mut |source| pending.push(source));
                if let Some(value) = &self.nets[net].stands_for {
                    value.for_each_net(&mut |source| pending.push(source));
                }
            }
        }
        self.folded().for_each(|net| live[net] = false);
        live
    }
}
