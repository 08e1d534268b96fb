//! Runs a kernel's statements symbolically, to give each net a process of its own.
//!
//! In rust-hdl, reading a local or an output gives what was last assigned to it, while reading a
//! child's input gives its final value. The former needs a net for each version that is read.

use std::collections::{BTreeMap, BTreeSet};

use rust_hdl::core::ast::{
    VerilogBlockOrConditional as Otherwise, VerilogConditional, VerilogExpression, VerilogLink,
    VerilogMatch, VerilogStatement,
};

use super::Fault;
use super::expr::{Expr, Kind};
use super::netlist::{NetId, Netlist, Role};
use super::process::Process;
use super::scope::{Meaning, Scope};

/// What one branch of the kernel has assigned so far.
type Branch = BTreeMap<NetId, Process>;

pub(super) struct Kernel<'a> {
    pub(super) scope: Scope,
    netlist: &'a mut Netlist,
    /// The kernel's body, then each branch that encloses the present statement.
    branches: Vec<Branch>,
    /// The net whose new value is being evaluated.
    target: Option<NetId>,
    temporaries: BTreeMap<Expr, Expr>,
    /// Each net every time that it is assigned.
    assigned: Vec<NetId>,
    /// The signal last named, for messages.
    pub(super) near: String,
}

pub(super) fn run(
    scope: Scope,
    netlist: &mut Netlist,
    body: &[VerilogStatement],
) -> Result<(), Fault> {
    let mut kernel = Kernel {
        scope,
        netlist,
        branches: Vec::new(),
        target: None,
        temporaries: BTreeMap::new(),
        assigned: Vec::new(),
        near: String::new(),
    };
    let mut processes = kernel.branch(body)?;
    for (id, net) in kernel.netlist.nets.iter_mut().enumerate() {
        if matches!(net.role, Role::Output | Role::Local | Role::ToChild) {
            net.process = match processes.remove(&id) {
                Some(process) if process.is_complete() => process,
                Some(_) => return Err(Fault::Latch(net.path.clone())),
                None => return Err(Fault::Undriven(net.path.clone())),
            };
        }
    }
    let mut seen = BTreeSet::new();
    let last_first = kernel.assigned.into_iter().rev();
    netlist.order = last_first.filter(|&net| seen.insert(net)).collect();
    netlist.order.reverse();
    Ok(())
}

impl Kernel<'_> {
    fn branch(&mut self, body: &[VerilogStatement]) -> Result<Branch, Fault> {
        self.branches.push(Branch::new());
        self.block(body)?;
        Ok(self.branches.pop().unwrap_or_default())
    }

    fn process(&mut self, net: NetId) -> &mut Process {
        let branch = self.branches.last_mut().expect("the body is a branch");
        branch.entry(net).or_default()
    }

    fn block(&mut self, body: &[VerilogStatement]) -> Result<(), Fault> {
        body.iter().try_for_each(|next| self.statement(next))
    }

    fn statement(&mut self, statement: &VerilogStatement) -> Result<(), Fault> {
        match statement {
            VerilogStatement::Assignment(target, value) => self.assign(target, None, value),
            VerilogStatement::SliceAssignment {
                base,
                width,
                offset,
                replacement,
            } => self.assign(base, Some((offset, *width)), replacement),
            VerilogStatement::If(conditional) => self.conditional(conditional),
            VerilogStatement::Match(choice) => self.choice(choice),
            VerilogStatement::Loop(each) => (each.from.as_usize()..each.to.as_usize())
                .try_for_each(|index| {
                    self.scope.loops.push((each.index.clone(), index));
                    self.block(&each.block)?;
                    self.scope.loops.pop();
                    Ok(())
                }),
            VerilogStatement::Link(links) => links.iter().try_for_each(|link| self.link(link)),
            VerilogStatement::Macro(body) => self.block(body),
            VerilogStatement::Comment(_) => Ok(()),
        }
    }

    fn link(&mut self, link: &VerilogLink) -> Result<(), Fault> {
        let (to, from, member) = match link {
            VerilogLink::Forward(l) => (&l.other_name, &l.owner_name, &l.my_name),
            // A bidirectional link joins `InOut` signals, which were refused when declared.
            VerilogLink::Backward(l) | VerilogLink::Bidirectional(l) => {
                (&l.owner_name, &l.other_name, &l.my_name)
            }
        };
        let signal = |side| VerilogExpression::Signal(format!("{side}{member}"));
        self.assign(&signal(to), None, &signal(from))
    }

    /// Assigns a signal, or the field of it that has this offset and width.
    fn assign(
        &mut self,
        target: &VerilogExpression,
        field: Option<(&VerilogExpression, usize)>,
        value: &VerilogExpression,
    ) -> Result<(), Fault> {
        let VerilogExpression::Signal(target) = target else {
            return Err(Fault::Unsupported("only a signal can be assigned".into()));
        };
        let nets = match self.scope.resolve(target)? {
            (_, Meaning::Signal { nets, .. }) => nets,
            (path, _) => return Err(Fault::WritesInput(path)),
        };
        let mut width = 0;
        for net in nets.iter().map(|&net| &self.netlist.nets[net]) {
            if matches!(net.role, Role::Input | Role::FromChild | Role::State) {
                return Err(Fault::WritesInput(net.path.clone()));
            }
            width += net.width;
        }
        let (low, width) = match field {
            Some((offset, bits)) => (self.fixed_position(offset, bits, width)?, bits),
            None => (0, width),
        };
        self.target = nets.first().copied().filter(|_| nets.len() == 1);
        let value = self.value(value)?.sized(width);

        let mut bottom = 0;
        for net in nets {
            let own = Expr::own(self.netlist.nets[net].width);
            let (from, to) = (low.max(bottom), (low + width).min(bottom + own.width));
            if from < to {
                let part = self.name_selections(&value.slice(from - low, to - from))?;
                self.process(net).assign(own.splice(from - bottom, &part));
                self.assigned.push(net);
            }
            bottom += own.width;
        }
        self.target = None;
        Ok(())
    }

    fn conditional(&mut self, conditional: &VerilogConditional) -> Result<(), Fault> {
        let test = self.value(&conditional.test)?.sized(1);
        let otherwise = match &conditional.otherwise {
            Otherwise::Block(body) => body.as_slice(),
            Otherwise::Conditional(next) => std::slice::from_ref(&**next),
            Otherwise::None => &[],
        };
        if test.is_ones() {
            return self.block(&conditional.then);
        } else if test.is_zero() {
            return self.block(otherwise);
        }
        let test = self.name_selections(&test)?;
        let mut sides = [self.branch(&conditional.then)?, self.branch(otherwise)?];
        for net in assigned_in(&sides) {
            let [yes, no] = sides.each_mut().map(|side| take(side, net));
            self.process(net).push_if(test.clone(), yes, no);
        }
        Ok(())
    }

    fn choice(&mut self, choice: &VerilogMatch) -> Result<(), Fault> {
        let selector = self.value(&choice.test)?;
        let selector = self.name_selections(&selector.sized(selector.width()))?;
        let (mut labels, mut bodies) = (Vec::<Expr>::new(), Vec::new());
        for arm in &choice.cases {
            if arm.condition == "default" {
                bodies.push(&arm.block);
                break;
            }
            let label = self.pattern(&arm.condition)?;
            let label = label.sized(label.width().max(selector.width));
            if label.largest() <= selector.largest()
                && labels.iter().all(|known| known.value() != label.value())
            {
                labels.push(label.slice(0, selector.width));
                bodies.push(&arm.block);
            }
        }
        if selector.value().is_some() {
            let chosen = labels.iter().position(|l| l.value() == selector.value());
            let body = bodies.get(chosen.unwrap_or(labels.len()));
            return body.map_or(Ok(()), |body| self.block(body));
        }
        let arms = bodies.into_iter().map(|body| self.branch(body));
        let mut arms = arms.collect::<Result<Vec<_>, _>>()?;
        for net in assigned_in(&arms) {
            // Rust has checked that some arm matches, so without `_` the last can be the default.
            let bodies = arms.iter_mut().map(|arm| take(arm, net)).collect();
            self.process(net).push_case(&selector, &labels, bodies);
        }
        Ok(())
    }

    /// What reading `net` gives at this point of the kernel.
    pub(super) fn read(&mut self, net: NetId) -> Result<Expr, Fault> {
        if !matches!(self.netlist.nets[net].role, Role::Local | Role::Output) {
            return Ok(self.netlist.expr(net));
        }
        let mut so_far = self.branches.iter().filter_map(|branch| branch.get(&net));
        if self.target == Some(net) && so_far.any(Process::is_complete) {
            return Ok(Expr::own(self.netlist.nets[net].width));
        }
        self.version(net, self.branches.len())
    }

    /// Names the value that the outermost `depth` branches have given `net` so far.
    fn version(&mut self, net: NetId, depth: usize) -> Result<Expr, Fault> {
        let innermost = self.branches[..depth]
            .iter()
            .rposition(|b| b.contains_key(&net));
        let Some(level) = innermost else {
            let path = self.netlist.nets[net].path.clone();
            return Err(Fault::ReadBeforeAssigned(path));
        };
        let mut process = Process::default();
        if !self.branches[level][&net].is_complete() {
            process = self.version(net, level)?.into();
        }
        process.append(take(&mut self.branches[level], net));
        let value = match process.clone().simplified().as_assignment() {
            Some(value) if value.size == 1 => value.clone(),
            _ => self.define(Role::Version(net), self.netlist.nets[net].width, process),
        };
        self.branches[level].insert(net, value.clone().into());
        Ok(value)
    }

    /// Gives a net to each expression from which `expr` selects bits.
    fn name_selections(&mut self, expr: &Expr) -> Result<Expr, Fault> {
        if !expr.selects_unnamed {
            return Ok(expr.clone());
        }
        if let Some(target) = self.target.filter(|_| expr.reads_own) {
            let so_far = self.version(target, self.branches.len())?;
            return self.name_selections(&expr.replace_own(&so_far));
        }
        let operands = expr.operands.iter().map(|e| self.name_selections(e));
        let mut operands = operands.collect::<Result<Vec<_>, _>>()?;
        if matches!(expr.kind, Kind::Slice(_) | Kind::Index) && !operands[0].is_name() {
            let whole = operands[0].clone();
            if !self.temporaries.contains_key(&whole) {
                let net = self.define(Role::Temporary, whole.width, whole.clone().into());
                self.temporaries.insert(whole.clone(), net);
            }
        }
        for operand in &mut operands {
            *operand = self.temporaries.get(operand).unwrap_or(operand).clone();
        }
        Ok(expr.with_operands(operands))
    }

    /// Adds a net that is named after the one that it serves.
    fn define(&mut self, role: Role, width: usize, process: Process) -> Expr {
        let (serves, suffix) = match role {
            Role::Version(net) => (Some(net), "step"),
            _ => (self.target, "wide"),
        };
        let (path, name) = match serves.map(|net| &self.netlist.nets[net]) {
            Some(net) => (net.path.clone(), format!("{}_{suffix}", net.name)),
            None => (self.near.clone(), format!("test_{suffix}")),
        };
        let net = self.netlist.add(path, name, width, role);
        self.netlist.nets[net].process = process;
        self.assigned.push(net);
        self.netlist.expr(net)
    }
}

fn assigned_in(branches: &[Branch]) -> BTreeSet<NetId> {
    branches.iter().flat_map(Branch::keys).copied().collect()
}

fn take(branch: &mut Branch, net: NetId) -> Process {
    branch.remove(&net).unwrap_or_default()
}
