//! AXI4-Stream interfaces, and the link that joins tiles and routers.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs)]

use crate::prelude::*;

/// Declares both ends of an AXI4-Stream with the given fields beside `tvalid` and `tready`.
///
/// rust-hdl wants each end to name the other in a string, hence the repeated names.
macro_rules! stream {
    (
        $(#[$about:meta])*
        $out:ident $out_name:literal -> $in:ident $in_name:literal {
            $($(#[$doc:meta])* $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$about])*
        #[derive(Clone, Debug, Default, LogicInterface)]
        #[join = $in_name]
        pub struct $out {
            /// The fields hold a value, and keep it until it is taken.
            pub tvalid: Signal<Out, Bit>,
            /// It is taken in a cycle in which both this and `tvalid` are high.
            pub tready: Signal<In, Bit>,
            $($(#[$doc])* pub $field: Signal<Out, $type>,)*
        }

        $(#[$about])*
        #[derive(Clone, Debug, Default, LogicInterface)]
        #[join = $out_name]
        pub struct $in {
            /// The fields hold a value, and keep it until it is taken.
            pub tvalid: Signal<In, Bit>,
            /// It is taken in a cycle in which both this and `tvalid` are high.
            pub tready: Signal<Out, Bit>,
            $($(#[$doc])* pub $field: Signal<In, $type>,)*
        }
    };
}
pub(crate) use stream;

/// Declares both ends of a bundle of plain signals that all go one way. One `Out` may be joined to
/// several `In`s.
macro_rules! wires {
    (
        $(#[$about:meta])*
        $out:ident $out_name:literal -> $in:ident $in_name:literal {
            $($(#[$doc:meta])* $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$about])*
        #[derive(Clone, Debug, Default, LogicInterface)]
        #[join = $in_name]
        pub(crate) struct $out {
            $($(#[$doc])* pub(crate) $field: Signal<Out, $type>,)*
        }

        $(#[$about])*
        #[derive(Clone, Debug, Default, LogicInterface)]
        #[join = $out_name]
        pub(crate) struct $in {
            $($(#[$doc])* pub(crate) $field: Signal<In, $type>,)*
        }
    };
}
pub(crate) use wires;

stream! {
    /// One channel of a link: packets, a word at a time.
    PacketOut "PacketOut" -> PacketIn "PacketIn" {
        /// The word.
        tdata: Bits<32>,
        /// It is its packet's last.
        tlast: Bit,
    }
}

/// The sending end of a link. Each channel is a stream of its own, so none waits for another.
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "LinkIn"]
pub struct LinkOut {
    /// Channel 0.
    pub request: PacketOut,
    /// Channel 1.
    pub reply: PacketOut,
}

/// The receiving end of [`LinkOut`].
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "LinkOut"]
pub struct LinkIn {
    /// Channel 0.
    pub request: PacketIn,
    /// Channel 1.
    pub reply: PacketIn,
}
