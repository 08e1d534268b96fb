//! The field table, the codes and the bounded numbers.

use rankwire_protocol::codes::{Channel, Kind, Operation, Outcome};
use rankwire_protocol::words::{LAYOUTS, event, head, key, route};
use rankwire_protocol::{Context, Field, Key, MAX_MESSAGE_BYTES, MAX_RANKS, Rank, Tag};

#[test]
fn the_fields_of_a_word_rise_without_overlap_and_fit_it() {
    for layout in LAYOUTS {
        let mut free = 0;
        for field in layout.fields {
            let name = format!("{}::{}", layout.name, field.name);
            assert!(field.offset >= free, "{name} overlaps the field before");
            assert!(field.width > 0, "{name} is empty");
            free = field.offset + field.width;
            assert!(free <= 32, "{name} passes the end of the word");
        }
    }
}

#[test]
fn a_field_touches_only_its_own_bits() {
    assert_eq!(route::LANE.put(0xffff_fff5), 0x0050_0000);
    assert_eq!(route::LANE.get(0xff5f_ffff), 5);
    assert!(route::LANE.is_set(0x0080_0000));
    assert!(!route::LANE.is_set(0xff0f_ffff));
    assert_eq!(event::TRUNCATED.flag(true), 0x8000);
    assert_eq!(event::TRUNCATED.flag(false), 0);
}

#[test]
fn a_field_can_fill_its_word() {
    let whole = Field {
        name: "WHOLE",
        offset: 0,
        width: 32,
    };
    assert_eq!(whole.get(whole.put(u32::MAX)), u32::MAX);
}

#[test]
fn every_code_fits_its_field_and_no_other_value_decodes() {
    fn decoded<T>(field: Field, from_code: fn(u32) -> Option<T>) -> Vec<T> {
        (0..=field.max()).filter_map(from_code).collect()
    }
    assert_eq!(decoded(route::KIND, Kind::from_code), Kind::ALL);
    assert_eq!(
        decoded(head::OPERATION, Operation::from_code),
        Operation::ALL
    );
    assert_eq!(decoded(event::OUTCOME, Outcome::from_code), Outcome::ALL);
}

#[test]
fn the_top_bit_of_a_kind_gives_its_channel() {
    for kind in Kind::ALL {
        assert_eq!(kind.channel() == Channel::Reply, kind.code() & 0x20 != 0);
    }
}

#[test]
fn numbers_are_refused_just_past_their_limits() {
    assert_eq!((MAX_RANKS, MAX_MESSAGE_BYTES), (1024, 0x7fff_ffff));
    assert_eq!((Rank::new(1023), Rank::new(1024)), (Some(Rank::MAX), None));
    assert_eq!(
        (Context::new(255), Context::new(256)),
        (Some(Context::MAX), None)
    );
    assert_eq!(
        (Tag::new(0xff_ffff), Tag::new(0x100_0000)),
        (Some(Tag::MAX), None)
    );
    assert_eq!(Rank::new(0x1_0000), None);
}

#[test]
fn from_bits_drops_what_lies_beyond_the_field() {
    assert_eq!(Rank::from_bits(0x405).get(), 5);
    assert_eq!(Tag::from_bits(key::CONTEXT.put(1) | 7).get(), 7);
}

#[test]
fn a_key_has_its_context_above_its_tag() {
    let key = Key::parse(0xab12_3456);
    assert_eq!((key.context.get(), key.tag.get()), (0xab, 0x12_3456));
    assert_eq!(key.emit(), 0xab12_3456);
}
