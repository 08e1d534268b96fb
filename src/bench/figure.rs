//! A measured figure, and the table that shows figures beside their targets.

use std::fmt;

/// One measurement. It serialises as its name, value and unit.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Figure {
    /// What was measured.
    pub name: String,
    /// The result.
    pub value: f64,
    /// Its unit.
    pub unit: &'static str,
    /// What it is meant to be, if it is held to anything.
    #[serde(skip)]
    pub target: Option<Target>,
    /// What the paper that it reproduces gives, if there is one.
    #[serde(skip)]
    pub published: Option<f64>,
}

impl Figure {
    /// One without a target.
    pub fn new(name: impl Into<String>, value: f64, unit: &'static str) -> Self {
        Self {
            name: name.into(),
            value,
            unit,
            target: None,
            published: None,
        }
    }

    /// The same, held to `target`.
    #[must_use]
    pub fn target(self, target: Target) -> Self {
        let target = Some(target);
        Self { target, ..self }
    }
}

/// A bound on a figure.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// This or less.
    AtMost(f64),
    /// This or more.
    AtLeast(f64),
}

impl Target {
    /// Whether `value` is within it.
    pub fn is_met_by(self, value: f64) -> bool {
        match self {
            Self::AtMost(bound) => value <= bound,
            Self::AtLeast(bound) => value >= bound,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::AtMost(bound) => format!("at most {bound}"),
            Self::AtLeast(bound) => format!("at least {bound}"),
        })
    }
}

/// Displays figures, a line each, with their targets and whether they are met.
pub struct Table<'a>(pub &'a [Figure]);

impl fmt::Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.0.iter().map(|figure| figure.name.len());
        let width = names.max().unwrap_or(0);
        let mut row = |name: &str, value: &str, unit: &str, target: &str| {
            let row = format!("{name:width$}  {value:>9}  {unit:18}  {target}");
            writeln!(f, "{}", row.trim_end())
        };
        row("figure", "value", "unit", "target")?;
        for figure in self.0 {
            let decimals = if figure.value.fract() == 0.0 { 0 } else { 3 };
            let target = figure
                .target
                .map(|target| match target.is_met_by(figure.value) {
                    true => format!("{target:13}  met"),
                    false => format!("{target:13}  MISSED"),
                });
            let paper = figure.published.map(|value| format!("the paper: {value}"));
            let value = format!("{:.decimals$}", figure.value);
            row(
                &figure.name,
                &value,
                figure.unit,
                &target.or(paper).unwrap_or_default(),
            )?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_marks_each_target_as_met_or_missed() {
        let figures = [
            Figure::new("latency", 16.0, "cycles").target(Target::AtMost(16.0)),
            Figure::new("rate", 0.9694, "words/cycle").target(Target::AtLeast(0.97)),
            Figure::new("memory", 12.0, "bytes"),
        ];
        let expected = "\
figure       value  unit                target
latency         16  cycles              at most 16     met
rate         0.969  words/cycle         at least 0.97  MISSED
memory          12  bytes
";
        assert_eq!(Table(&figures).to_string(), expected);
    }
}
