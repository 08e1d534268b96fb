//! The protocol's fields and codes, in the forms that a kernel can use.
//!
//! For each field of each word, `word.val().get_value_route_kind()` reads it and
//! `word.next.set_value_route_kind(x)` writes it, once the whole word has been assigned. A one-bit
//! field is a `Bit`. For each code, a block that holds `kind: Kinds` says `self.kind.offer.val()`.

use crate::prelude::*;

macro_rules! field_type {
    (1) => { Bit };
    ($width:tt) => { Bits<$width> };
}

/// A field's value, to and from the low bits of a word.
trait FieldValue {
    fn from_word(word: Bits<32>) -> Self;
    fn into_word(self) -> u32;
}

impl FieldValue for Bit {
    fn from_word(word: Bits<32>) -> Self {
        word.get_bit(0)
    }

    fn into_word(self) -> u32 {
        self.into()
    }
}

impl<const N: usize> FieldValue for Bits<N> {
    fn from_word(word: Bits<32>) -> Self {
        bit_cast(word)
    }

    fn into_word(self) -> u32 {
        self.to_u32()
    }
}

macro_rules! accessors {
    ($($(#[$about:meta])* $word:ident {
        $($(#[$doc:meta])* $field:ident: $offset:tt, $width:tt;)*
    })*) => { pastey::paste! {
        /// Reads and writes the protocol's fields in a word, by the names that `#[hdl_gen]` expects.
        pub trait Fields: Copy + std::borrow::BorrowMut<Bits<32>> {$($(
            $(#[$doc])*
            fn [<get_value_ $word _ $field:lower>](&self) -> field_type!($width) {
                FieldValue::from_word(*self.borrow() >> $offset)
            }

            $(#[$doc])*
            fn [<set_value_ $word _ $field:lower>](&mut self, value: field_type!($width)) {
                let field = rankwire_protocol::words::$word::$field;
                let word: &mut Bits<32> = self.borrow_mut();
                *word = (word.to_u32() & !field.put(u32::MAX) | field.put(value.into_word())).to_bits();
            }

            #[doc(hidden)]
            fn [<get_my_width_ $word _ $field:lower>](&self) -> usize {
                $width
            }

            #[doc(hidden)]
            fn [<get_my_offset_ $word _ $field:lower>](&self) -> usize {
                $offset
            }
        )*)*}
    }};
}

rankwire_protocol::word_layouts!(accessors);

impl Fields for Bits<32> {}

macro_rules! constants {
    ($($(#[$about:meta])* $name:ident: $width:tt {
        $($(#[$doc:meta])* $variant:ident = $code:literal,)*
    })*) => { pastey::paste! {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug)]
        pub struct [<$name s>] {
            $($(#[$doc])* pub [<$variant:snake>]: Constant<Bits<$width>>,)*
        }

        impl Default for [<$name s>] {
            fn default() -> Self {
                Self { $([<$variant:snake>]: Constant::new(bits($code)),)* }
            }
        }

        impl Logic for [<$name s>] {
            fn update(&mut self) {}
        }

        impl Block for [<$name s>] {
            fn connect_all(&mut self) {}

            fn update_all(&mut self) {}

            fn has_changed(&self) -> bool {
                false
            }

            fn accept(&self, name: &str, probe: &mut dyn Probe) {
                probe.visit_start_namespace(name, self);
                $(self.[<$variant:snake>].accept(stringify!([<$variant:snake>]), probe);)*
                probe.visit_end_namespace(name, self);
            }
        }
    )*}};
}

rankwire_protocol::code_tables!(constants);
