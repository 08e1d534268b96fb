//! The steps of nextpnr and ecppack, for the ECP5.

use std::path::PathBuf;

use rankwire_sim::cache::{Cache, Key};
use rankwire_sim::tools::{ECPPACK, Found, Missing, NEXTPNR_ECP5};

use super::process::{self, LOG, Stages};
use super::timing::Timing;
use super::yosys::NETLIST;
use super::{DEFAULT_SEED, Error, Step, Synthesised};
use crate::board::Pinout;
use crate::generate;

const REPORT: &str = "report.json";
const CONSTRAINTS: &str = "pins.lpf";
const CONFIGURATION: &str = "chip.config";
const BITSTREAM: &str = "chip.bit";

const PLACE_AND_ROUTE: Stages = Stages {
    tool: "nextpnr",
    first: "packing",
    later: &[
        ("Device utilisation", "placing"),
        (
            "Running simulated annealing placer",
            "refining the placement",
        ),
        ("Info: Routing", "routing"),
    ],
};

const PACK: Stages = Stages {
    tool: "ecppack",
    first: "writing the bitstream",
    later: &[],
};

pub(super) struct Nextpnr {
    nextpnr: Found,
    ecppack: Found,
}

/// A placed and routed netlist, in the cache.
pub(super) struct Routed(PathBuf);

impl Routed {
    pub(super) fn log(&self) -> Result<Vec<u8>, Error> {
        process::read(&self.0.join(LOG))
    }

    pub(super) fn timing(&self) -> Result<Timing, Error> {
        process::read_json(&self.0.join(REPORT))
    }
}

impl Nextpnr {
    pub(super) fn find() -> Result<Self, Missing> {
        let (nextpnr, ecppack) = (NEXTPNR_ECP5.find()?, ECPPACK.find()?);
        Ok(Self { nextpnr, ecppack })
    }

    /// Places and routes a whole chip. Missing the timing is no error here.
    pub(super) fn chip(
        &self,
        netlist: &Synthesised,
        pinout: &Pinout,
        seed: u32,
        cache: &Cache,
        progress: &mut dyn FnMut(Step),
    ) -> Result<Routed, Error> {
        let board = &pinout.board;
        let size = board
            .part
            .name
            .trim_start_matches("LFE5U-")
            .replace('F', "k");
        // `--freq` is for any clock that a kernel makes for itself. The static placer leaves a third
        // less wire than the default.
        let arguments = format!(
            "--{size} --package {} --speed {} --seed {seed} --freq {} --placer static \
             --lpf {CONSTRAINTS} --textcfg {CONFIGURATION}",
            board.package,
            board.speed,
            pinout.mhz(),
        );
        let (lpf, products) = (generate::lpf(pinout), [REPORT, CONFIGURATION]);
        let routed = self.run(netlist, &lpf, &arguments, &products, cache, progress);
        routed.map_err(|error| match &error {
            Error::Failed(failed) => absent_pin(&failed.message, pinout).unwrap_or(error),
            _ => error,
        })
    }

    /// Places and routes a block alone, as the peers' figures were measured.
    pub(super) fn out_of_context(
        &self,
        netlist: &Synthesised,
        cache: &Cache,
        progress: &mut dyn FnMut(Step),
    ) -> Result<Routed, Error> {
        let arguments = format!(
            "--85k --package CABGA381 --speed 6 --seed {DEFAULT_SEED} --freq 100 --out-of-context"
        );
        self.run(netlist, "", &arguments, &[REPORT], cache, progress)
    }

    fn run(
        &self,
        netlist: &Synthesised,
        lpf: &str,
        arguments: &str,
        products: &[&str],
        cache: &Cache,
        progress: &mut dyn FnMut(Step),
    ) -> Result<Routed, Error> {
        let netlist = process::read(&netlist.json())?;
        let key = key("nextpnr", &self.nextpnr)
            .with(&netlist)
            .with(lpf)
            .with(arguments);
        let inputs = [(NETLIST, &*netlist), (CONSTRAINTS, lpf.as_bytes())];
        let entry = cache.entry(&key, |entry| {
            process::in_scratch(entry, inputs, products, |scratch| {
                let mut command = self.nextpnr.command();
                command.args(arguments.split(' '));
                command.args(["--json", NETLIST, "--report", REPORT, "--timing-allow-fail"]);
                Ok(process::run(command, scratch, &PLACE_AND_ROUTE, progress)?)
            })
        });
        entry.map(Routed)
    }

    /// The bytes of a chip's bitstream.
    pub(super) fn pack(
        &self,
        routed: &Routed,
        cache: &Cache,
        progress: &mut dyn FnMut(Step),
    ) -> Result<Vec<u8>, Error> {
        let configuration = process::read(&routed.0.join(CONFIGURATION))?;
        let entry = cache.entry(
            &key("ecppack", &self.ecppack).with(&configuration),
            |entry| {
                let inputs = [(CONFIGURATION, &*configuration)];
                process::in_scratch(entry, inputs, &[BITSTREAM], |scratch| {
                    let mut command = self.ecppack.command();
                    command.args(["--compress", CONFIGURATION, BITSTREAM]);
                    Ok(process::run(command, scratch, &PACK, progress)?)
                })
            },
        )?;
        process::read(&entry.join(BITSTREAM))
    }
}

/// Not by all of the tool's banner, before which YoWASP puts a line when it first runs.
fn key(kind: &'static str, tool: &Found) -> Key {
    let name = tool.path.file_name().unwrap_or_default();
    let banner = tool.banner.lines().last().unwrap_or_default();
    Key::new(kind).with(name.as_encoded_bytes()).with(banner)
}

/// Only nextpnr knows a package's pins, so this fault of a board's file shows in its complaint.
fn absent_pin(complaint: &str, pinout: &Pinout) -> Option<Error> {
    let (_, rest) = complaint.split_once("constrained to pin '")?;
    let (pin, rest) = rest.split_once('\'')?;
    let is_absent = rest.contains("does not exist");
    is_absent.then(|| pinout.board.refuse_pin(pin).into())
}
