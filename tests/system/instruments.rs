//! The tee and the watchdog, read by real firmware.

use crate::checking::sloppy_system;

const USES: &str = "use rankwire_firmware::instruments::{self, Body, Port};";

#[test]
fn the_tee_keeps_each_channels_latest_headers_in_order_of_time() {
    let body = r#"let peer = world.process_at_rank(1 - rank);
    if rank == 1 {
        assert_eq!(instruments::packets(), None);
        return (0..140).for_each(|_| _ = peer.receive_into(&mut [0_u8; 300]));
    }
    assert_eq!(instruments::packets(), Some(vec![]));
    for tags in [0..3, 3..139] {
        let start = cycles() as u32;
        tags.for_each(|tag| peer.synchronous_send_with_tag(&[7_u8; 9], tag));
        let (end, packets) = (cycles() as u32, instruments::packets().unwrap());
        assert!(packets.iter().all(|it| (start..end).contains(&it.cycle)));
        assert!(packets.is_sorted_by_key(|it| it.cycle));
        let offers = packets.iter().filter_map(|it| match it.header().unwrap().body {
            Body::Offer(offer) => Some((offer.key.tag.get(), offer.bytes.unwrap())),
            _ => None,
        });
        let count = |port| packets.iter().filter(|it| it.port == port).count();
        println!("{:?} {:?}", offers.last(), Port::LINKS.map(count).map(|count| count.min(3)));
    }
    peer.send(&[0_u8; 300]);
    let sent = instruments::packets().unwrap().into_iter().filter(|it| it.port == Port::RequestOut);
    let sent: Vec<_> = sent.map(|it| it.header().unwrap().body).collect();
    println!("{} {:?}", sent.len(), &sent[6..]);"#;
    let project = sloppy_system(&format!("{USES}{body}"));
    assert_eq!(
        project.rankwire(&["run", "system.toml"]).ok(),
        "Some((2, 9)) [0, 3, 3, 0]\nSome((138, 9)) [0, 3, 3, 0]\n8 [Data, Last { bytes: 44 }]\n"
    );
}

#[test]
fn the_watchdog_flags_stalled_channels_until_they_are_read() {
    let body = r#"let (peer, mut data) = (world.process_at_rank(1 - rank), vec![0_u32; 4096]);
    if rank == 1 {
        assert_eq!(instruments::stalled(), None);
        peer.receive_into(&mut data);
        return;
    }
    peer.send(&data);
    let start = cycles();
    while cycles() < start + 10_000 {}
    let stalled = instruments::stalled().unwrap();
    println!("{stalled:?} {:?}", instruments::stalled().unwrap());"#;
    let project = sloppy_system(&format!("{USES}{body}"));
    assert_eq!(project.rankwire(&["run", "system.toml"]).ok(), "[] []\n");
    let jittered = project.rankwire(&["run", "system.toml", "--jitter", "1"]);
    assert_eq!(jittered.ok(), "[RequestOut] []\n");
}

#[test]
fn instruments_are_generated_without_taps_or_lint_and_their_sizes_are_checked() {
    let project = sloppy_system("");
    project
        .rankwire(&["generate", "system.toml", "-o", "out"])
        .ok();
    project.assert_lint_free("out", "test");
    let files = project.tree("out/rtl");
    assert!(files.contains_key("rankwire_tee.v") && files.contains_key("rankwire_watchdog.v"));
    assert!(files.values().all(|text| !text.contains("DPI")));

    let description = project.read("system.toml");
    for (from, to, phrase) in [
        ("tee = 7", "tee = 129", "from 2 to 128"),
        ("watchdog = 100", "watchdog = 0", "from 1 to"),
    ] {
        project.write("system.toml", description.replace(from, to));
        project
            .rankwire(&["check", "system.toml"])
            .ends(2, &[phrase]);
    }
}
