//! Plans, against an exhaustive search and against cases that were worked out on paper.

mod cases;
mod oracle;

use fastrand::Rng;
use rankwire_buffers::{Analysis, Room, Verdict};

use oracle::Program;

/// Each seed's program, and its analysis unless it hangs under any buffering.
fn programs() -> impl Iterator<Item = (Rng, Program, Analysis)> {
    (0..4000).map(Rng::with_seed).filter_map(|mut rng| {
        let program = Program::random(&mut rng);
        let analysis = Analysis::read(program.trace().as_bytes());
        let can_end = program.explore(&vec![u32::MAX; program.ranks()]).is_some();
        assert_eq!(analysis.is_ok(), can_end, "{}", program.trace());
        Some((rng, program, analysis.ok()?))
    })
}

#[test]
fn no_schedule_hangs_under_a_plan_or_exceeds_the_delay_free_figures() {
    // Over the programs that need a buffer: how many they are, and how many plans have a barrier or
    // the fewest buffers; the plans' buffers, the fewest that do, and the delay-free ones.
    let mut totals = [0; 6];
    for (_, program, analysis) in programs() {
        let (plan, ranks, trace) = (analysis.plan(), program.ranks(), program.trace());
        let (planned, has_barrier) = (
            program.with_barriers(&plan.barriers),
            !plan.barriers[0].is_empty(),
        );
        let [buffers, delay_free] =
            [&plan.buffers, &plan.delay_free].map(|it| it.iter().sum::<u32>());
        assert!(
            plan.guaranteed && planned.explore(&plan.buffers).is_some(),
            "{trace}"
        );
        assert_eq!(
            program.explore(&vec![u32::MAX; ranks]).as_ref(),
            Some(&plan.delay_free),
            "{trace}"
        );
        assert_eq!(
            program.explore(&vec![0; ranks]).is_some(),
            plan.safe_without_buffers,
            "{trace}"
        );
        if plan.safe_without_buffers {
            assert!(buffers == 0 && !has_barrier, "{trace}");
            continue;
        }
        let fewest = planned.optimum(&plan.delay_free);
        let counts = [
            1,
            has_barrier.into(),
            (buffers == fewest).into(),
            buffers,
            fewest,
            delay_free,
        ];
        totals
            .iter_mut()
            .zip(counts)
            .for_each(|(total, count)| *total += count);
    }
    // `docs/buffers.md` quotes these.
    assert_eq!(totals, [2694, 989, 597, 8765, 4748, 10843]);
}

#[test]
fn a_verdict_is_that_of_trying_every_schedule() {
    for (mut rng, program, analysis) in programs() {
        let buffers: Vec<_> = (0..program.ranks()).map(|_| rng.u32(..3)).collect();
        let rooms: Vec<_> = buffers
            .iter()
            .map(|&buffers| Room { buffers, eager: 4 })
            .collect();
        let (is_safe, trace) = (program.explore(&buffers).is_some(), program.trace());
        match analysis.verify(&rooms) {
            Verdict::Unknown(_) => assert!(is_safe && trace.contains("barrier"), "{trace}"),
            verdict => assert_eq!(verdict == Verdict::Safe, is_safe, "{buffers:?}\n{trace}"),
        }
    }
}
