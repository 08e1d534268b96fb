//! `docs/protocol.md` says what the crate does.

use rankwire_protocol::codes::{Kind, RmaKind, Verdict};
use rankwire_protocol::packet::Header;
use rankwire_protocol::words::{LAYOUTS, key, region, route, terms};
use rankwire_protocol::{
    Field, MAX_MESSAGE_BYTES, MAX_RANKS, PACKET_BYTES, RMA_PACKET_BYTES, VERSION,
};

use crate::packets::hello;

const PAGE: &str = include_str!("../../../docs/protocol.md");

/// The cells of the table whose heading starts so.
fn table(heading: &str) -> Vec<Vec<&'static str>> {
    let lines = PAGE.lines().skip_while(|line| !line.starts_with(heading));
    let rows = lines.skip(2).take_while(|line| line.starts_with('|'));
    let cells = |row: &'static str| row.trim_matches('|').split('|').map(str::trim).collect();
    let table: Vec<_> = rows.map(cells).collect();
    assert!(!table.is_empty(), "no table starts with {heading}");
    table
}

/// The parts of `text` that stand in backticks.
fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn describe(field: &Field) -> String {
    match (field.offset, field.width) {
        (low, 1) => format!("`{}` {low}", field.name),
        (low, width) => format!("`{}` {}:{low}", field.name, low + width - 1),
    }
}

/// The words of a header, by the packet table's row.
fn header_words<'a>(row: &[&'a str]) -> impl Iterator<Item = &'a str> + use<'a> {
    quoted(row[2]).filter(|name| name.starts_with(char::is_lowercase))
}

#[test]
fn the_packet_table_lists_every_kind_with_its_code_and_header_length() {
    let rows = table("| kind | code |");
    assert_eq!(rows.len(), Kind::ALL.len());
    for (row, kind) in rows.iter().zip(Kind::ALL) {
        assert_eq!(row[..2], [format!("`{kind:?}`"), kind.code().to_string()]);
        let mut words = [0; 8];
        words[0] = route::VERSION.put(VERSION) | route::KIND.put(kind.code());
        let (header, _) = Header::parse(&words).unwrap();
        assert_eq!(header_words(row).count(), header.emit().count(), "{kind:?}");
    }
}

#[test]
fn the_word_table_gives_every_field_of_every_word_in_a_packet() {
    let packets = table("| kind | code |");
    let on_the_wire: Vec<_> = packets.iter().flat_map(|row| header_words(row)).collect();
    let mut expected = Vec::new();
    for layout in LAYOUTS.iter().filter(|it| on_the_wire.contains(&it.name)) {
        let fields: Vec<_> = layout.fields.iter().map(describe).collect();
        expected.push([format!("`{}`", layout.name), fields.join(", ")]);
    }
    assert_eq!(table("| word | fields"), expected);
    for word in on_the_wire {
        assert!(
            LAYOUTS.iter().any(|it| it.name == word),
            "no word is called {word}"
        );
    }
}

#[test]
fn the_limits_follow_from_the_fields() {
    let stated: Vec<_> = (table("| limit |").iter())
        .map(|row| row[1].replace(',', ""))
        .collect();
    let count = |field: Field| field.max() + 1;
    let expected = [
        MAX_RANKS.to_string(),
        format!("{}; the world's is 0", count(key::CONTEXT)),
        format!("0 to 2^{} - 1", key::TAG.width),
        format!("0 to 2^{} - 1 bytes", MAX_MESSAGE_BYTES.count_ones()),
        format!("{PACKET_BYTES} bytes little-endian in each word"),
        count(route::LANE).to_string(),
        count(terms::HANDLE).to_string(),
    ];
    assert_eq!(stated, expected);
}

#[test]
fn the_example_is_the_packet_that_it_claims_to_be() {
    let example = quoted(PAGE).find(|text| text.starts_with("41")).unwrap();
    let word = |hex| u32::from_str_radix(hex, 16).unwrap();
    let words: Vec<_> = example.split_whitespace().map(word).collect();
    let (header, payload) = Header::parse(&words).unwrap();
    assert_eq!(header, hello());
    let bytes: Vec<_> = payload.iter().flat_map(|word| word.to_le_bytes()).collect();
    assert_eq!(bytes, b"hello\0\0\0");
}

#[test]
fn the_packets_of_puts_and_gets_have_their_codes_key_and_size() {
    let rows = table("| packet | code |");
    assert_eq!(rows.len(), RmaKind::ALL.len());
    for (row, kind) in rows.iter().zip(RmaKind::ALL) {
        assert_eq!(row[..2], [format!("`{kind:?}`"), kind.code().to_string()]);
        assert_eq!(Kind::from_code(kind.code()), None);
    }
    for answer in &RmaKind::ALL[2..] {
        let verdict = Verdict::from_code(answer.code() & 7).unwrap();
        assert_eq!(format!("{verdict:?}"), format!("{answer:?}"));
    }
    let fields = [region::SLOT, region::SERIAL].each_ref().map(describe);
    assert!(PAGE.contains(&format!("the key: {}.", fields.join(", "))));
    let size = format!("{RMA_PACKET_BYTES} if that is less");
    assert!(PAGE.replace(',', "").contains(&size));
}
