//! Turns addresses into functions and source lines, whatever language a program is in.

use std::collections::HashMap;
use std::fmt;

use addr2line::gimli::{self, EndianSlice, LittleEndian};
use object::{Object, ObjectSection};
use serde::Serialize;

use super::elf::{self, Function};

/// Parts of the paths of sources that are not the user's.
const LIBRARY_PATHS: [&str; 8] = [
    "/rustc/",
    "/rust/deps/",
    "rankwire_protocol/",
    "rankwire-protocol",
    "rankwire_firmware/c/",
    "/picolibc",
    "/newlib/lib",
    "/libgcc/",
];
/// Beginnings of the names of such functions.
const LIBRARY_NAMES: [&str; 4] = ["rankwire_", "core::", "alloc::", "compiler_builtins::"];
/// A function of the firmware library that every program has, and its file there.
const LANDMARK: [&str; 2] = ["rankwire_firmware::runtime::start::prepare", "runtime/"];

/// A backtrace keeps this many of its innermost and of its outermost calls.
const KEPT: [usize; 2] = [24, 8];

/// One function of a backtrace. Those that were inlined into another share its `pc`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Frame {
    /// The address of the instruction that it had reached.
    pub pc: u32,
    /// Its name, if the executable has symbols.
    pub function: Option<String>,
    /// Its source file, if the executable has debug information.
    pub file: Option<String>,
    /// The line there, unless the compiler made one instruction of several lines.
    pub line: Option<u32>,
    /// It belongs to rankwire's library or the language's, and not to the user.
    pub library: bool,
    /// How many calls are left out between it and the next frame, as in a recursion.
    pub omitted: usize,
}

impl Frame {
    /// `main.rs:12`, or as much as is known.
    pub fn place(&self) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{}:{line}", file.escape_debug()),
            (Some(file), None) => file.escape_debug().to_string(),
            (None, _) => format!("{:#010x}", self.pc),
        }
    }
}

/// `at main.rs:12 in exchange`.
impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at {}", self.place())?;
        (self.function.iter()).try_for_each(|name| write!(f, " in {}", name.escape_debug()))
    }
}

/// An executable's symbols and line tables. What is missing or damaged is done without.
pub(crate) struct Symbols<'a> {
    functions: Vec<Function<'a>>,
    lines: Option<addr2line::Context<EndianSlice<'a, LittleEndian>>>,
    /// Where the firmware library's sources were.
    library: Option<String>,
    known: HashMap<u32, Vec<Frame>>,
}

impl<'a> Symbols<'a> {
    pub(super) fn new(elf: &'a [u8]) -> Self {
        let file = object::File::parse(elf).ok();
        let section = |id: gimli::SectionId| {
            let data = (file.as_ref()).and_then(|it| it.section_by_name(id.name())?.data().ok());
            Ok::<_, gimli::Error>(EndianSlice::new(data.unwrap_or_default(), LittleEndian))
        };
        let lines = gimli::Dwarf::load(section).and_then(addr2line::Context::from_dwarf);
        let mut symbols = Self {
            functions: elf::functions(elf),
            lines: lines.ok(),
            library: None,
            known: HashMap::new(),
        };
        let [name, folder] = LANDMARK;
        let landmark = symbols.functions.iter().find(|it| it.name() == name);
        let file = landmark.and_then(|it| symbols.look_up(it.address).pop()?.file);
        symbols.library = file.and_then(|file| Some(file.rsplit_once(folder)?.0.to_owned()));
        symbols
    }

    /// The function that holds `pc`, after those that were inlined there.
    pub(crate) fn frames(&mut self, pc: u32) -> &[Frame] {
        if !self.known.contains_key(&pc) {
            self.known.insert(pc, self.look_up(pc));
        }
        &self.known[&pc]
    }

    /// The innermost frame of the user's at `places`, which may end with zeros.
    pub(crate) fn site(&mut self, places: &[u32]) -> Option<&Frame> {
        let mut places = places.iter().take_while(|&&pc| pc != 0);
        let &pc = places.find(|&&pc| self.frames(pc).iter().any(|frame| !frame.library))?;
        self.frames(pc).iter().find(|frame| !frame.library)
    }

    /// The frames at `places`, innermost first.
    pub(crate) fn backtrace(&mut self, places: &[u32]) -> Vec<Frame> {
        let runs = places.chunk_by(|a, b| a == b);
        let mut calls: Vec<_> = runs.map(|run| (run[0], run.len() - 1)).collect();
        let [inner, outer] = KEPT;
        if calls.len() > inner + outer {
            let middle = calls.drain(inner..calls.len() - outer);
            let omitted: usize = middle.map(|(_, repeats)| repeats + 1).sum();
            calls[inner - 1].1 += omitted;
        }
        let mut frames = Vec::new();
        for (pc, omitted) in calls {
            frames.extend_from_slice(self.frames(pc));
            if let Some(last) = frames.last_mut() {
                last.omitted = omitted;
            }
        }
        frames
    }

    fn look_up(&self, pc: u32) -> Vec<Frame> {
        let symbol = self.functions.iter().find(|it| it.holds(pc));
        let unknown = Frame {
            pc,
            ..Frame::default()
        };
        let mut frames = Vec::new();
        let found = self.lines.as_ref().map(|it| it.find_frames(pc.into()));
        if let Some(Ok(mut found)) = found.map(|it| it.skip_all_loads()) {
            while let Ok(Some(frame)) = found.next() {
                let location = frame.location.as_ref();
                frames.push(Frame {
                    function: (frame.function).and_then(|it| Some(it.demangle().ok()?.into())),
                    file: location.and_then(|it| it.file).map(str::to_owned),
                    line: location.and_then(|it| it.line),
                    ..unknown.clone()
                });
            }
        }
        // Line tables alone have no more than the last part of a Rust function's name.
        let mut outermost = frames.pop().unwrap_or(unknown);
        outermost.function = symbol.map(Function::name).or(outermost.function);
        frames.push(outermost);
        for frame in &mut frames {
            frame.library = self.is_library(frame);
        }
        frames
    }

    fn is_library(&self, frame: &Frame) -> bool {
        let file = frame.file.as_deref().unwrap_or_default();
        let name = frame.function.as_deref().unwrap_or_default();
        let name = name.trim_start_matches('<');
        // The user may implement one of the language's traits for one of its types.
        let names = &LIBRARY_NAMES[..if file.is_empty() {
            LIBRARY_NAMES.len()
        } else {
            1
        }];
        (self.library.iter()).any(|folder| file.starts_with(folder))
            || LIBRARY_PATHS.iter().any(|part| file.contains(part))
            || names.iter().any(|start| name.starts_with(start))
    }
}
