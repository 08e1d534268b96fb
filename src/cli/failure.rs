//! Exit statuses, and which error gives which.

use std::error::Error;

use crate::{bench, description, firmware, generate, kernel, load, run, synth};
use miette::{Diagnostic, MietteHandlerOpts, Report};
use rankwire_sim::{cache, tools, verilated};

use super::output;

/// How a command ends. The discriminant is the process's exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Success = 0,
    /// A rank, a check or a tool failed.
    Failed = 1,
    BadInput = 2,
    Deadlock = 3,
    CycleLimit = 4,
    MissingTool = 5,
}

/// An error that ends a command.
pub(super) struct Failure {
    status: Status,
    report: Report,
}

impl Failure {
    /// For an error whose message says it all.
    pub(super) fn new(status: Status, error: impl Error) -> Self {
        Self::explained(status, miette::MietteDiagnostic::new(error.to_string()))
    }

    /// For an error with advice or a source line.
    pub(super) fn explained(
        status: Status,
        error: impl Diagnostic + Send + Sync + 'static,
    ) -> Self {
        // Wrapped lines would break the paths and commands in them. Only the first call sets it.
        let _ = miette::set_hook(Box::new(|_| {
            Box::new(MietteHandlerOpts::new().wrap_lines(false).build())
        }));
        let report = Report::new(error);
        Self { status, report }
    }

    /// Writes it to standard error.
    pub(super) fn report(self) -> Status {
        output::note(format!("{:?}", self.report).trim_end());
        self.status
    }
}

impl From<description::Error> for Failure {
    fn from(error: description::Error) -> Self {
        Self::explained(Status::BadInput, error)
    }
}

impl From<tools::Missing> for Failure {
    fn from(error: tools::Missing) -> Self {
        Self::new(Status::MissingTool, error)
    }
}

impl From<tools::Failed> for Failure {
    fn from(error: tools::Failed) -> Self {
        Self::new(Status::Failed, error)
    }
}

impl From<cache::Error> for Failure {
    fn from(error: cache::Error) -> Self {
        match error {
            cache::Error::Limit(_) => Self::new(Status::BadInput, error),
            _ => Self::new(Status::Failed, error),
        }
    }
}

impl From<generate::Error> for Failure {
    fn from(error: generate::Error) -> Self {
        use generate::Error::{Firmware, Io, Kernel, Verilog};
        match error {
            Kernel(error) => error.into(),
            Firmware(error) => error.into(),
            Verilog(_) | Io { .. } => Self::new(Status::Failed, error),
            _ => Self::new(Status::BadInput, error),
        }
    }
}

impl From<kernel::Error> for Failure {
    fn from(error: kernel::Error) -> Self {
        match error.fault {
            kernel::Fault::Missing(error) => error.into(),
            kernel::Fault::Cache(error) => error.into(),
            _ => Self::new(Status::BadInput, error),
        }
    }
}

impl From<firmware::LoadError> for Failure {
    fn from(error: firmware::LoadError) -> Self {
        use firmware::{Error, LoadError::Build};
        match error {
            Build(Error::Missing(error)) => error.into(),
            Build(Error::Failed(error)) => error.into(),
            Build(Error::Cache(error)) => error.into(),
            _ => Self::new(Status::BadInput, error),
        }
    }
}

impl From<run::Error> for Failure {
    fn from(error: run::Error) -> Self {
        use run::Error::{Description, Firmware, Generate, Kernel, Model, Unwritable};
        match error {
            Kernel(error) => error.into(),
            Description(error) => error.into(),
            Firmware(error) => error.into(),
            Generate(error) => error.into(),
            Model(verilated::Error::Missing(error)) => error.into(),
            Model(verilated::Error::WaveExtension(_))
            | run::Error::NoFolder { .. }
            | run::Error::NoProbes(_)
            | run::Error::NoLink(_)
            | run::Error::FlatSpread
            | Unwritable { .. }
            | run::Error::WaveLimits(_) => Self::new(Status::BadInput, error),
            _ => Self::new(Status::Failed, error),
        }
    }
}

impl From<synth::Error> for Failure {
    fn from(error: synth::Error) -> Self {
        use synth::Error::{Board, DoesNotFit, Generate, Missing};
        match error {
            Board(error) => error.into(),
            DoesNotFit(overflow) => Self::explained(Status::Failed, overflow),
            Generate(error) => error.into(),
            Missing(error) => error.into(),
            _ => Self::new(Status::Failed, error),
        }
    }
}

impl From<load::Error> for Failure {
    fn from(error: load::Error) -> Self {
        use load::Error::{Device, Open, OtherSystem};
        let cause = match &error {
            Device { cause, .. } => cause,
            alone => alone,
        };
        match cause {
            Open { .. } | OtherSystem => Self::explained(Status::BadInput, error),
            _ => Self::explained(Status::Failed, error),
        }
    }
}

impl From<bench::Error> for Failure {
    fn from(error: bench::Error) -> Self {
        match error {
            bench::Error::Run(error) => error.into(),
            bench::Error::Synth(error) => error.into(),
            _ => Self::new(Status::Failed, error),
        }
    }
}
