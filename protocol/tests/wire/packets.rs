//! Headers against literal words. A change that fails here changes the wire format.

use rankwire_protocol::codes::Kind;
use rankwire_protocol::packet::{Body, Header, Malformed, Offer};
use rankwire_protocol::{Context, Key, Rank, Tag};

/// From rank 1 to rank 2, on lane 3.
fn header(body: Body) -> Header {
    Header {
        destination: Rank::from_bits(2),
        source: Rank::from_bits(1),
        lane: 3,
        body,
    }
}

/// The offer of the manual's example.
pub(crate) fn hello() -> Header {
    header(Body::Offer(Offer {
        key: Key::parse(7),
        handle: 9,
        bytes: Some(5),
        eager: true,
        ..Offer::default()
    }))
}

#[rustfmt::skip]
fn vectors() -> Vec<(Header, &'static [u32])> {
    let offer = |offer| header(Body::Offer(offer));
    let plain = Offer { bytes: Some(0), ..Offer::default() };
    let largest = Header {
        destination: Rank::MAX,
        source: Rank::MAX,
        lane: 15,
        body: Body::Offer(Offer {
            key: Key { context: Context::MAX, tag: Tag::MAX },
            handle: u16::MAX,
            bytes: Some(0x7fff_ffff),
            ..plain
        }),
    };
    vec![
        (hello(), &[0x4130_0402, 7, 0x0001_0009, 5]),
        (largest, &[0x41ff_ffff, 0xffff_ffff, 0x0000_ffff, 0x7fff_ffff]),
        (offer(Offer { eager: true, ..plain }), &[0x4130_0402, 0, 0x0001_0000, 0]),
        (offer(Offer { eager: true, bytes: Some(256), ..plain }), &[0x4130_0402, 0, 0x0001_0000, 256]),
        (offer(Offer { synchronous: true, ..plain }), &[0x4130_0402, 0, 0x0002_0000, 0]),
        (offer(Offer { restart: true, ..plain }), &[0x4130_0402, 0, 0x0004_0000, 0]),
        (offer(Offer { bytes: None, ..plain }), &[0x4130_0402, 0, 0, 0x8000_0000]),
        (header(Body::Resume { handle: 0xbeef }), &[0x4230_0402, 0xbeef]),
        (header(Body::Data), &[0x4330_0402]),
        (header(Body::Last { bytes: 0 }), &[0x4430_0402, 0]),
        (header(Body::Last { bytes: 256 }), &[0x4430_0402, 256]),
        (header(Body::Pause), &[0x4530_0402]),
        (header(Body::Done), &[0x6030_0402]),
        (header(Body::Held), &[0x6130_0402]),
        (header(Body::Refused), &[0x6230_0402]),
        (header(Body::Go { lane: 14, packets: 15 }), &[0x6330_0402, 0xfe]),
        (header(Body::Grant), &[0x6430_0402]),
        (Header { lane: 0, ..header(Body::Wake { handle: 0xbeef }) }, &[0x6500_0402, 0xbeef]),
        (Header { lane: 0, ..header(Body::Retry) }, &[0x6600_0402]),
    ]
}

fn body(words: &[u32]) -> Result<Body, Malformed> {
    Header::parse(words).map(|(header, _)| header.body)
}

#[test]
fn every_kind_emits_and_parses_its_literal_words() {
    let mut kinds = Vec::new();
    for (header, words) in vectors() {
        assert_eq!(header.emit().collect::<Vec<_>>(), words, "{header:?}");
        assert_eq!(Header::parse(words), Ok((header, &[][..])));
        kinds.push(header.body.kind());
    }
    kinds.dedup();
    assert_eq!(kinds, Kind::ALL);
}

#[test]
fn whatever_follows_a_header_is_left_to_the_caller() {
    for (header, words) in vectors() {
        let packet = [words, &[1, 2]].concat();
        assert_eq!(Header::parse(&packet), Ok((header, &[1, 2][..])));
    }
}

#[test]
fn a_header_cut_anywhere_is_short() {
    for (_, words) in vectors() {
        for end in 0..words.len() {
            assert_eq!(body(&words[..end]), Err(Malformed::Short), "{words:x?}");
        }
    }
}

#[test]
fn another_version_is_refused_before_its_kind_is_read() {
    assert_eq!(body(&[0x0000_0000]), Err(Malformed::Version(0)));
    assert_eq!(body(&[0xa030_0402]), Err(Malformed::Version(2)));
    assert_eq!(body(&[0xffff_ffff]), Err(Malformed::Version(3)));
}

#[test]
fn spare_kinds_are_refused() {
    for code in [0].into_iter().chain(6..32).chain(39..64) {
        let words = [0x4030_0402 | code << 24, 0, 0, 0];
        assert_eq!(body(&words), Err(Malformed::Kind(code)));
    }
}

#[test]
fn a_payload_must_have_a_known_length_within_a_packet() {
    for length in [257, 0x1_0000, 0x7fff_ffff, 0x8000_0000, 0x8000_0005] {
        let eager = [0x4130_0402, 0, 0x0001_0000, length];
        assert_eq!(body(&eager), Err(Malformed::Length));
        assert_eq!(body(&[0x4430_0402, length]), Err(Malformed::Length));
    }
}

#[test]
fn bits_outside_the_fields_are_ignored() {
    assert_eq!(body(&[0x4130_0402, 7, 0xfff9_0009, 5]), Ok(hello().body));
    assert_eq!(
        body(&[0x4230_0402, 0xffff_0009]),
        Ok(Body::Resume { handle: 9 })
    );
    assert_eq!(
        body(&[0x6500_0402, 0xffff_0009]),
        Ok(Body::Wake { handle: 9 })
    );
    let (lane, packets) = (1, 2);
    assert_eq!(
        body(&[0x6330_0402, 0xffff_ff21]),
        Ok(Body::Go { lane, packets })
    );
    let unknown = Body::Offer(Offer::default());
    assert_eq!(body(&[0x4130_0402, 0, 0, 0x8000_1234]), Ok(unknown));
}

#[test]
fn only_eager_offers_data_and_last_carry_payload() {
    let carried: Vec<_> = (vectors().iter())
        .map(|(header, _)| (header.body.kind(), header.body.payload_bytes()))
        .filter(|&(_, bytes)| bytes > 0)
        .collect();
    let expected = [
        (Kind::Offer, 5),
        (Kind::Offer, 256),
        (Kind::Data, 256),
        (Kind::Last, 256),
    ];
    assert_eq!(carried, expected);
}

#[test]
fn an_error_names_what_it_found() {
    assert_eq!(
        Malformed::Version(2).to_string(),
        "the packet has version 2, not 1"
    );
    assert_eq!(Malformed::Kind(6).to_string(), "no packet has kind 6");
}
