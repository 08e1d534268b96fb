//! Runs the library on another 32-bit processor, beside the block `mpe_axi`.
//!
//! With the feature `platform` the library has no start-up code, allocator or panic handler. The
//! program implements [`Platform`], names it with [`platform!`](crate::platform!), calls [`start`]
//! once, and calls [`interrupt`] from the handler of the block's line. The library allocates there
//! too, so the global allocator must work in that handler. Chains need the heap to lie above `.data`.

pub(crate) mod stretches;

use core::ops::Range;

use rankwire_protocol::boot::{self, BootBlock};

use crate::{Rank, progress};

#[cfg(all(target_os = "none", not(target_pointer_width = "32")))]
compile_error!("the DMA's addresses have 32 bits, and so must the processor's");

/// What the library needs of a processor.
///
/// # Safety
///
/// Each item must do as it says: the library lends the program's memory to the DMA through them.
pub unsafe trait Platform {
    /// The address at which the processor sees the block's `memory_base`. Every buffer, constants
    /// and the stack included, must lie within `memory_size` bytes of it.
    const MEMORY_BASE: usize;
    /// The bytes in a line of a write-back data cache, a power of two up to 128. It is 1 if there is no
    /// cache, or one that is write-through or coherent.
    ///
    /// A receive whose buffer is not whole lines goes through a copy on the heap.
    const WRITE_BACK_LINE: usize;
    /// How many of [`Self::cycles`] make a second, for `MPI_Wtime`.
    const HERTZ: u32 = boot::NOMINAL_HERTZ;
    /// The ranks that are not processors.
    const ENGINES: &[Rank] = &[];

    /// Reads the 32-bit register that lies `offset` bytes into the block, before any later load.
    fn read(offset: usize) -> u32;

    /// Writes one, after every earlier store and before any later access to a register.
    ///
    /// # Safety
    ///
    /// It can make the DMA write anywhere.
    unsafe fn write(offset: usize, value: u32);

    /// Writes back each dirty line that has any of these addresses, and waits for that.
    fn clean(addresses: Range<usize>);

    /// Discards each line that has any of these addresses.
    ///
    /// # Safety
    ///
    /// They are whole lines of [`Self::WRITE_BACK_LINE`], with no store since they were cleaned.
    unsafe fn invalidate(addresses: Range<usize>);

    /// Keeps out [`interrupt`], and any thread that uses the library, and returns the state that
    /// was. Sections nest, and a blocking call stays in one, so it is best to mask only the block's
    /// line. The compiler must move no access to memory across this or its match.
    fn enter_critical() -> u32;

    /// Ends a critical section.
    ///
    /// # Safety
    ///
    /// `state` is what the matching [`Self::enter_critical`] returned.
    unsafe fn leave_critical(state: u32);

    /// Waits, within a critical section, while the block's line is low. It may return sooner.
    fn sleep() {}

    /// For [`cycles`](crate::cycles).
    fn cycles() -> u64;

    /// Shows what `print!` and `eprint!` are given.
    fn print(_text: &[u8]) {}

    /// Where [`exit`](crate::exit) ends.
    fn exit(status: u8) -> !;

    /// The heap's free bytes, of which unexpected messages take up to a fifth unasked.
    fn free_heap() -> usize {
        16 << 10
    }
}

/// Names the program's [`Platform`], once. With `lto = true`, its functions are inlined.
#[macro_export]
macro_rules! platform {
    ($platform:ty) => {
        const _: () = {
            #[unsafe(no_mangle)]
            static RANKWIRE_PLATFORM: $crate::platform::Hooks =
                $crate::platform::Hooks::of::<$platform>();
        };
    };
}

/// Prepares the library, and enables the block's interrupt.
///
/// # Safety
///
/// Call it once, before any other call of the library, on a block that is fresh from reset.
pub unsafe fn start() {
    progress::prepare();
}

/// Does all that the block is waiting for. Without it, only the library's calls make progress.
pub fn interrupt() {
    progress::advance();
}

/// A [`Platform`] as a constant, by which the library needs no type parameter.
#[doc(hidden)]
pub struct Hooks {
    pub(crate) boot: &'static BootBlock,
    pub(crate) memory_base: usize,
    pub(crate) line: usize,
    pub(crate) read: fn(usize) -> u32,
    pub(crate) write: unsafe fn(usize, u32),
    pub(crate) clean: fn(Range<usize>),
    pub(crate) invalidate: unsafe fn(Range<usize>),
    pub(crate) enter_critical: fn() -> u32,
    pub(crate) leave_critical: unsafe fn(u32),
    pub(crate) sleep: fn(),
    pub(crate) cycles: fn() -> u64,
    pub(crate) print: fn(&[u8]),
    pub(crate) exit: fn(u8) -> !,
    pub(crate) free_heap: fn() -> usize,
}

impl Hooks {
    pub const fn of<P: Platform>() -> Self {
        assert!(
            P::WRITE_BACK_LINE.is_power_of_two() && P::WRITE_BACK_LINE <= 128,
            "`WRITE_BACK_LINE` must be a power of two up to 128, and is 1 without such a cache"
        );
        assert!(
            P::MEMORY_BASE.is_multiple_of(4096),
            "`MEMORY_BASE` must be a multiple of 4096, as the block's `memory_base` is"
        );
        Self {
            boot: &const { boot_block(P::ENGINES, P::HERTZ) },
            memory_base: P::MEMORY_BASE,
            line: P::WRITE_BACK_LINE,
            read: P::read,
            write: P::write,
            clean: P::clean,
            invalidate: P::invalidate,
            enter_critical: P::enter_critical,
            leave_critical: P::leave_critical,
            sleep: P::sleep,
            cycles: P::cycles,
            print: P::print,
            exit: P::exit,
            free_heap: P::free_heap,
        }
    }
}

/// What a host would have told the program: these engines, and no arguments.
const fn boot_block(mut ranks: &[Rank], hertz: u32) -> BootBlock {
    let mut engines = [0; boot::ENGINE_WORDS];
    while let [rank, rest @ ..] = ranks {
        engines[rank.cast_unsigned() as usize / 32] |= 1 << (*rank % 32);
        ranks = rest;
    }
    BootBlock {
        magic: boot::MAGIC,
        version: boot::VERSION,
        record: 0,
        // Even an empty slice of arguments may not be at address zero.
        end: 1,
        named: 0,
        argument_bytes: 0,
        script_bytes: 0,
        blank: 0,
        hosted: 0,
        hertz,
        engines,
        rma: [0; boot::ENGINE_WORDS],
    }
}

unsafe extern "Rust" {
    /// From `platform!`.
    #[link_name = "RANKWIRE_PLATFORM"]
    pub(crate) safe static HOOKS: Hooks;
}
