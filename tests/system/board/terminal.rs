//! What a terminal and the LEDs show of a bitstream's own programs.

use super::{Bench, FAILED, FINISHED, PROCESSORS, project};

#[test]
fn ranks_that_print_at_once_come_out_in_whole_lines_again_after_each_reset() {
    let project = project(PROCESSORS);
    let mut bench = Bench::of(&project);
    let (cycles, text) = bench.run(2_000_000);
    assert_eq!(bench.leds(), FINISHED);

    let lines: Vec<_> = text.split_terminator("\r\n").collect();
    assert!(text.ends_with("\r\n") && lines.len() == 122, "{text}");
    for rank in ["rank 0", "rank 1"] {
        let said = (0..60).map(|line| format!("{rank} says line {line} of sixty, start 1"));
        let own = lines.iter().filter(|line| line.starts_with(rank));
        assert!(
            own.copied().eq(said.chain([format!("{rank} ends")])),
            "{text}"
        );
    }
    let turns = lines.windows(2).filter(|two| two[0][..6] != two[1][..6]);
    assert!(turns.count() > 100, "{text}");

    bench.reset();
    assert_eq!(bench.run(2_000_000), (cycles, text));
}

#[test]
fn a_panic_lights_the_third_led_and_is_shown() {
    let project = project(PROCESSORS);
    let program = project.read("board.rs");
    project.write(
        "board.rs",
        program.replace("print!(\"rank {rank} ends", "panic!(\"no end"),
    );
    project.write(
        "board.rs",
        project.read("board.rs").replace("0..60", "0..1"),
    );
    let mut bench = Bench::of(&project);
    let (_, text) = bench.run(2_000_000);
    assert!(text.contains("no end\r\n"), "{text}");
    assert_eq!(bench.leds(), FAILED);
}
