//! Draws the ping-pong's figures against the size of a message.

use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

use super::Figure;
use super::mpi::{SIZES, half_trip_name};

const INK: RGBColor = RGBColor(0x1F, 0x5F, 0xA8);
const FONT: (&str, u32) = ("sans-serif", 16);

/// Latency and bandwidth as an SVG picture, if `figures` has those of [`Group::Mpi`](super::Group).
pub fn plot(figures: &[Figure]) -> Option<String> {
    let half_trip = |&bytes| {
        let figure = figures.iter().find(|it| it.name == half_trip_name(bytes))?;
        Some((bytes, figure.value))
    };
    let latency: Vec<_> = SIZES.iter().map(half_trip).collect::<Option<_>>()?;
    let rate = |&(bytes, cycles)| (bytes, f64::from(bytes) / 4.0 / cycles);
    let bandwidth: Vec<_> = latency.iter().map(rate).collect();

    let mut svg = String::new();
    {
        let picture = SVGBackend::with_string(&mut svg, (960, 340)).into_drawing_area();
        picture.fill(&WHITE).ok()?;
        let (left, right) = picture.split_horizontally(480);
        let cycles = (100.0..20_000.0).log_scale();
        curve(&left, "half a round trip, in cycles", cycles, &latency)?;
        curve(&right, "payload words a cycle", 0.0..1.0, &bandwidth)?;
    }
    Some(svg)
}

fn curve<Y>(
    area: &DrawingArea<SVGBackend, Shift>,
    title: &str,
    range: Y,
    points: &[(u32, f64)],
) -> Option<()>
where
    Y: AsRangedCoord<Value = f64>,
    Y::CoordDescType: ValueFormatter<f64>,
{
    let [first, .., last] = SIZES;
    let mut chart = ChartBuilder::on(area)
        .caption(title, FONT)
        .margin(24)
        .x_label_area_size(44)
        .y_label_area_size(44)
        .build_cartesian_2d((first..last).log_scale().base(4.0), range)
        .ok()?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(FONT)
        .y_label_formatter(&|value| format!("{}", (value * 10.0).round() / 10.0))
        .x_desc("bytes in a message")
        .draw()
        .ok()?;
    let line = LineSeries::new(points.iter().copied(), INK.filled().stroke_width(2));
    chart.draw_series(line.point_size(3)).ok().map(drop)
}
