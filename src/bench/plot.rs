//! Draws figures that make a curve.

use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

use super::Figure;
use super::mpi::{SIZES, half_trip_name};
use super::network::{LOADS, latency_name};
use crate::plan::Topology;

const INK: RGBColor = RGBColor(0x1F, 0x5F, 0xA8);
const FONT: (&str, u32) = ("sans-serif", 16);

/// An SVG picture, if `figures` are those of [`Group::Mpi`](super::Group::Mpi) or of
/// [`Group::Scale`](super::Group::Scale).
pub(crate) fn plot(figures: &[Figure]) -> Option<String> {
    ping_pong(figures).or_else(|| networks(figures))
}

fn value(figures: &[Figure], name: &str) -> Option<f64> {
    figures.iter().find(|it| it.name == name).map(|it| it.value)
}

/// Each topology's latency against its load.
fn networks(figures: &[Figure]) -> Option<String> {
    let mut svg = String::new();
    {
        let picture = SVGBackend::with_string(&mut svg, (720, 400)).into_drawing_area();
        picture.fill(&WHITE).ok()?;
        let mut chart = ChartBuilder::on(&picture)
            .caption("cycles for a message of 256 bytes, among 16 engines", FONT)
            .margin(24)
            .x_label_area_size(44)
            .y_label_area_size(52)
            .build_cartesian_2d(0.0..0.7, 0.0..1000.0)
            .ok()?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .label_style(FONT)
            .y_label_formatter(&|it| format!("{it}"));
        mesh.x_desc("payload words a cycle, offered by each rank")
            .draw()
            .ok()?;
        for (topology, ink) in Topology::ALL.into_iter().zip(colorous::CATEGORY10) {
            let point = |load| {
                Some((
                    f64::from(load) / 100.0,
                    value(figures, &latency_name(topology, load))?,
                ))
            };
            point(LOADS[0])?;
            let ink = RGBColor(ink.r, ink.g, ink.b).filled().stroke_width(2);
            let line = LineSeries::new(LOADS.into_iter().map_while(point), ink).point_size(3);
            let series = chart.draw_series(line).ok()?.label(topology.name());
            series.legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], ink));
        }
        let mut labels = chart.configure_series_labels();
        labels
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(FONT)
            .draw()
            .ok()?;
    }
    Some(svg)
}

/// Latency and bandwidth against the size of a message.
fn ping_pong(figures: &[Figure]) -> Option<String> {
    let half_trip = |&bytes| Some((bytes, value(figures, &half_trip_name(bytes))?));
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
