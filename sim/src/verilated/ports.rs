//! The top module's ports, read from the header that Verilator writes.

/// Which way a port carries values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Into the model.
    Input,
    /// Out of the model.
    Output,
    /// Both ways.
    Inout,
}

/// A port of the top module. Unpacked arrays, reals and strings are not offered as ports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PortInfo {
    /// Its name in the Verilog.
    pub name: String,
    /// Its width in bits.
    pub width: usize,
    /// Its direction.
    pub direction: Direction,
}

impl PortInfo {
    /// The size of the variable that Verilator keeps it in.
    pub(super) fn bytes(&self) -> usize {
        match self.width {
            ..=64 => self.width.div_ceil(8).next_power_of_two(),
            _ => self.width.div_ceil(32) * 4,
        }
    }
}

/// A port with the name of its C++ member.
pub(super) struct Declaration<'a> {
    pub(super) member: &'a str,
    pub(super) info: PortInfo,
}

pub(super) fn declarations(header: &str) -> Vec<Declaration<'_>> {
    header.lines().filter_map(declaration).collect()
}

/// The name of a port that is an unpacked array, from a line such as `VL_IN8((&taps)[2],7,0);`.
pub(super) fn other(header: &str) -> Option<String> {
    let mut lines = header.lines().filter(|line| line.trim().starts_with("VL_"));
    lines.find_map(|line| Some(verilog_name(line.split_once("((&")?.1.split_once(')')?.0)))
}

/// Parses a line such as `VL_OUT16(&count,11,0);`.
fn declaration(line: &str) -> Option<Declaration<'_>> {
    let (kind, fields) = line.trim().strip_prefix("VL_")?.split_once("(&")?;
    let direction = match kind.trim_end_matches(|c: char| c.is_ascii_digit() || c == 'W') {
        "IN" => Direction::Input,
        "OUT" => Direction::Output,
        "INOUT" => Direction::Inout,
        _ => return None,
    };
    let mut fields = fields.strip_suffix(");")?.split(',');
    let member = fields.next().filter(|member| !member.contains('['))?;
    let mut bound = || fields.next()?.trim().parse::<isize>().ok();
    let info = PortInfo {
        name: verilog_name(member),
        width: bound()?.abs_diff(bound()?) + 1,
        direction,
    };
    Some(Declaration { member, info })
}

/// Undoes Verilator's encoding: `__SYM__` before a C++ keyword, and `__0` with two hexadecimal
/// digits for an awkward character.
fn verilog_name(member: &str) -> String {
    let mut rest = member.strip_prefix("__SYM__").unwrap_or(member);
    let mut name = String::new();
    while let Some((before, after)) = rest.split_once("__0")
        && let Some((digits, after)) = after.split_at_checked(2)
        && let Ok(character) = u8::from_str_radix(digits, 16)
    {
        name.push_str(before);
        name.push(character.into());
        rest = after;
    }
    name + rest
}
