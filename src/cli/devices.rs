//! What the commands that work device by device share.

use std::path::{Path, PathBuf};

use crate::Plan;

use super::{Failure, Status};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Choice {
    /// Of a system on several devices, only this one
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
}

impl Choice {
    pub(super) fn of(&self, plan: &Plan) -> Result<Vec<Plan>, Failure> {
        let mut devices = plan.devices();
        match &self.device {
            Some(name) => Ok(vec![devices.swap_remove(find(&devices, name)?)]),
            None => Ok(devices),
        }
    }
}

/// The place of the device that has this name.
pub(super) fn find(devices: &[Plan], name: &str) -> Result<usize, Failure> {
    let names: Vec<_> = devices.iter().filter_map(Plan::device).collect();
    let found = names
        .iter()
        .position(|it| it.eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| {
        let cause = match names.is_empty() {
            true => format!("there is no device {name:?}: the system is on one"),
            false => format!("there is no device {name:?}, only {}", names.join(", ")),
        };
        Failure::new(Status::BadInput, std::io::Error::other(cause))
    })
}

/// Where a device's files go. One of several has a folder of its own.
pub(super) fn folder(output: &Path, device: &Plan) -> PathBuf {
    (device.device()).map_or_else(|| output.into(), |name| output.join(name))
}
