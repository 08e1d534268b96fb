//! What a bench found, as text and as JUnit XML.

use std::fmt::Write;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use rankwire_sim::conform::{Failure, Outcome};
use rankwire_sim::monitor::Rule;

use crate::prose::counted;

/// The text gives no more of one module's failures in full.
const SHOWN_FAILURES: usize = 5;

/// The results for every module.
#[derive(Clone, Debug)]
pub(crate) struct Report {
    /// One for each.
    pub(crate) suites: Vec<Suite>,
}

/// The results for one module.
#[derive(Clone, Debug)]
pub(crate) struct Suite {
    /// Its name.
    pub(crate) name: String,
    /// Its sizes, or its rank.
    pub(crate) about: String,
    /// The rules that concern it.
    pub(crate) rules: Vec<Rule>,
    /// Each case's name, and what it showed.
    pub(crate) cases: Vec<(String, Outcome)>,
}

impl Suite {
    fn failures(&self) -> impl Iterator<Item = (&str, &Failure)> + Clone {
        self.cases
            .iter()
            .filter_map(|(name, outcome)| Some((name.as_str(), outcome.failure.as_ref()?)))
    }

    /// How often its cases put `rule` to the test.
    pub(crate) fn coverage(&self, rule: Rule) -> u64 {
        self.cases
            .iter()
            .map(|(_, outcome)| outcome.coverage.of(rule))
            .sum()
    }

    fn write(&self, text: &mut String, replay: &dyn Fn(&str) -> String) -> std::fmt::Result {
        writeln!(text, "{}: {}\n\nrule    checks", self.name, self.about)?;
        for &rule in &self.rules {
            writeln!(
                text,
                "{rule:4} {:9}  {}",
                self.coverage(rule),
                rule.summary()
            )?;
        }
        let remarks: Vec<_> = self
            .cases
            .iter()
            .filter_map(|(_, outcome)| outcome.remark.as_ref())
            .collect();
        if let Some(remark) = remarks.first() {
            writeln!(
                text,
                "\n{} ended early; in the first, {remark}",
                counted(remarks.len(), "case")
            )?;
        }
        for (name, failure) in self.failures().take(SHOWN_FAILURES) {
            writeln!(
                text,
                "\nFAILED {name}: {failure}\n  replay: {}",
                replay(name)
            )?;
        }
        let (failed, cycles) = (
            self.failures().count(),
            self.cases
                .iter()
                .map(|(_, outcome)| outcome.cycles)
                .sum::<u64>(),
        );
        if failed > SHOWN_FAILURES {
            writeln!(text, "\nand {} more", failed - SHOWN_FAILURES)?;
        }
        let covered = self
            .rules
            .iter()
            .filter(|&&rule| self.coverage(rule) > 0)
            .count();
        let (cases, rules) = (self.cases.len(), self.rules.len());
        writeln!(
            text,
            "\n{} of {} passed in {cycles} cycles, and exercised {covered} of {rules} rules",
            cases - failed,
            counted(cases, "case")
        )
    }
}

impl Report {
    /// Whether no case failed.
    pub(crate) fn passed(&self) -> bool {
        self.suites
            .iter()
            .all(|suite| suite.failures().next().is_none())
    }

    /// Each module's coverage and failures. `replay` gives the command that runs a case again.
    pub(crate) fn text(&self, replay: &dyn Fn(&str) -> String) -> String {
        let text = |suite: &Suite| {
            let mut text = String::new();
            suite
                .write(&mut text, replay)
                .expect("a string takes any text");
            text
        };
        self.suites.iter().map(text).collect::<Vec<_>>().join("\n")
    }

    /// The same as JUnit XML, with the coverage as each suite's properties.
    pub(crate) fn junit(&self, replay: &dyn Fn(&str) -> String) -> String {
        let mut report = quick_junit::Report::new("rankwire conform");
        for suite in &self.suites {
            let mut written = TestSuite::new(&suite.name);
            for &rule in &suite.rules {
                written.add_property((rule.number(), suite.coverage(rule).to_string().as_str()));
            }
            for (name, outcome) in &suite.cases {
                let mut status = TestCaseStatus::success();
                if let Some(failure) = &outcome.failure {
                    status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                    status
                        .set_message(failure.to_string())
                        .set_description(format!("replay: {}", replay(name)));
                }
                let mut case = TestCase::new(name, status);
                case.set_classname(&suite.name);
                if let Some(remark) = &outcome.remark {
                    case.set_system_out(remark);
                }
                written.add_test_case(case);
            }
            report.add_test_suite(written);
        }
        report.to_string().expect("a string takes any text")
    }
}
