//! Small traces, and what must be said of them.

use rankwire_buffers::{Analysis, Plan, Room, Verdict};

/// Each rank's events are apart by commas, and each is an `op`, a peer and perhaps more keys.
fn trace(ranks: &[&str]) -> String {
    let line = |rank: usize, event: &str| {
        let mut words = event.trim().splitn(3, ' ');
        let (op, peer) = (words.next().unwrap(), words.next().unwrap_or("null"));
        let more = words
            .next()
            .unwrap_or("'bytes':4")
            .replace('\'', "\"")
            .replace(';', ",");
        format!("{{\"rank\":{rank},\"op\":\"{op}\",\"peer\":{peer},\"tag\":0,{more}}}\n")
    };
    let ranks = ranks.iter().enumerate();
    (ranks.flat_map(|(rank, events)| events.split(',').map(move |it| line(rank, it)))).collect()
}

fn analysis(ranks: &[&str]) -> Analysis {
    Analysis::read(trace(ranks).as_bytes()).unwrap()
}

const STOLEN: [&str; 3] = [
    "send 1, recv 1, recv 2",
    "send 0, recv 0, recv 2",
    "send 0, send 1",
];

#[test]
fn a_barrier_keeps_a_buffer_from_being_stolen() {
    let analysis = analysis(&STOLEN);
    let plan = analysis.plan();
    assert_eq!(
        (&plan.delay_free[..], &plan.buffers[..]),
        (&[2, 2, 0][..], &[1, 1, 0][..])
    );
    assert_eq!(plan.barriers, [[2], [2], [0]]);
    assert!(
        analysis
            .to_string()
            .contains("rank 0 waits to send to rank 1 with tag 0, at line 1")
    );
    assert_eq!(analysis.draw().unwrap().matches("<circle").count(), 8);

    let verdict = |buffers, eager| analysis.verify(&[Room { buffers, eager }; 3]);
    assert!(
        verdict(1, 4)
            .to_string()
            .contains("rank 2 sends to rank 0 with tag 0, at line 7 of the trace, and takes")
    );
    assert!(matches!(verdict(2, 3), Verdict::Unsafe(_)));
    assert_eq!(verdict(2, 4), Verdict::Safe);
}

#[test]
fn epochs_that_fit_together_need_no_barrier() {
    let plan = analysis(&[
        "recv 1, send 1, recv 1, barrier, send 1, recv 1",
        "send 0, recv 0, send 0, barrier, send 0, recv 0",
    ])
    .plan()
    .clone();
    assert_eq!((plan.buffers, plan.barriers), (vec![1, 1], vec![vec![]; 2]));
    assert_eq!(analysis(&["send 0, recv 0"]).plan().buffers, [1]);
    assert!(
        analysis(&["sendrecv 1", "sendrecv 0"])
            .plan()
            .safe_without_buffers
    );
}

#[test]
fn no_guarantee_is_claimed_where_none_can_hold() {
    let many = ["send 0,".repeat(65), "recv 0,".repeat(64), "recv 0".into()].concat();
    for (ranks, cause) in [
        (
            &["recv null, recv null", "send 0", "send 0"][..],
            "a wildcard could match otherwise",
        ),
        (&["send 1 'engine':true"], "an engine takes part"),
        (
            &["send 1 'bytes':300, recv 1", "send 0 'bytes':300, recv 0"],
            "a buffer of 300 bytes",
        ),
        (&[&many], "needs 65 buffers"),
        (&["put 1"], "`put`"),
    ] {
        let plan = analysis(ranks).plan().clone();
        assert!(!plan.guaranteed && !plan.safe_without_buffers, "{cause}");
        assert!(plan.caveats[0].contains(cause), "{:?}", plan.caveats);
    }
    // Rank 2 sends only after the first receive.
    assert!(
        analysis(&["recv null, send 2, recv null", "send 0", "recv 0, send 0"])
            .plan()
            .guaranteed
    );
}

#[test]
fn a_collective_may_wait_for_all_but_only_a_barrier_must() {
    let between = |op: &str| {
        let ranks = [
            format!("recv 1, {op}, recv 1"),
            format!("send 0, {op}, send 0"),
        ];
        analysis(&[&ranks[0], &ranks[1]]).plan().delay_free[0]
    };
    assert_eq!([between("barrier"), between("reduce")], [1, 2]);
    assert_eq!(
        analysis(&["send 1, bcast", "bcast, recv 0"]).plan().buffers,
        [0, 1]
    );
}

#[test]
fn a_faulty_trace_is_refused_at_its_line() {
    for (text, line, cause) in [
        (
            trace(&["send 1", "recv 0, recv 0"]),
            Some(3),
            "nothing sends it",
        ),
        (
            trace(&["send 1, send 1", "recv 0"]),
            Some(2),
            "nothing receives it",
        ),
        (
            trace(&["recv 1, send 1", "recv 0, send 0"]),
            Some(1),
            "under any buffering",
        ),
        (
            trace(&["barrier", "bcast"]),
            Some(2),
            "where others call `barrier`",
        ),
        (trace(&["wait 1"]), Some(1), "ends no request"),
        (
            r#"{"rank":0,"op":"recv","asked":{"peer":64}}"#.into(),
            Some(1),
            "nothing sends it",
        ),
        (trace(&["send"]), Some(1), "needs a `peer`"),
        (trace(&["barrier, sned 1"]), Some(2), "sned"),
        ("\n\n{\"rank\": 0,".into(), Some(3), "no event"),
        (" \n".into(), None, "no events"),
    ] {
        let error = Analysis::read(text.as_bytes()).err().unwrap();
        assert!(
            error.line == line && error.to_string().contains(cause),
            "{error:?}"
        );
    }
}

#[test]
fn a_trace_is_read_as_people_save_one() {
    let clean = trace(&STOLEN);
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n"));
    for text in [
        marked,
        clean.replace('\n', "\r"),
        clean.to_uppercase(),
        clean.trim_end().into(),
    ] {
        assert_eq!(
            Analysis::read(text.as_bytes()).unwrap().plan(),
            analysis(&STOLEN).plan()
        );
    }
}

#[test]
fn a_plan_of_version_1_opens_and_a_faulty_one_does_not() {
    let stored = r#"{"version":1,"safe_without_buffers":false,"delay_free":[1],"buffers":[1],"eager":[4],
        "barriers":[[]],"guaranteed":true,"caveats":[],"calls":[[[["send",0,0,true]],[["recv",0,0,false]]]]}"#;
    assert_eq!(
        &Plan::parse(stored).unwrap(),
        analysis(&["send 0, recv 0"]).plan()
    );
    for (text, cause) in [
        (r#"{"version":2}"#, "version 2"),
        (
            r#"{"buffers":[1,1],"barriers":[[1]]}"#,
            "one entry for each rank",
        ),
        (r#"{"buffers":[1,1],"barriers":[[1],[]]}"#, "same number"),
        (r#"{"buffers":[1],"barriers":[[2,1]]}"#, "in order"),
        (r#"{"bufers":[1]}"#, "bufers"),
    ] {
        assert!(
            Plan::parse(text).unwrap_err().to_string().contains(cause),
            "{cause}"
        );
    }
}
