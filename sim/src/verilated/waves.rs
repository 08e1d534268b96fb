//! Waves: their formats, and recording them.

use std::ffi::CString;
use std::ops::RangeInclusive;
use std::path::Path;
use std::{fs, io};

use super::{Error, Halt, Model};

/// A format of wave file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaveFormat {
    /// GTKWave's compressed format.
    Fst,
    /// The text format of IEEE 1364.
    Vcd,
}

impl WaveFormat {
    /// The format that a file's extension names, in either letter case.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("fst") => Ok(Self::Fst),
            Some(extension) if extension.eq_ignore_ascii_case("vcd") => Ok(Self::Vcd),
            _ => Err(Error::WaveExtension(path.to_owned())),
        }
    }

    pub(super) fn flag(self) -> &'static str {
        match self {
            Self::Fst => "--trace-fst",
            Self::Vcd => "--trace",
        }
    }

    pub(super) fn header(self) -> &'static str {
        match self {
            Self::Fst => "verilated_fst_c.h",
            Self::Vcd => "verilated_vcd_c.h",
        }
    }

    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Fst => "VerilatedFstC",
            Self::Vcd => "VerilatedVcdC",
        }
    }
}

impl Model {
    /// Records every signal from now on, at 10 ns a cycle. The file is complete after
    /// [`close_waves`](Self::close_waves), or once the model is dropped. The library must have been
    /// built with [`waves`](super::Build::waves) of the format that `path` names.
    pub fn record_waves(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let format = WaveFormat::of(path)?;
        let mut record = || {
            if self.library.waves != Some(format) {
                let cause = "the model was not built for this format";
                return Err(io::Error::other(cause));
            }
            // Verilator would not say why a file cannot be made, and takes a leading `|` for a pipe.
            let path = std::path::absolute(path)?;
            fs::File::options().append(true).create(true).open(&path)?;
            let path = CString::new(path.into_os_string().into_encoded_bytes())?;
            let recording = self.instance.record(&path).then_some(());
            recording.ok_or_else(|| io::Error::other("the model has halted or is recording"))
        };
        record().map_err(|cause| Error::Waves {
            path: path.to_owned(),
            cause,
        })?;
        self.waves = path.to_owned();
        self.check_waves()
    }

    /// Limits a later [`record_waves`](Self::record_waves) to these of the model's cycles and,
    /// unless there are none, to these instances and signals, such as `top.core`.
    pub fn limit_waves(
        &mut self,
        cycles: RangeInclusive<u64>,
        scopes: &[String],
    ) -> Result<(), Halt> {
        self.call("wave_cycles", &[*cycles.start(), *cycles.end()], &mut [])?;
        for scope in scopes {
            self.call("wave_scope", &[], &mut format!("TOP.{scope}").into_bytes())?;
        }
        Ok(())
    }

    /// Fails if waves have been lost, as to a full disk, and then removes their file. The model
    /// runs on regardless.
    pub fn check_waves(&mut self) -> Result<(), Error> {
        self.wave_result(false)
    }

    /// Completes the wave file, if there is one, and [checks](Self::check_waves) it.
    pub fn close_waves(&mut self) -> Result<(), Error> {
        self.wave_result(true)
    }

    fn wave_result(&mut self, close: bool) -> Result<(), Error> {
        match self.instance.wave_error(close) {
            0 => Ok(()),
            errno => {
                crate::discard(&self.waves);
                Err(Error::Waves {
                    path: self.waves.clone(),
                    cause: io::Error::from_raw_os_error(errno),
                })
            }
        }
    }
}
