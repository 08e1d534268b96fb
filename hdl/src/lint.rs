//! Finds the Rust whose meaning `#[hdl_gen]` changes without a word.
//!
//! The macro drops these things before any back end can see them, so only the source shows them.
//!
//! ```
//! use rankwire_hdl::lint::{self, Trap};
//!
//! let source = "#[hdl_gen] fn update(&mut self) { for k in 0..=3 {} }";
//! let findings = lint::check("counter.rs", source);
//! assert_eq!((findings[0].line, &findings[0].trap), (1, &Trap::InclusiveRange));
//! ```

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr};

/// The functions that mean in Verilog what they mean in Rust, beside `join` and `link`.
const CASTS: [&str; 5] = [
    "bits",
    "bit_cast",
    "bit_cast_signed",
    "signed_cast",
    "unsigned_cast",
];

/// A trap, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{line}:{column}: {trap}", file.display())]
pub struct Finding {
    /// The name given to [`check`].
    pub file: PathBuf,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// What is there.
    pub trap: Trap,
}

/// Something that would behave differently in Verilog. Its message gives the cure.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Trap {
    /// `for k in a..=b`.
    #[error("`a..=b` would lose its last step; write `a..b + 1`")]
    InclusiveRange,
    /// A loop bound that reads a signal.
    #[error(
        "a loop's bound would be fixed at the signal's first value; \
         loop to the largest bound, with an `if` inside"
    )]
    VariableBound,
    /// `pattern if condition =>`.
    #[error("a match guard would vanish; put an `if` inside the arm")]
    MatchGuard,
    /// `#[cfg]` inside a kernel.
    #[error("`#[cfg]` would vanish; test a `Constant` with `if`")]
    Cfg,
    /// `x.index() + 1`, `x.index() << 3`, `x.index().to_bits()`.
    #[error(
        "`.index()` would vanish, leaving the signal's own width; \
         widen with `bit_cast`, compute, and call `.index()` last"
    )]
    IndexArithmetic,
    /// `1.to_bits::<8>() << x`, `!k.to_bits()`.
    #[error("this number would lose its width; write `bits::<N>(..)`, or assign it to a `Local`")]
    LostWidth,
    /// A literal past 32 bits that has no suffix.
    #[error("this literal would be cut to 32 bits; end it with `_u64`")]
    LongLiteral,
    /// `signed_bit_cast`.
    #[error("`signed_bit_cast` would lose its width; call `bit_cast_signed`")]
    SignedBitCast,
    /// A call of this function, which is none of the casts.
    #[error("the body of `{0}` would not reach the Verilog; write it out, or make it a block")]
    Helper(String),
    /// The parser said this of the file or of a kernel.
    #[error("this cannot be checked ({0}); a kernel must be plain Rust, with no `$(..)*`")]
    Unreadable(String),
}

/// Checks every `#[hdl_gen]` kernel in `source`, those in macros too. `file` labels the findings.
pub fn check(file: impl AsRef<Path>, source: &str) -> Vec<Finding> {
    let mut lint = Lint::default();
    match source.parse::<TokenStream>() {
        Ok(tokens) => {
            let mut kernels = Vec::new();
            lint.scan(tokens, &mut kernels);
            for kernel in kernels {
                match syn::parse2(without_dollars(TokenTree::from(kernel).into())) {
                    Ok(body) => lint.visit_block(&body),
                    Err(error) => lint.refuse(error.span(), Trap::Unreadable(error.to_string())),
                }
            }
        }
        Err(error) => lint.refuse(error.span(), Trap::Unreadable(error.to_string())),
    }
    let finding = |(span, trap): (Span, Trap)| Finding {
        file: file.as_ref().into(),
        line: span.start().line,
        column: span.start().column + 1,
        trap,
    };
    lint.found.into_iter().map(finding).collect()
}

/// Reads a macro's `$name` as `name`.
fn without_dollars(tokens: TokenStream) -> TokenStream {
    let plain = |token| match token {
        TokenTree::Punct(mark) if mark.as_char() == '$' => None,
        TokenTree::Group(old) => {
            let mut new = Group::new(old.delimiter(), without_dollars(old.stream()));
            new.set_span(old.span());
            Some(new.into())
        }
        _ => Some(token),
    };
    tokens.into_iter().filter_map(plain).collect()
}

/// What the back end knows of a value's width.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    /// The same as Rust does.
    Known,
    /// A Rust integer, known when the Verilog is written.
    Number,
    /// Such a number made `Bits`, of a width that only Rust knows.
    Lost,
    /// A `usize` to Rust, but no wider than its signal to the back end.
    Index,
}

fn width(expr: &Expr) -> Width {
    match expr {
        Expr::Lit(_) | Expr::Path(_) => Width::Number,
        Expr::Paren(e) => width(&e.expr),
        Expr::Unary(e) => width(&e.expr),
        Expr::MethodCall(e) if e.method == "index" => Width::Index,
        Expr::MethodCall(e) if e.method == "replace_bit" => width(&e.receiver),
        Expr::MethodCall(e) if converts(e) && width(&e.receiver) == Width::Number => Width::Lost,
        Expr::Binary(e) => match (&e.op, width(&e.left), width(&e.right)) {
            (BinOp::Shl(_) | BinOp::Shr(_), Width::Number, Width::Known) => Width::Known,
            (BinOp::Shl(_) | BinOp::Shr(_), left, _) => left,
            (op, ..) if !is_arithmetic(op) => Width::Known,
            (_, Width::Known, _) | (_, _, Width::Known) => Width::Known,
            (_, Width::Number, other) | (_, other, _) => other,
        },
        _ => Width::Known,
    }
}

fn converts(call: &syn::ExprMethodCall) -> bool {
    ["into", "to_bits", "to_signed_bits"]
        .iter()
        .any(|name| call.method == name)
}

fn is_arithmetic(op: &BinOp) -> bool {
    use BinOp::{Add, BitAnd, BitOr, BitXor, Mul, Sub};
    matches!(
        op,
        Add(_) | Sub(_) | Mul(_) | BitAnd(_) | BitOr(_) | BitXor(_)
    )
}

#[derive(Default)]
struct Lint {
    found: Vec<(Span, Trap)>,
    /// The fields that this file declares as constants.
    constants: BTreeSet<String>,
    in_bound: bool,
}

impl Lint {
    fn refuse(&mut self, span: Span, trap: Trap) {
        self.found.push((span, trap));
    }

    /// Finds the constants and the kernels' bodies. It reads tokens, to see into macros.
    fn scan(&mut self, tokens: TokenStream, kernels: &mut Vec<Group>) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let names_macro = |token| matches!(token, TokenTree::Ident(name) if name == "hdl_gen");
        let mut marked = false;
        for at in 0..tokens.len() {
            match &tokens[at..] {
                [TokenTree::Punct(hash), TokenTree::Group(attribute), ..]
                    if hash.as_char() == '#' =>
                {
                    marked |= attribute
                        .stream()
                        .into_iter()
                        .last()
                        .is_some_and(names_macro);
                }
                [
                    TokenTree::Ident(field),
                    TokenTree::Punct(_),
                    TokenTree::Ident(kind),
                    ..,
                ] if kind == "Constant" || kind == "Fixed" => {
                    self.constants.insert(field.to_string());
                }
                [TokenTree::Group(body), ..] if marked && body.delimiter() == Delimiter::Brace => {
                    kernels.push(body.clone());
                    marked = false;
                }
                [TokenTree::Group(group), ..] => self.scan(group.stream(), kernels),
                _ => {}
            }
        }
    }

    /// Refuses an operation whose result depends on the width of `operand`, if that is not known.
    fn need_width(&mut self, operand: &Expr) {
        match width(operand) {
            Width::Index => self.refuse(operand.span(), Trap::IndexArithmetic),
            Width::Lost => self.refuse(operand.span(), Trap::LostWidth),
            Width::Known | Width::Number => {}
        }
    }

    fn call(&mut self, call: &syn::ExprCall, path: &syn::Path) {
        let names: Vec<_> = path.segments.iter().map(|s| s.ident.to_string()).collect();
        match Vec::from_iter(names.iter().map(String::as_str))[..] {
            ["signed_bit_cast"] => self.refuse(path.span(), Trap::SignedBitCast),
            ["signed_cast" | "bit_cast_signed"] => {
                call.args.iter().for_each(|e| self.need_width(e))
            }
            [name] if CASTS.contains(&name) => {}
            ["Bits", "from"] | [.., _, "join" | "link"] => {}
            _ => self.refuse(path.span(), Trap::Helper(names.join("::"))),
        }
    }

    fn is_constant(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Field(syn::ExprField { member: syn::Member::Named(name), .. })
            if self.constants.contains(&name.to_string()))
    }
}

impl Visit<'_> for Lint {
    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        if attribute.path().is_ident("cfg") {
            self.refuse(attribute.span(), Trap::Cfg);
        }
    }

    fn visit_pat_guard(&mut self, guard: &syn::PatGuard) {
        self.refuse(guard.if_token.span, Trap::MatchGuard);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Range(range) => {
                if let syn::RangeLimits::Closed(dots) = &range.limits {
                    self.refuse(dots.span(), Trap::InclusiveRange);
                }
                self.in_bound = true;
                visit::visit_expr_range(self, range);
                self.in_bound = false;
                return;
            }
            Expr::MethodCall(e)
                if self.in_bound && e.method == "val" && !self.is_constant(&e.receiver) =>
            {
                self.refuse(e.span(), Trap::VariableBound)
            }
            // Rust itself computes a bound, and the back end an element's index, without loss.
            _ if self.in_bound => {}
            Expr::Index(e) => return self.visit_expr(&e.expr),

            Expr::Lit(syn::ExprLit {
                lit: syn::Lit::Int(number),
                ..
            }) if number.suffix().is_empty() && number.base10_parse::<u32>().is_err() => {
                self.refuse(number.span(), Trap::LongLiteral);
            }
            Expr::Call(call) => {
                if let Expr::Path(function) = &*call.func {
                    self.call(call, &function.path);
                }
            }
            Expr::Unary(e) => self.need_width(&e.expr),
            Expr::MethodCall(e) if e.method == "all" || converts(e) => self.need_width(&e.receiver),
            Expr::Binary(e) => match (&e.op, width(expr)) {
                (BinOp::Shl(_), _) => self.need_width(&e.left),
                (BinOp::Add(_), _) | (BinOp::Sub(_), Width::Lost) => self.need_width(expr),
                (BinOp::Mul(_), _)
                    if [&e.left, &e.right].iter().any(|e| width(e) == Width::Lost) =>
                {
                    self.refuse(e.span(), Trap::LostWidth);
                }
                _ => {}
            },
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}
