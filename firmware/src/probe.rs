//! Notes, outside the image, by which the simulator follows the library's calls.

/// Marks a [`Probe`](rankwire_protocol::probe::Probe), with up to five values of at most a word.
///
/// `probe!(Send, head, size, key)` is a `nop`, and may stand anywhere. The other forms are no
/// instruction at all, and borrow a neighbour, which must run exactly when they do:
///
/// - `probe!(before ...)` borrows the next. It may stand where straight code leads on to the start
///   or the end of a critical section, and first or last in a function that is never inlined.
/// - `probe!(after ...)` borrows the last, and may stand just after such a start or end, or a
///   volatile access.
///
/// `probe!(before Concluded, transfer => Transfer { head, key })` gives the pointer and then those
/// fields, which the simulator reads for itself.
macro_rules! probe {
    (before $kind:ident, $base:expr => $type:ty { $($field:ident),* }) => {
        probe!(@note "", 0, $kind, ["{0}" $(, " {", stringify!($field), "}({0})")*],
            [in(reg) core::ptr::from_ref::<$type>($base),
             $($field = const core::mem::offset_of!($type, $field),)*], [$base])
    };
    (before $($rest:tt)*) => { probe!(@values "", 0, $($rest)*) };
    (after $($rest:tt)*) => { probe!(@values "", 1, $($rest)*) };
    (@values $code:literal, $after:literal, $kind:ident $(, $value:expr)*) => {
        probe!(@note $code, $after, $kind, [$(probe!(@register $value)),*],
            [$(in(reg) $value,)*], [$($value),*])
    };
    (@register $value:expr) => { "{} " };
    (@note $code:literal, $after:literal, $kind:ident, [$($text:expr),*], [$($operands:tt)*],
     [$($value:expr),*]) => {{
        #[cfg(all(target_os = "none", not(feature = "platform")))]
        #[allow(unused_unsafe)]
        // SAFETY: it does nothing. It counts as reading memory, so that earlier stores are made.
        unsafe {
            core::arch::asm!(
                concat!("2: ", $code),
                ".pushsection .debug_rankwire, \"\", @progbits",
                ".4byte 2b",
                concat!(".byte {kind}, ", $after),
                concat!(".asciz \"", $($text,)* "\""),
                ".popsection",
                $($operands)*
                kind = const rankwire_protocol::probe::Probe::$kind as u8,
                options(readonly, nostack, preserves_flags),
            )
        };
        #[cfg(any(not(target_os = "none"), feature = "platform"))]
        let _ = (rankwire_protocol::probe::Probe::$kind, $($value),*);
    }};
    ($($rest:tt)*) => { probe!(@values "nop", 0, $($rest)*) };
}
