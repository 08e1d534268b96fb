//! Draws each rank's threads over time.

use plotters::prelude::*;

use crate::ranks::{Load, Product};

const FONT: (&str, u32) = ("sans-serif", 14);
/// The points of a curve.
const STRETCHES: u64 = 100;

/// The mean threads in each of equal stretches of the `cycles` from `start` on.
fn curve(load: &Load, start: u64, cycles: u64) -> Vec<(f64, f64)> {
    // The sum of the threads over all cycles up to a time. It rises evenly within a sample.
    let until = |time: u64| {
        let (mut before, mut sum) = (start, 0.0);
        for &[end, more] in &load.samples {
            let share =
                time.saturating_sub(before) as f64 / end.saturating_sub(before).max(1) as f64;
            (before, sum) = (end, sum + more as f64 * share.min(1.0));
        }
        sum
    };
    let point = |stretch| {
        let [from, to] = [stretch, stretch + 1].map(|edge| start + edge * cycles / STRETCHES);
        let mean = (until(to) - until(from)) / (to - from).max(1) as f64;
        (((from + to) / 2 - start) as f64, mean)
    };
    (0..STRETCHES).map(point).collect()
}

pub(crate) fn threads(product: &Product) -> String {
    let (start, cycles) = (product.span.start.0, product.span.cycles.0);
    let curves: Vec<_> = (product.loads.iter().map(|load| curve(load, start, cycles))).collect();
    let mut svg = String::new();
    draw(
        &mut svg,
        &product.choices.names().join(", "),
        &curves,
        cycles as f64,
    )
    .expect("a string takes any picture");
    svg
}

fn draw(svg: &mut String, title: &str, curves: &[Vec<(f64, f64)>], cycles: f64) -> Option<()> {
    let most = curves
        .iter()
        .flatten()
        .map(|point| point.1)
        .fold(1.0, f64::max);
    let picture = SVGBackend::with_string(svg, (860, 420.max(120 + 16 * curves.len() as u32)))
        .into_drawing_area();
    picture.fill(&WHITE).ok()?;
    let mut chart = ChartBuilder::on(&picture)
        .caption(format!("threads at work on each rank: {title}"), FONT)
        .margin(24)
        .x_label_area_size(44)
        .y_label_area_size(52)
        // The right is left to the legend.
        .build_cartesian_2d(0.0..1.15 * cycles, 0.0..1.05 * most)
        .ok()?;
    let whole = |number: &f64| format!("{number:.0}");
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0)
        .label_style(FONT)
        .x_labels(6)
        .x_label_formatter(&whole);
    mesh.x_desc("cycles").y_desc("threads").draw().ok()?;
    for (rank, curve) in curves.iter().enumerate() {
        let ink = HSLColor(rank as f64 / curves.len() as f64, 0.7, 0.42).stroke_width(2);
        let series = chart
            .draw_series(LineSeries::new(curve.iter().copied(), ink))
            .ok()?;
        let sample = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], ink);
        series.label(format!("rank {rank}")).legend(sample);
    }
    let mut labels = chart.configure_series_labels();
    labels
        .position(SeriesLabelPosition::UpperRight)
        .label_font(FONT)
        .draw()
        .ok()
}
