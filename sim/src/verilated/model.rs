//! Running a compiled model.

use std::ffi::CString;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ffi::{Instance, Shim, Status};
use super::spread::{self, Layout, Leader};
use super::{Direction, PortInfo, WaveFormat};

const _: () = assert!(
    cfg!(target_endian = "little"),
    "ports are read as little-endian bytes"
);

/// A compiled top module. It is cheap to clone and can be shared between threads.
#[derive(Clone)]
pub struct Library {
    pub(super) shim: Arc<Shim>,
    pub(super) waves: Option<WaveFormat>,
    /// If its members are in several processes, `shim` has only the ports.
    pub(super) layout: Option<Arc<Layout>>,
}

impl Library {
    pub(super) fn new(shim: Shim, waves: Option<WaveFormat>) -> Self {
        Self {
            shim: Arc::new(shim),
            waves,
            layout: None,
        }
    }

    /// In any process but the first of a [spread](super::Assembly::compile_spread) library:
    /// simulates its share of one model, until the first drops that. Otherwise it does nothing.
    pub fn serve(&self) {
        let is_follower = |layout: &&Arc<Layout>| layout.processes.own() != 0;
        self.layout
            .iter()
            .filter(is_follower)
            .for_each(spread::serve);
    }

    /// The top module's ports, in no particular order.
    pub fn ports(&self) -> &[PortInfo] {
        self.shim.ports()
    }

    /// A new model whose inputs, registers and memories are zero, but for `initial` values.
    pub fn instantiate(&self) -> Model {
        Model::new(self, 0)
    }

    /// A new model whose registers and memories power up with values drawn from `seed`, to show
    /// that reset suffices. Its inputs are zero.
    pub fn instantiate_random(&self, seed: u64) -> Model {
        // Verilator wants a positive `int`, and draws alike from seeds that are alike.
        let mixed = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33;
        Model::new(self, mixed.max(1) as i32)
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ports = &self.ports();
        f.debug_struct("Library").field("ports", ports).finish()
    }
}

/// A handle to a port, good for every model of one [`Library`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    index: usize,
    width: usize,
    writable: bool,
}

impl Port {
    /// Its width in bits.
    pub fn width(self) -> usize {
        self.width
    }
}

/// A [`Port`], or its name, which costs a search at each use.
pub trait PortKey {
    /// Finds the port, or panics.
    fn resolve(self, model: &Model) -> Port;
}

impl PortKey for Port {
    #[inline]
    fn resolve(self, _: &Model) -> Port {
        self
    }
}

impl<T: AsRef<str> + ?Sized> PortKey for &T {
    #[track_caller]
    fn resolve(self, model: &Model) -> Port {
        model.port(self.as_ref())
    }
}

/// Why a model will run no further. Its ports can still be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// It called `$finish`.
    #[error("the model called $finish")]
    Finished,
    /// It called `$fatal`, `$error` or `$stop`, its logic never settled, or its C++ threw. This is
    /// what it printed.
    #[error("the model failed:\n{0}")]
    Failed(String),
}

/// One running copy of a top module, independent of all others.
///
/// A test bench's cycle is: [`set`](Self::set) inputs, [`eval`](Self::eval), [`get`](Self::get)
/// outputs, [`tick`](Self::tick). Values are unsigned, with bit 0 the port's rightmost.
///
/// # Panics
///
/// A mistake in the calling code panics: naming a port that does not exist, setting an output,
/// or reaching past a port's width. One that is spread over processes can only run whole cycles.
pub struct Model {
    pub(super) instance: Instance,
    leader: Option<Box<Leader>>,
    pub(super) library: Library,
    clock: Option<Port>,
    /// Whether the model has been evaluated since its inputs last changed.
    settled: bool,
    cycles: u64,
    /// The file that it records, if any.
    pub(super) waves: PathBuf,
}

impl Model {
    fn new(library: &Library, seed: i32) -> Self {
        let mut instance = Instance::new(library.shim.clone(), seed);
        for (index, port) in library.ports().iter().enumerate() {
            if port.direction == Direction::Input {
                instance.port_mut(index).fill(0);
            }
        }
        let mut model = Self {
            instance,
            leader: library.layout.as_ref().map(|it| Leader::new(it).into()),
            library: library.clone(),
            clock: None,
            settled: false,
            cycles: 0,
            waves: PathBuf::new(),
        };
        model.clock = model.find_port("clk");
        model
    }

    /// The top module's ports, in no particular order.
    pub fn ports(&self) -> &[PortInfo] {
        self.library.ports()
    }

    /// The port called `name`, if there is one.
    pub fn find_port(&self, name: &str) -> Option<Port> {
        let index = self.library.shim.index_of(name)?;
        let port = &self.ports()[index];
        Some(Port {
            index,
            width: port.width,
            writable: port.direction != Direction::Output,
        })
    }

    /// The port called `name`.
    #[track_caller]
    pub fn port(&self, name: &str) -> Port {
        let Some(port) = self.find_port(name) else {
            let names: Vec<_> = self.ports().iter().map(|port| &*port.name).collect();
            panic!("no port is called `{name}`; there are {}", names.join(", "));
        };
        port
    }

    /// Reads a port of up to 64 bits, as the last evaluation left it.
    #[inline]
    #[track_caller]
    pub fn get(&self, port: impl PortKey) -> u64 {
        let port = port.resolve(self);
        self.get_field(port, 0, port.width)
    }

    /// Whether a port of up to 64 bits is other than zero.
    #[inline]
    #[track_caller]
    pub fn is_high(&self, port: impl PortKey) -> bool {
        self.get(port) != 0
    }

    /// Drives a port of up to 64 bits. As in Verilog, bits that do not fit are dropped.
    #[inline]
    #[track_caller]
    pub fn set(&mut self, port: impl PortKey, value: u64) {
        let port = port.resolve(self);
        self.set_field(port, 0, port.width, value);
    }

    /// Drives a port with 1 or 0.
    #[inline]
    #[track_caller]
    pub fn set_bit(&mut self, port: impl PortKey, high: bool) {
        self.set(port, high.into());
    }

    /// Reads `port[low +: width]`, for a `width` up to 64.
    #[inline]
    #[track_caller]
    pub fn get_field(&self, port: impl PortKey, low: usize, width: usize) -> u64 {
        let port = port.resolve(self);
        let mask = self.field_mask(port, low, width);
        let bytes = &self.instance.port(port.index)[low / 8..(low + width).div_ceil(8)];
        (gather(bytes) >> (low % 8)) as u64 & mask
    }

    /// Drives `port[low +: width]`, for a `width` up to 64, and leaves its other bits alone.
    #[inline]
    #[track_caller]
    pub fn set_field(&mut self, port: impl PortKey, low: usize, width: usize, value: u64) {
        let port = port.resolve(self);
        assert!(port.writable, "`{}` is an output", self.name(port));
        let mask = u128::from(self.field_mask(port, low, width)) << (low % 8);
        let bytes = &mut self.instance.port_mut(port.index)[low / 8..(low + width).div_ceil(8)];
        let merged = (gather(bytes) & !mask) | ((u128::from(value) << (low % 8)) & mask);
        bytes.copy_from_slice(&merged.to_le_bytes()[..bytes.len()]);
        self.settled = false;
    }

    /// Reads a port of any width, least significant word first.
    #[track_caller]
    pub fn get_words(&self, port: impl PortKey) -> Vec<u32> {
        let port = port.resolve(self);
        word_fields(port)
            .map(|(low, width)| self.get_field(port, low, width) as u32)
            .collect()
    }

    /// Drives a port of any width, least significant word first. Missing words are zero.
    #[track_caller]
    pub fn set_words(&mut self, port: impl PortKey, words: &[u32]) {
        let port = port.resolve(self);
        for (low, width) in word_fields(port) {
            let word = words.get(low / 32).copied().unwrap_or(0);
            self.set_field(port, low, width, word.into());
        }
    }

    /// Lets the inputs take effect, with no clock edge. Panics if the model halts.
    #[track_caller]
    pub fn eval(&mut self) {
        expect_running(self.try_eval());
    }

    /// [`eval`](Self::eval), for a model that may halt.
    pub fn try_eval(&mut self) -> Result<(), Halt> {
        self.evaluate(false)
    }

    /// Evaluates, records waves and lets half a cycle pass, for a bench that drives its clocks
    /// itself.
    pub fn step(&mut self) -> Result<(), Halt> {
        self.evaluate(true)
    }

    /// Runs one cycle of `clk`: the inputs take effect, then the clock rises, and the outputs are
    /// left as they are after that edge. Panics if the model halts.
    #[track_caller]
    pub fn tick(&mut self) {
        expect_running(self.run(1));
    }

    /// Holds `rst` high for one cycle, then lowers it and evaluates. Panics if the model halts.
    #[track_caller]
    pub fn reset(&mut self) {
        self.set("rst", 1);
        self.tick();
        self.set("rst", 0);
        self.eval();
    }

    /// Runs `cycles` cycles of `clk` without leaving C++.
    #[track_caller]
    pub fn run(&mut self, cycles: u64) -> Result<(), Halt> {
        self.run_until_any(&[], cycles)
    }

    /// Runs until a clock edge leaves the one-bit `port` high, or for `limit` cycles, without
    /// leaving C++. A port that is high already does not prevent the first cycle. Returns whether
    /// the port is high.
    #[track_caller]
    pub fn run_until(&mut self, port: impl PortKey, limit: u64) -> Result<bool, Halt> {
        let port = port.resolve(self);
        self.run_until_any(&[port], limit)?;
        Ok(self.is_high(port))
    }

    /// [`run_until`](Self::run_until) any of `ports` is high.
    #[track_caller]
    pub fn run_until_any(&mut self, ports: &[Port], limit: u64) -> Result<(), Halt> {
        if let Some(&port) = ports.iter().find(|port| port.width != 1) {
            panic!("`{}` is not one bit", self.name(port));
        }
        let clock = self.clock.expect("the top module has no `clk`").index;
        let stops = ports.iter().map(|port| port.index);
        let settled = std::mem::take(&mut self.settled);
        let (instance, cycles) = (&mut self.instance, &mut self.cycles);
        let status = match &mut self.leader {
            Some(leader) => leader.run(instance, stops.collect(), limit, cycles),
            None => instance.run(clock, stops, settled, limit, cycles),
        };
        self.check(status)
    }

    /// How many cycles have run.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// What `$display` and its kin have printed. Past a mebibyte the oldest text is dropped.
    pub fn output(&self) -> String {
        match &self.leader {
            Some(leader) => leader.output.clone(),
            None => self.instance.output().to_string_lossy().into_owned(),
        }
    }

    /// [`output`](Self::output), which then starts afresh.
    pub fn take_output(&mut self) -> String {
        let output = self.output();
        self.instance.clear_output();
        self.leader.iter_mut().for_each(|it| it.output.clear());
        output
    }

    /// Makes the one-bit input `port` a clock, which from now on makes `cycles` cycles while `clk`
    /// [runs](Self::run) for `per`.
    #[track_caller]
    pub fn add_clock(&mut self, port: impl PortKey, cycles: u32, per: u32) {
        let port = port.resolve(self);
        assert!(port.writable && port.width == 1 && per > 0);
        match &mut self.leader {
            Some(leader) => leader.add_clock(port.index, cycles, per),
            None => self.instance.add_clock(port.index, cycles, per),
        }
    }

    /// Has the Verilog read `path` when it opens `name`, as by `$readmemh`. Call it before the
    /// first evaluation. Neither may hold a zero byte.
    pub fn redirect(&mut self, name: &str, path: &Path) {
        let [name, path] = [name.as_bytes(), path.as_os_str().as_encoded_bytes()]
            .map(|text| CString::new(text).expect("a file's name has no zero byte"));
        match &mut self.leader {
            Some(leader) => leader.redirect(&name, &path),
            None => self.instance.redirect(&name, &path),
        }
    }

    /// Calls the function that a C++ source defines with `RANKWIRE_FUNCTION(name)`, which may read
    /// and write `bytes`. If it throws, the model halts. Panics if there is no such function.
    /// With `Vmodel.h` included, `rankwire::state<Vmodel*>()` is Verilator's own object.
    ///
    /// ```cpp
    /// struct Memory { std::map<uint64_t, uint32_t> words; };
    ///
    /// // Imported by the Verilog through DPI.
    /// extern "C" int fetch(int address) { return rankwire::state<Memory>().words[address]; }
    ///
    /// RANKWIRE_FUNCTION(poke) {  // `call` also has `bytes` and `byte_count`
    ///     return rankwire::state<Memory>().words[call.argument(0)] = call.argument(1);
    /// }
    /// ```
    #[track_caller]
    pub fn call(&mut self, name: &str, arguments: &[u64], bytes: &mut [u8]) -> Result<u64, Halt> {
        self.call_in(0, name, arguments, bytes)
    }

    /// The numbers of its shares, one for each process. Each has its own C++ state.
    pub(crate) fn shares(&self) -> Range<usize> {
        0..self.leader.as_ref().map_or(1, |leader| leader.shares())
    }

    /// The share whose member has `port`.
    pub(crate) fn share_of(&self, port: Port) -> usize {
        self.leader.as_ref().map_or(0, |it| it.owner(port.index))
    }

    /// [`call`](Self::call), in one share.
    #[track_caller]
    pub(crate) fn call_in(
        &mut self,
        share: usize,
        name: &str,
        arguments: &[u64],
        bytes: &mut [u8],
    ) -> Result<u64, Halt> {
        self.dispatch((share, name), arguments, bytes, None)
    }

    /// Calls a function that fills `buffer` with records of a `size`, and returns their number.
    #[track_caller]
    pub(crate) fn fill_from(
        &mut self,
        share: usize,
        name: &str,
        buffer: &mut [u8],
        size: usize,
    ) -> Result<usize, Halt> {
        Ok(self.dispatch((share, name), &[], buffer, Some(size))? as usize)
    }

    #[track_caller]
    fn dispatch(
        &mut self,
        (share, name): (usize, &str),
        arguments: &[u64],
        bytes: &mut [u8],
        record: Option<usize>,
    ) -> Result<u64, Halt> {
        let result = match &mut self.leader {
            Some(leader) => Some(leader.call((share, name), arguments, bytes, record)),
            None => self.instance.call(name, arguments, bytes),
        };
        let Some(result) = result else {
            panic!("no source defines RANKWIRE_FUNCTION({name})");
        };
        self.settled = false;
        result.ok_or_else(|| self.halt(Status::FAILED))
    }

    fn evaluate(&mut self, pass_time: bool) -> Result<(), Halt> {
        assert!(self.leader.is_none(), "a spread model runs whole cycles");
        self.settled = true;
        let status = self.instance.eval(pass_time);
        self.check(status)
    }

    fn check(&self, status: Status) -> Result<(), Halt> {
        match status {
            Status::RUNNING => Ok(()),
            _ => Err(self.halt(status)),
        }
    }

    fn halt(&self, status: Status) -> Halt {
        match status {
            Status::FINISHED => Halt::Finished,
            _ => Halt::Failed(self.output().trim_end().to_owned()),
        }
    }

    fn name(&self, port: Port) -> &str {
        &self.ports()[port.index].name
    }

    /// Checks a field's bounds and returns `width` ones.
    #[inline]
    #[track_caller]
    fn field_mask(&self, port: Port, low: usize, width: usize) -> u64 {
        // The library's own width, since a handle from another library must not set stray bits.
        let info = &self.ports()[port.index];
        assert!(
            (1..=64).contains(&width) && low.saturating_add(width) <= info.width,
            "cannot take {width} bits from bit {low} of the {}-bit `{}`; the most at once is 64",
            info.width,
            info.name,
        );
        u64::MAX >> (64 - width)
    }
}

#[inline]
fn gather(bytes: &[u8]) -> u128 {
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(padded)
}

/// The lowest bit and the width of each 32-bit word of a port.
fn word_fields(port: Port) -> impl Iterator<Item = (usize, usize)> {
    let lows = (0..port.width).step_by(32);
    lows.map(move |low| (low, (port.width - low).min(32)))
}

#[track_caller]
fn expect_running(result: Result<(), Halt>) {
    if let Err(halt) = result {
        panic!("{halt}");
    }
}
