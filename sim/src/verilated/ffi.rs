//! The calls into `cpp/runtime.cpp`, and all of this module's `unsafe`.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::path::Path;
use std::slice;
use std::sync::Arc;

use super::{Error, PortInfo};

type Handle = *mut c_void;
type Function = unsafe extern "C" fn(*const Call) -> u64;
type Run = unsafe extern "C" fn(
    Handle,
    *mut u8,
    *const *mut u8,
    usize,
    bool,
    bool,
    u64,
    *mut u64,
) -> Status;

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[repr(transparent)]
pub(super) struct Status(u32);

impl Status {
    pub(super) const RUNNING: Self = Self(0);
    pub(super) const FINISHED: Self = Self(1);
    pub(super) const FAILED: Self = Self(2);
}

#[repr(C)]
struct Call {
    arguments: *const u64,
    argument_count: usize,
    bytes: *mut u8,
    byte_count: usize,
}

/// A call that each new model gets before its ports exist.
pub(super) struct Setup {
    pub(super) function: &'static str,
    pub(super) arguments: Vec<u64>,
    pub(super) bytes: Vec<u8>,
}

/// A loaded shim. The function pointers are valid while `library` is.
pub(super) struct Shim {
    new: unsafe extern "C" fn(i32) -> Handle,
    delete: unsafe extern "C" fn(Handle),
    port: unsafe extern "C" fn(Handle, usize) -> *mut u8,
    eval: unsafe extern "C" fn(Handle, bool) -> Status,
    run: Run,
    record: unsafe extern "C" fn(Handle, *const c_char) -> bool,
    wave_error: unsafe extern "C" fn(Handle, bool) -> i32,
    call: unsafe extern "C" fn(Handle, Function, *const Call, *mut u64) -> bool,
    output: unsafe extern "C" fn(Handle) -> *const c_char,
    clear_output: unsafe extern "C" fn(Handle),
    add_clock: unsafe extern "C" fn(Handle, *mut u8, u32, u32),
    redirect: unsafe extern "C" fn(Handle, *const c_char, *const c_char),
    ports: Vec<PortInfo>,
    /// Each port's index, by its name.
    indices: HashMap<String, usize>,
    setup: Vec<Setup>,
    library: libloading::Library,
}

impl Shim {
    /// `path` must have been compiled from the shim that was generated for `ports`, or else give a
    /// model those ports by the calls of `setup`.
    pub(super) fn load(
        path: &Path,
        ports: Vec<PortInfo>,
        setup: Vec<Setup>,
    ) -> Result<Self, Error> {
        let indices = ports
            .iter()
            .map(|port| port.name.clone())
            .zip(0..)
            .collect();
        // SAFETY: the cache's key covers the shim's source and its seal covers the library, so
        // these symbols have the signatures that `cpp/runtime.cpp` gives them.
        let load = || unsafe {
            let library = libloading::Library::new(path)?;
            Ok(Self {
                new: *library.get("rankwire_new")?,
                delete: *library.get("rankwire_delete")?,
                port: *library.get("rankwire_port")?,
                eval: *library.get("rankwire_eval")?,
                run: *library.get("rankwire_run")?,
                record: *library.get("rankwire_record")?,
                wave_error: *library.get("rankwire_wave_error")?,
                call: *library.get("rankwire_call")?,
                output: *library.get("rankwire_output")?,
                clear_output: *library.get("rankwire_clear_output")?,
                add_clock: *library.get("rankwire_add_clock")?,
                redirect: *library.get("rankwire_redirect")?,
                ports,
                indices,
                setup,
                library,
            })
        };
        load().map_err(|error: libloading::Error| Error::Load {
            path: path.to_owned(),
            cause: std::error::Error::source(&error)
                .unwrap_or(&error)
                .to_string(),
        })
    }

    pub(super) fn ports(&self) -> &[PortInfo] {
        &self.ports
    }

    pub(super) fn index_of(&self, port: &str) -> Option<usize> {
        self.indices.get(port).copied()
    }
}

/// One C++ model. `handle` and the variables in `ports` live until it is dropped, and C++ touches
/// them only during a method that takes `&mut self`.
pub(super) struct Instance {
    shim: Arc<Shim>,
    handle: Handle,
    ports: Vec<(*mut u8, usize)>,
    /// The host may have changed a port since the last evaluation.
    pub(super) touched: bool,
}

// SAFETY: a model's own threads work only during a call, and every entry to the shim sets its thread-local state anew.
unsafe impl Send for Instance {}

impl Instance {
    pub(super) fn new(shim: Arc<Shim>, seed: i32) -> Self {
        // SAFETY: any seed will do.
        let handle = unsafe { (shim.new)(seed) };
        let mut instance = Self {
            shim: Arc::clone(&shim),
            handle,
            ports: Vec::new(),
            touched: true,
        };
        for step in &shim.setup {
            let done = instance.call(step.function, &step.arguments, &mut step.bytes.clone());
            assert!(done.flatten().is_some(), "{:?}", instance.output());
        }
        instance.ports = (shim.ports.iter().enumerate())
            // SAFETY: the handle is live, and the shim has a case for each port.
            .map(|(index, port)| (unsafe { (shim.port)(handle, index) }, port.bytes()))
            .collect();
        instance
    }

    #[inline]
    pub(super) fn port(&self, index: usize) -> &[u8] {
        let (address, bytes) = self.ports[index];
        // SAFETY: the shim asserts each variable's size, and the borrow keeps C++ from running.
        unsafe { slice::from_raw_parts(address, bytes) }
    }

    /// Bits beyond the port's width must be left zero.
    #[inline]
    pub(super) fn port_mut(&mut self, index: usize) -> &mut [u8] {
        let (address, bytes) = self.ports[index];
        self.touched = true;
        // SAFETY: as in `port`, and the borrow is exclusive.
        unsafe { slice::from_raw_parts_mut(address, bytes) }
    }

    pub(super) fn eval(&mut self, pass_time: bool) -> Status {
        self.touched = false;
        // SAFETY: the handle is live.
        unsafe { (self.shim.eval)(self.handle, pass_time) }
    }

    pub(super) fn run(
        &mut self,
        clock: usize,
        stops: impl Iterator<Item = usize>,
        settled: bool,
        limit: u64,
        cycles: &mut u64,
    ) -> Status {
        let clock = self.ports[clock].0;
        let stops: Vec<_> = stops.map(|stop| self.ports[stop].0).collect();
        let (first, count) = (stops.as_ptr(), stops.len());
        let (run, touched) = (self.shim.run, std::mem::take(&mut self.touched));
        // SAFETY: the handle is live, and every port has at least the one byte that is used.
        unsafe {
            run(
                self.handle,
                clock,
                first,
                count,
                touched,
                settled,
                limit,
                cycles,
            )
        }
    }

    pub(super) fn record(&mut self, path: &CStr) -> bool {
        // SAFETY: the handle is live, and the path is not kept.
        unsafe { (self.shim.record)(self.handle, path.as_ptr()) }
    }

    /// The `errno` of the first failure to write waves, or zero, having closed them if asked.
    pub(super) fn wave_error(&mut self, close: bool) -> i32 {
        // SAFETY: the handle is live.
        unsafe { (self.shim.wave_error)(self.handle, close) }
    }

    pub(super) fn clear_output(&mut self) {
        // SAFETY: the handle is live, and `&mut self` shows that the text is not borrowed.
        unsafe { (self.shim.clear_output)(self.handle) }
    }

    pub(super) fn add_clock(&mut self, index: usize, cycles: u32, per: u32) {
        let (port, _) = self.ports[index];
        // SAFETY: the handle is live, and the port is a byte or more that lives as long as it.
        unsafe { (self.shim.add_clock)(self.handle, port, cycles, per) }
    }

    pub(super) fn redirect(&mut self, name: &CStr, path: &CStr) {
        // SAFETY: the handle is live, and both strings are copied.
        unsafe { (self.shim.redirect)(self.handle, name.as_ptr(), path.as_ptr()) }
    }

    /// Returns `None` if there is no such function, and `Some(None)` if it threw.
    pub(super) fn call(
        &mut self,
        name: &str,
        arguments: &[u64],
        bytes: &mut [u8],
    ) -> Option<Option<u64>> {
        let symbol = format!("rankwire_function_{name}");
        let call = Call {
            arguments: arguments.as_ptr(),
            argument_count: arguments.len(),
            bytes: bytes.as_mut_ptr(),
            byte_count: bytes.len(),
        };
        let mut result = 0;
        // SAFETY: symbols with this prefix come from `RANKWIRE_FUNCTION`, which fixes their
        // signature, and both slices outlive the call.
        let returned = unsafe {
            let function = *self.shim.library.get(symbol.as_str()).ok()?;
            (self.shim.call)(self.handle, function, &call, &mut result)
        };
        Some(returned.then_some(result))
    }

    pub(super) fn output(&self) -> &CStr {
        // SAFETY: the string belongs to the instance, and the borrow keeps C++ from changing it.
        unsafe { CStr::from_ptr((self.shim.output)(self.handle)) }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.shim.delete)(self.handle) }
    }
}
