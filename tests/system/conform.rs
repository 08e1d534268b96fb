//! `rankwire conform`, on engines and kernels that keep the rules and on some that break them.

use rankwire_sim::conform::mpe::ports;
use rankwire_sim::verilated::{Direction, PortInfo};

use crate::support::{Project, checkout};

/// An MPE that takes everything, gives nothing, and is at rest if the macro `REST` says so.
fn sluggard(ports: &[PortInfo]) -> String {
    let declare = |port: &PortInfo| match port.direction {
        Direction::Input => format!("input [{}:0] {}", port.width - 1, port.name),
        _ => format!("output [{}:0] {}", port.width - 1, port.name),
    };
    let drive = |port: &PortInfo| match &*port.name {
        "at_rest" => "assign at_rest = `REST;\n".into(),
        name => format!(
            "assign {name} = {};\n",
            if name.ends_with("tready") {
                "`READY"
            } else {
                "0"
            }
        ),
    };
    let declarations: Vec<_> = ports.iter().map(declare).collect();
    let body: String = ports
        .iter()
        .filter(|port| port.direction == Direction::Output)
        .map(drive)
        .collect();
    format!(
        "`include \"ready.vh\"\nmodule sluggard({});\n{body}endmodule\n",
        declarations.join(",\n")
    )
}

#[track_caller]
fn assert_has(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
    }
}

#[test]
fn an_mpe_of_other_sizes_is_measured_and_passes_every_rule() {
    for (settings, sizes) in [
        (
            "lanes=3 envelopes=5 buffers=7 eager=21",
            "3 lanes, 5 envelopes, 7 buffers of 21 bytes",
        ),
        (
            "lanes=1 envelopes=1 buffers=0 eager=0",
            "1 lane, 1 envelope, 0 buffers of 0 bytes",
        ),
    ] {
        let project = Project::new();
        let mut generate = vec![
            "generate", "--block", "mpe", "--prefix", "acme", "-o", "out",
        ];
        generate.extend(settings.split(' ').flat_map(|setting| ["--set", setting]));
        project.rankwire(&generate).ok();
        let conform = [
            "conform",
            "--top",
            "acme_mpe",
            "out/files.f",
            "--junit",
            "junit.xml",
        ];
        assert_has(
            &project.rankwire(&conform).ok(),
            &[sizes, "66 of 66 cases passed", "37 of 37 rules"],
        );
        assert_has(
            &project.read("junit.xml"),
            &["tests=\"66\"", "failures=\"0\"", "<property name=\"M15\""],
        );

        let boast = project.rankwire(
            &[
                &conform[..4],
                &["--envelopes", "6", "--case", "full-tables"],
            ]
            .concat(),
        );
        assert_has(
            &boast.ends(1, &[]).stdout,
            &[
                "FAILED full-tables: rule M5",
                "at link_out_reply",
                "Refused from rank",
            ],
        );
    }
}

#[test]
fn a_hang_fails_and_its_command_replays_it_with_waves() {
    let project = Project::new();
    project.write("my rtl/sluggard.v", sluggard(&ports()));
    project.write("headers/ready.vh", "`define READY 1\n");
    project.write("lists/inner.f", "+incdir+../headers\n");
    project.write(
        "lists/all.F",
        "\u{feff}// The design.\r\n\r\n-f inner.f # Headers.\r\n\"..\\my rtl\\sluggard.v\"\r\n",
    );
    let first = [
        "conform",
        "--top",
        "sluggard",
        "lists/all.F",
        "-DREST=1'b0",
        "--seed=5",
        "--rounds",
        "1",
        "--junit",
        "junit.xml",
    ];
    let text = project.rankwire(&first).ends(1, &[]).stdout;
    assert_has(&text, &["0 of 38 cases passed", "FAILED send-lengths: "]);
    assert_has(
        &project.read("junit.xml"),
        &["failures=\"38\"", "replay: rankwire conform"],
    );

    let mut lines = text.lines().skip_while(|line| !line.starts_with("FAILED"));
    let failure = lines.next().unwrap();
    let command = lines
        .find_map(|line| line.strip_prefix("  replay: rankwire "))
        .unwrap();
    let command = shlex::split(command).unwrap();
    let again = project.rankwire(&command.iter().map(String::as_str).collect::<Vec<_>>());
    assert_has(&again.ends(1, &[]).stdout, &[failure, "0 of 1 case passed"]);
    assert!(project.path("random-1.fst").metadata().unwrap().len() > 500);

    let quiet = [
        "conform",
        "--top",
        "sluggard",
        "lists/all.F",
        "-DREST=1'b0",
        "--case",
        "receive-lengths",
    ];
    assert_has(
        &project.rankwire(&quiet).ends(1, &[]).stdout,
        &["it hangs: rule M4"],
    );
}

#[test]
fn wrong_ports_lists_and_cases_are_named() {
    let mut ports = ports();
    ports.iter_mut().for_each(|port| match &*port.name {
        "client_knock" => port.name = "client_knocks".into(),
        "rank" => port.width = 8,
        _ => {}
    });
    let project = Project::new();
    project
        .write("sluggard.v", sluggard(&ports))
        .write("inc/ready.vh", "`define READY 1\n");
    project
        .write("loop.f", "loop.f")
        .write("odd.f", "-y lib")
        .write("lost.f", "lost.v");
    let conform =
        |rest: &[&str]| project.rankwire(&[&["conform", "--top", "sluggard"], rest].concat());
    conform(&["sluggard.v", "-I", "inc", "-D", "REST"]).ends(
        2,
        &[
            "`rank` is an input of 8 bits, but must be an input of 10 bits",
            "there is no `client_knock`, an output of 1 bit: is it `client_knocks`?",
        ],
    );
    conform(&["sluggard.v"]).ends(2, &["ready.vh"]);
    conform(&[]).ends(2, &["no source is given"]);
    conform(&["loop.f"]).ends(2, &["loop.f", "lists name each other"]);
    conform(&["odd.f"]).ends(2, &["odd.f", "`-y`"]);
    conform(&["lost.f"]).ends(2, &["lost.v"]);
    conform(&["sluggard.v", "--case", "wildcard"]).ends(2, &["did you mean `wildcards`?"]);
}

#[test]
fn good_kernels_pass_even_if_they_object_to_random_messages() {
    for (system, phrase) in [
        ("examples/fir/system.toml", "9 of 9 rules"),
        (
            "examples/sampler/system.toml",
            "it objects to random messages",
        ),
        ("tests/kernels/system.toml", "scale: the kernel of rank 1"),
    ] {
        let text = Project::new()
            .rankwire(&[
                "conform",
                "--rounds=3",
                "--engine",
                checkout(system).to_str().unwrap(),
            ])
            .ok();
        assert_has(&text, &["15 of 15 cases passed", phrase]);
    }
}

#[test]
fn each_flaw_of_a_kernel_breaks_its_own_rule() {
    let rules = [
        "", "S1", "S2", "S3", "K1", "K2", "K4", "K5", "K6", "K7", "K7",
    ];
    let rank = |flaw| {
        let kernel = "kind = 'verilog'\nmodule = 'flawed'\nsources = ['flawed.v']\ninputs = [0]\noutputs = [0]";
        format!("[[ranks]]\n{kernel}\ntie = {{ flaw = {flaw} }}\n")
    };
    let project = Project::new();
    project.write("flawed.v", include_str!("../conform/flawed.v"));
    project.write(
        "system.toml",
        format!(
            "name = 'flaws'\n{}",
            (0..rules.len()).map(rank).collect::<String>()
        ),
    );
    let text = project
        .rankwire(&["conform", "--rounds=3", "--engine", "system.toml"])
        .ends(1, &[])
        .stdout;
    let suites: Vec<_> = text.split("flawed: the kernel of rank").skip(1).collect();
    assert_eq!(suites.len(), rules.len());
    assert_has(suites[0], &["15 of 15 cases passed", "9 of 9 rules"]);
    for (suite, rule) in suites.iter().zip(rules).skip(1) {
        let mut failures = suite
            .lines()
            .filter(|line| line.starts_with("FAILED"))
            .peekable();
        assert!(failures.peek().is_some(), "{suite}");
        assert!(
            failures.all(|line| line.contains(&format!(": rule {rule} "))),
            "{suite}"
        );
    }
}
