//! Answers the programs' requests for standard input, files and arrays.

mod files;
mod input;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{Read, Seek, SeekFrom, Write};
use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::Arc;

use rankwire_protocol::Rank;
use rankwire_protocol::host::{self, Errno, Operation, Request};
use rankwire_protocol::machine::MAX_MEMORY_SIZE;
use rankwire_sim::cosim::{self, Asked, Console, Cycles, Ram};

use super::{Error, System};
use crate::firmware::Program;
pub(super) use files::Folder;
use files::{Files, errno};
pub use input::Input;
use input::Reader;

/// The most bytes that one request moves. A program asks again for the rest.
const LONGEST: u32 = 1 << 20;

pub(super) struct Host {
    /// By rank.
    programs: Vec<Option<Arc<Program>>>,
    input: Reader,
    files: Files,
    /// The array that each rank is about to fetch.
    announced: BTreeMap<Rank, Vec<u8>>,
}

impl Host {
    pub(super) fn new(system: &System) -> Result<Self, Error> {
        let options = system.options();
        let ranks = system.plan().ranks();
        Ok(Self {
            programs: ranks.map(|(rank, _)| system.shared_program(rank)).collect(),
            input: Reader::new(&options.input),
            files: Files::new(options.files.as_deref().map(Folder::open).transpose()?),
            announced: BTreeMap::new(),
        })
    }

    fn program(&self, rank: Rank) -> Option<&Program> {
        self.programs[rank.get() as usize].as_deref()
    }

    fn carry_out(
        &mut self,
        rank: Rank,
        [code, first, second, third]: [u32; 4],
        ram: &mut Ram,
        console: &mut dyn Console,
    ) -> Result<u64, Errno> {
        let (files, count) = (&mut self.files, third.min(LONGEST));
        let operation = Operation::from_code(code).ok_or(Errno::Invalid)?;
        let mut place = |address| files.place(rank, &path(ram, address)?, console);
        match operation {
            Operation::Open => {
                let path = place(first)?;
                files.open(rank, &path, second).map(u64::from)
            }
            Operation::Close => files.close(rank, first).map(|()| 0),
            Operation::Read => {
                let mut bytes = Vec::new();
                let read = match first {
                    host::INPUT if rank.get() == 0 => self.input.line(count, &mut bytes),
                    host::INPUT => Ok(0),
                    file => (files.get(rank, file)?.take(count.into())).read_to_end(&mut bytes),
                };
                read.map_err(errno)?;
                let is_stored = ram.write(second, &bytes);
                is_stored
                    .then_some(bytes.len() as u64)
                    .ok_or(Errno::BadAddress)
            }
            Operation::Write => {
                let mut bytes = vec![0; count as usize];
                ram.read(second, &mut bytes)
                    .then_some(())
                    .ok_or(Errno::BadAddress)?;
                files.get(rank, first)?.write_all(&bytes).map_err(errno)?;
                Ok(count.into())
            }
            Operation::Seek => {
                let offset = i64::from(second.cast_signed());
                let target = match third {
                    0 => SeekFrom::Start(offset.try_into().or(Err(Errno::Invalid))?),
                    1 => SeekFrom::Current(offset),
                    2 => SeekFrom::End(offset),
                    _ => return Err(Errno::Invalid),
                };
                files.get(rank, first)?.seek(target).map_err(errno)
            }
            Operation::Rename => {
                let (from, to) = (place(first)?, place(second)?);
                files
                    .within(|folder| folder.rename(from, folder, to))
                    .map(|()| 0)
            }
            Operation::Remove => {
                let path = place(first)?;
                files.within(|folder| folder.remove_file(path)).map(|()| 0)
            }
            Operation::MakeFolder => {
                let path = place(first)?;
                files.within(|folder| folder.create_dir(path)).map(|()| 0)
            }
            Operation::Measure => {
                let path = place(first)?;
                let found = files.within(|folder| folder.metadata(path))?;
                (!found.is_dir())
                    .then_some(found.len())
                    .ok_or(Errno::IsFolder)
            }
            Operation::Announce => {
                let array = console.supply(rank).ok_or(Errno::NotFound)?;
                Ok(self.announced.entry(rank).insert_entry(array).get().len() as u64)
            }
            Operation::Fetch => {
                let array = self.announced.remove(&rank).ok_or(Errno::NotFound)?;
                let is_stored = array.is_empty() || ram.write(first, &array);
                is_stored.then_some(0).ok_or(Errno::BadAddress)
            }
            Operation::Deliver => {
                let mut array = vec![0; second.min(MAX_MEMORY_SIZE) as usize];
                let is_read = array.is_empty() || ram.read(first, &mut array);
                is_read
                    .then(|| console.collect(rank, array))
                    .map(|()| 0)
                    .ok_or(Errno::BadAddress)
            }
            Operation::Begin | Operation::End => Ok(0),
        }
    }
}

/// The path that starts at `address`.
fn path(ram: &mut Ram, address: u32) -> Result<PathBuf, Errno> {
    let mut bytes = Vec::new();
    for address in (address..=u32::MAX).take(host::MAX_PATH as usize) {
        let mut byte = [0];
        ram.read(address, &mut byte)
            .then_some(())
            .ok_or(Errno::BadAddress)?;
        match byte {
            [0] => return Ok(OsStr::from_bytes(&bytes).into()),
            _ => bytes.extend(byte),
        }
    }
    Err(Errno::Invalid)
}

impl cosim::Host for Host {
    fn answer(&mut self, rank: Rank, mut ram: Ram<'_>, console: &mut dyn Console) -> Option<Asked> {
        let read = |address, bytes: &mut [u8]| _ = ram.read(address, bytes);
        let address = self.program(rank)?.request(read)?;
        let mut request = [[0; 4]; 4];
        ram.read(address, request.as_flattened_mut())
            .then_some(())?;
        let request = request.map(u32::from_le_bytes);
        let result = self.carry_out(rank, request, &mut ram, console);
        let result = result.and_then(|it| i32::try_from(it).or(Err(Errno::TooLarge)));
        let result = result.unwrap_or_else(|errno| -(errno as i32));
        let asked = match Operation::from_code(request[0]) {
            Some(Operation::Begin) => Asked::Begin,
            Some(Operation::End) => Asked::End,
            _ => Asked::Service,
        };
        let address = address + offset_of!(Request, result) as u32;
        ram.write(address, &result.to_le_bytes()).then_some(asked)
    }

    fn patience(&mut self, rank: Rank, mut ram: Ram<'_>) -> Cycles {
        let read = |address, bytes: &mut [u8]| _ = ram.read(address, bytes);
        self.program(rank).map_or(Cycles(0), |it| it.patience(read))
    }

    fn is_interactive(&self) -> bool {
        self.input.is_typed
    }
}
