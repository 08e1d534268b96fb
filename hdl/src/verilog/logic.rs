//! Writes a module's `assign` statements and `always` blocks.

use std::collections::BTreeMap;

use super::expr::{Expr, Kind};
use super::layout::Layout;
use super::names;
use super::netlist::{NetId, Register};
use super::process::Write;
use super::statement::{self, Body, Statement};
use super::syntax::Syntax;

impl Syntax<'_> {
    /// The combinational logic, in the kernel's order.
    pub(super) fn logic(&mut self) -> String {
        let mut out = String::new();
        let mut after_always = false;
        for &net in &self.netlist.order {
            let process = &self.netlist.nets[net].process;
            if process.is_empty() || self.names[net].is_empty() {
                continue;
            }
            let always = process.as_assignment().is_none();
            if (always || after_always) && !out.is_empty() {
                out.push('\n');
            }
            after_always = always;
            if let Some(value) = process.as_assignment() {
                let open = format!("assign {} = ", self.names[net]);
                self.expr(value).within(&open, ";").write_line(&mut out, 0);
            } else {
                out += &Always::new(self, "=").write("@*", &process.writes(net));
            }
        }
        out
    }

    /// One `always` for each clock, with the resets last so that they win.
    pub(super) fn registers(&mut self) -> String {
        let mut clocks: BTreeMap<NetId, (NetId, Vec<&Register>)> = BTreeMap::new();
        for register in &self.netlist.registers {
            let clock = clocks.entry(self.declared(register.clk));
            clock.or_insert((register.clk, Vec::new())).1.push(register);
        }
        let mut blocks = Vec::new();
        for (clk, registers) in clocks.into_values() {
            let (mut body, mut resets) = (Body::new(), Body::new());
            for register in registers {
                let (net, low) = (register.q, 0);
                let write = |value| vec![Statement::Assign(Write { net, low, value })];
                let next = || write(self.netlist.source(register.d));
                statement::merge(&mut body, register.writes.clone().unwrap_or_else(next));
                if let Some((rst, value)) = &register.reset {
                    let rst = self.netlist.source(*rst);
                    let reset = Statement::If(rst, write(value.clone()), Body::new());
                    statement::merge(&mut resets, vec![reset]);
                }
            }
            body.append(&mut resets);
            let mut event = String::new();
            let clk = self.expr(&self.netlist.source(clk));
            clk.within("@(posedge ", ")").write_line(&mut event, 0);
            blocks.push(Always::new(self, "<=").write(event.trim_end(), &statement::tidy(body)));
        }
        blocks.join("\n")
    }
}

/// An `always` block being written.
struct Always<'a, 'b> {
    syntax: &'a mut Syntax<'b>,
    /// `=` or `<=`.
    operator: &'static str,
    out: String,
}

impl<'a, 'b> Always<'a, 'b> {
    fn new(syntax: &'a mut Syntax<'b>, operator: &'static str) -> Self {
        let out = String::new();
        Self {
            syntax,
            operator,
            out,
        }
    }

    fn write(mut self, event: &str, body: &[Statement<Write>]) -> String {
        self.line(0, format!("always {event} begin"));
        self.body(1, body);
        self.out + "end\n"
    }

    fn line(&mut self, depth: usize, text: impl Into<Layout>) {
        text.into().write_line(&mut self.out, depth);
    }

    fn assignment(&mut self, write: &Write) -> Layout {
        self.syntax.own = write.net;
        let target = self.syntax.select(write.net, write.low, write.value.width);
        let open = format!("{target} {} ", self.operator);
        self.syntax.expr(&write.value).within(&open, ";")
    }

    fn body(&mut self, depth: usize, body: &[Statement<Write>]) {
        for statement in body {
            match statement {
                Statement::Assign(write) => {
                    let assignment = self.assignment(write);
                    self.line(depth, assignment);
                }
                Statement::If(..) => self.conditional(depth, statement),
                Statement::Case(selector, arms) => self.choice(depth, selector, arms),
            }
        }
    }

    /// A chain of `if` and `else`. Either every branch has `begin` and `end`, or none has.
    fn conditional(&mut self, depth: usize, first: &Statement<Write>) {
        let (mut chain, mut rest) = (Vec::new(), std::slice::from_ref(first));
        while let [Statement::If(test, yes, no)] = rest {
            let open = if chain.is_empty() {
                "if ("
            } else {
                "else if ("
            };
            chain.push((self.syntax.expr(test).within(open, ")"), yes.as_slice()));
            rest = no;
        }
        if !rest.is_empty() {
            chain.push(("else".into(), rest));
        }
        let short = chain
            .iter()
            .all(|(_, body)| matches!(body, [Statement::Assign(_)]));
        for (number, (head, body)) in chain.into_iter().enumerate() {
            if short {
                self.guarded(depth, head, body, "");
            } else {
                self.line(
                    depth,
                    head.within(if number == 0 { "" } else { "end " }, " begin"),
                );
                self.body(depth + 1, body);
            }
        }
        if !short {
            self.line(depth, "end");
        }
    }

    fn choice(&mut self, depth: usize, selector: &Expr, arms: &[(Vec<Expr>, Body<Write>)]) {
        let head = self.syntax.expr(selector).within("case (", ")");
        self.line(depth, head);
        for (number, (labels, arm)) in arms.iter().enumerate() {
            if number + 1 < arms.len() {
                let labels = labels.iter().map(|label| self.syntax.expr(label)).collect();
                self.guarded(
                    depth + 1,
                    Layout::list(labels, ",").within("", ":"),
                    arm,
                    "",
                );
            } else {
                let remark = match labels.first().map(|label| &label.kind) {
                    Some(Kind::Const(_, Some(state))) => format!(" // {}", names::parameter(state)),
                    _ => String::new(),
                };
                self.guarded(depth + 1, "default:".into(), arm, &remark);
            }
        }
        self.line(depth, "endcase");
    }

    /// `head` and then `body`, which shares its line if it is one assignment.
    fn guarded(&mut self, depth: usize, head: Layout, body: &[Statement<Write>], remark: &str) {
        match body {
            [] => self.line(depth, head.within("", " ;")),
            [Statement::Assign(write)] => {
                let line = Layout::list(vec![head, self.assignment(write)], "");
                self.line(depth, line.within("", remark));
            }
            _ => {
                self.line(depth, head.within("", &format!(" begin{remark}")));
                self.body(depth + 1, body);
                self.line(depth, "end");
            }
        }
    }
}
