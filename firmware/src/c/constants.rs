//! The numbers of `mpi.h`. A test holds the two together.
//!
//! A handle's top bits give its kind, and zero is every kind's null.

use crate::raw::Element::{self, *};

/// Defines constants, and the list of their names and values. With a type, each has an entry in a
/// second list.
macro_rules! constants {
    ($list:ident; $($name:ident = $value:expr,)*) => {
        $(#[allow(dead_code)] pub(super) const $name: i32 = $value;)*
        #[allow(dead_code)]
        pub(super) const $list: &[(&str, i32)] = &[$((stringify!($name), $name)),*];
    };
    ($list:ident, $entries:ident: $type:ty; $($name:ident = $value:expr => $entry:expr,)*) => {
        constants!($list; $($name = $value,)*);
        #[allow(dead_code)]
        pub(super) const $entries: &[$type] = &[$($entry),*];
    };
}

// The second byte of a handle is its place in these lists. The first is its size, or that of a
// pair's value.
constants! {
    DATATYPES, ELEMENTS: Option<Element>;
    MPI_CHAR = 0x2000_0001 => Some(I8),
    MPI_SIGNED_CHAR = 0x2000_0101 => Some(I8),
    MPI_UNSIGNED_CHAR = 0x2000_0201 => Some(U8),
    MPI_BYTE = 0x2000_0301 => Some(Byte),
    MPI_WCHAR = 0x2000_0404 => None,
    MPI_SHORT = 0x2000_0502 => Some(I16),
    MPI_UNSIGNED_SHORT = 0x2000_0602 => Some(U16),
    MPI_INT = 0x2000_0704 => Some(I32),
    MPI_UNSIGNED = 0x2000_0804 => Some(U32),
    MPI_LONG = 0x2000_0904 => Some(I32),
    MPI_UNSIGNED_LONG = 0x2000_0a04 => Some(U32),
    MPI_LONG_LONG_INT = 0x2000_0b08 => Some(I64),
    MPI_UNSIGNED_LONG_LONG = 0x2000_0c08 => Some(U64),
    MPI_FLOAT = 0x2000_0d04 => Some(F32),
    MPI_DOUBLE = 0x2000_0e08 => Some(F64),
    MPI_LONG_DOUBLE = 0x2000_0f10 => None,
    MPI_INT8_T = 0x2000_1001 => Some(I8),
    MPI_INT16_T = 0x2000_1102 => Some(I16),
    MPI_INT32_T = 0x2000_1204 => Some(I32),
    MPI_INT64_T = 0x2000_1308 => Some(I64),
    MPI_UINT8_T = 0x2000_1401 => Some(U8),
    MPI_UINT16_T = 0x2000_1502 => Some(U16),
    MPI_UINT32_T = 0x2000_1604 => Some(U32),
    MPI_UINT64_T = 0x2000_1708 => Some(U64),
    MPI_C_BOOL = 0x2000_1801 => Some(Bool),
    MPI_C_FLOAT_COMPLEX = 0x2000_1908 => Some(ComplexF32),
    MPI_C_DOUBLE_COMPLEX = 0x2000_1a10 => Some(ComplexF64),
    MPI_C_LONG_DOUBLE_COMPLEX = 0x2000_1b20 => None,
    MPI_AINT = 0x2000_1c04 => Some(I32),
    MPI_OFFSET = 0x2000_1d08 => Some(I64),
    MPI_COUNT = 0x2000_1e08 => Some(I64),
    MPI_PACKED = 0x2000_1f01 => None,
    MPI_SHORT_INT = 0x2100_2002 => Some(LocatedI16),
    MPI_2INT = 0x2100_2104 => Some(LocatedI32),
    MPI_LONG_INT = 0x2100_2204 => Some(LocatedI32),
    MPI_FLOAT_INT = 0x2100_2304 => Some(LocatedF32),
    MPI_DOUBLE_INT = 0x2100_2408 => Some(LocatedF64),
    MPI_LONG_DOUBLE_INT = 0x2100_2510 => None,
}

/// The handles of [`DATATYPES`], without their names.
pub(super) static HANDLES: [i32; DATATYPES.len()] = {
    let (mut handles, mut index) = ([0; _], 0);
    while index < DATATYPES.len() {
        handles[index] = DATATYPES[index].1;
        index += 1;
    }
    handles
};

// The first handles of the objects that a program makes, where they follow no predefined one.
pub(super) const FIRST_DATATYPE: i32 = 0x2800_0000;
pub(super) const FIRST_REQUEST: i32 = 0x6000_0000;
pub(super) const FIRST_WINDOW: i32 = 0x7000_0000;
pub(super) const FIRST_INFO: i32 = 0x7400_0000;

constants! {
    CLASSES, MEANINGS: &str;
    MPI_SUCCESS = 0 => "no error",
    MPI_ERR_BUFFER = 1 => "invalid buffer",
    MPI_ERR_COUNT = 2 => "invalid count",
    MPI_ERR_TYPE = 3 => "invalid datatype",
    MPI_ERR_TAG = 4 => "invalid tag",
    MPI_ERR_COMM = 5 => "invalid communicator",
    MPI_ERR_RANK = 6 => "invalid rank",
    MPI_ERR_ROOT = 7 => "invalid root",
    MPI_ERR_GROUP = 8 => "invalid group",
    MPI_ERR_OP = 9 => "invalid operation",
    MPI_ERR_TOPOLOGY = 10 => "invalid topology",
    MPI_ERR_DIMS = 11 => "invalid dimensions",
    MPI_ERR_ARG = 12 => "invalid argument",
    MPI_ERR_UNKNOWN = 13 => "unknown error",
    MPI_ERR_TRUNCATE = 14 => "message truncated",
    MPI_ERR_OTHER = 15 => "other error",
    MPI_ERR_INTERN = 16 => "internal error",
    MPI_ERR_IN_STATUS = 17 => "the error is in a status",
    MPI_ERR_PENDING = 18 => "request pending",
    MPI_ERR_REQUEST = 19 => "invalid request",
    MPI_ERR_KEYVAL = 20 => "invalid attribute key",
    MPI_ERR_NO_MEM = 21 => "out of memory",
    MPI_ERR_BASE = 22 => "invalid base address",
    MPI_ERR_INFO = 23 => "invalid info",
    MPI_ERR_INFO_KEY = 24 => "invalid info key",
    MPI_ERR_INFO_VALUE = 25 => "invalid info value",
    MPI_ERR_WIN = 26 => "invalid window",
    MPI_ERR_SIZE = 27 => "invalid size",
    MPI_ERR_DISP = 28 => "invalid displacement",
    MPI_ERR_ASSERT = 29 => "invalid assertion",
    MPI_ERR_RMA_SYNC = 30 => "one-sided call outside an epoch",
    MPI_ERR_RMA_RANGE = 31 => "access outside the window",
}

constants! {
    OTHERS;
    MPI_VERSION = 3,
    MPI_SUBVERSION = 1,
    MPI_COMM_WORLD = 0x1000_0000,
    MPI_COMM_SELF = 0x1000_0001,
    MPIX_COMM_PROCESSORS = 0x1000_0002,
    MPI_GROUP_EMPTY = 0x3000_0000,
    MPI_MAX = 0x4000_0000,
    MPI_MIN = 0x4000_0001,
    MPI_SUM = 0x4000_0002,
    MPI_PROD = 0x4000_0003,
    MPI_LAND = 0x4000_0004,
    MPI_BAND = 0x4000_0005,
    MPI_LOR = 0x4000_0006,
    MPI_BOR = 0x4000_0007,
    MPI_LXOR = 0x4000_0008,
    MPI_BXOR = 0x4000_0009,
    MPI_MINLOC = 0x4000_000a,
    MPI_MAXLOC = 0x4000_000b,
    MPI_REPLACE = 0x4000_000c,
    MPI_ERRORS_ARE_FATAL = 0x5000_0000,
    MPI_ERRORS_RETURN = 0x5000_0001,
    MPI_ERRORS_ABORT = 0x5000_0002,
    MPI_MESSAGE_NO_PROC = 0x7800_0000,
    MPI_ERR_LASTCODE = CLASSES.len() as i32 - 1,
    MPI_PROC_NULL = -1,
    MPI_ANY_SOURCE = -2,
    MPI_ANY_TAG = -1,
    MPI_UNDEFINED = -32766,
    MPI_BSEND_OVERHEAD = 16,
    MPI_MAX_PROCESSOR_NAME = 128,
    MPI_MAX_LIBRARY_VERSION_STRING = 128,
    MPI_MAX_ERROR_STRING = 128,
    MPI_MAX_OBJECT_NAME = 128,
    MPI_MAX_INFO_KEY = 255,
    MPI_MAX_INFO_VAL = 1024,
    MPI_THREAD_SINGLE = 0,
    MPI_THREAD_SERIALIZED = 2,
    MPI_THREAD_MULTIPLE = 3,
    MPI_IDENT = 0,
    MPI_CONGRUENT = 1,
    MPI_SIMILAR = 2,
    MPI_UNEQUAL = 3,
    MPI_CART = 2,
    MPI_COMM_TYPE_SHARED = 1,
    MPI_ORDER_C = 56,
    MPI_ORDER_FORTRAN = 57,
    MPI_TAG_UB = 1,
    MPI_HOST = 2,
    MPI_IO = 3,
    MPI_WTIME_IS_GLOBAL = 4,
    MPI_UNIVERSE_SIZE = 5,
    MPI_LASTUSEDCODE = 6,
    MPI_APPNUM = 7,
    MPI_WIN_BASE = 8,
    MPI_WIN_SIZE = 9,
    MPI_WIN_DISP_UNIT = 10,
    MPI_WIN_CREATE_FLAVOR = 11,
    MPI_WIN_MODEL = 12,
    MPI_WIN_FLAVOR_CREATE = 1,
    MPI_WIN_FLAVOR_ALLOCATE = 2,
    MPI_WIN_UNIFIED = 2,
    MPI_MODE_NOCHECK = 1024,
    MPI_MODE_NOSTORE = 2048,
    MPI_MODE_NOPUT = 4096,
    MPI_MODE_NOPRECEDE = 8192,
    MPI_MODE_NOSUCCEED = 16384,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_gives_each_constant_its_value() {
        let header = include_str!("../../c/include/mpi.h");
        for &(name, value) in [DATATYPES, CLASSES, OTHERS].concat().iter() {
            let defines = header.lines().filter_map(|it| it.strip_prefix("#define "));
            let mut found = defines.filter_map(|it| it.strip_prefix(name)?.strip_prefix(' '));
            let text = found.next().unwrap_or_else(|| panic!("no {name}"));
            let number = text
                .trim_end_matches(')')
                .rsplit(['(', ')'])
                .next()
                .unwrap();
            let parsed = match number.strip_prefix("0x") {
                Some(digits) => i32::from_str_radix(digits, 16),
                None => number.parse(),
            };
            assert_eq!(parsed, Ok(value), "{name}");
        }
    }
}
