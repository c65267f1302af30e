//! Writes a scene as SVG. Its text stays text, which can be searched and edited.

use std::fmt::{self, Display};
use std::io::{self, Write};

use base64::Engine;
use itertools::Itertools;

use super::palette::{Colour, hex};
use super::scene::{Paint, PathStep, Point, Scene, Shape};

const WORDS: &str = "DejaVu Sans, Helvetica, Arial, sans-serif";
const CODE: &str = "DejaVu Sans Mono, Menlo, Consolas, monospace";
/// The middle of a digit is this much of the font's size above the baseline.
const MIDDLE_OF_TEXT: f64 = 0.36;

/// Escapes text for XML. Control characters become spaces, since XML has no way to write most of them.
fn escaped(text: &str) -> String {
    let allowed = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    allowed.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn rounded(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}

fn pair((x, y): Point) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{} {}", rounded(x), rounded(y)))
}

fn frame(corner: Point, size: Point) -> impl Display {
    let [x, y, width, height] = [corner.0, corner.1, size.0, size.1].map(rounded);
    fmt::from_fn(move |f| write!(f, r#"x="{x}" y="{y}" width="{width}" height="{height}""#))
}

impl Display for Paint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, r#"fill="{}""#, self.fill.map_or_else(|| "none".to_owned(), hex))?;
        self.stroke.iter().try_for_each(|&(colour, width)| {
            write!(f, r#" stroke="{}" stroke-width="{}""#, hex(colour), rounded(width))
        })
    }
}

impl Display for PathStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            PathStep::Line(to) => write!(f, "L{}", pair(to)),
            PathStep::Curve(first, second, to) => write!(f, "C{} {} {}", pair(first), pair(second), pair(to)),
        }
    }
}

pub fn write(scene: &Scene, out: &mut dyn Write) -> io::Result<()> {
    let (width, height) = (scene.size.0.ceil(), scene.size.1.ceil());
    write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
    writeln!(out, r#"viewBox="0 0 {width} {height}" font-family="{WORDS}" stroke-linejoin="round">"#)?;
    writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    scene.shapes.iter().try_for_each(|shape| write_shape(shape, out))?;
    writeln!(out, "</svg>")
}

fn write_shape(shape: &Shape, out: &mut dyn Write) -> io::Result<()> {
    match shape {
        // Smoothing would leave pale seams between squares that touch.
        Shape::Rectangle { corner, size, rounding: 0.0, paint } => {
            writeln!(out, r#"<rect {} {paint} shape-rendering="crispEdges"/>"#, frame(*corner, *size))
        }
        Shape::Rectangle { corner, size, rounding, paint } => {
            writeln!(out, r#"<rect {} rx="{}" {paint}/>"#, frame(*corner, *size), rounded(*rounding))
        }
        Shape::Circle { centre: (x, y), radius, paint } => {
            writeln!(out, r#"<circle cx="{}" cy="{}" r="{}" {paint}/>"#, rounded(*x), rounded(*y), rounded(*radius))
        }
        Shape::Polygon { corners, paint } => {
            writeln!(out, r#"<polygon points="{}" {paint}/>"#, corners.iter().copied().map(pair).format(" "))
        }
        Shape::Path { start, steps, paint, tooltip } => {
            let end =
                tooltip.as_ref().map_or("/>".to_owned(), |text| format!("><title>{}</title></path>", escaped(text)));
            writeln!(out, r#"<path d="M{}{}" {paint}{end}"#, pair(*start), steps.iter().format(""))
        }
        Shape::Text { at, anchor, text, font, is_vertical } => {
            let (x, y) = (rounded(at.0), rounded(at.1 + MIDDLE_OF_TEXT * font.size));
            let anchor = ["start", "middle", "end"][*anchor as usize];
            write!(out, r#"<text x="{x}" y="{y}" text-anchor="{anchor}" font-size="{}""#, rounded(font.size))?;
            if font.is_monospaced {
                write!(out, r#" font-family="{CODE}" xml:space="preserve""#)?;
            }
            if *is_vertical {
                write!(out, r#" transform="rotate(-90 {})""#, pair(*at))?;
            }
            writeln!(out, r#" fill="{}">{}</text>"#, hex(font.colour), escaped(text))
        }
        Shape::Pixels { corner, size, columns, colours } => {
            let data = base64::prelude::BASE64_STANDARD.encode(encoded(*columns, colours)?);
            // Each viewer has its own way to be told that pixels must stay square.
            let sharp =
                r#"preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated""#;
            writeln!(out, r#"<image {} {sharp} href="data:image/png;base64,{data}"/>"#, frame(*corner, *size))
        }
        Shape::Inner { corner, scale, scene } => {
            let scaling = if *scale == 1.0 { String::new() } else { format!(" scale({scale:.4})") };
            writeln!(out, r#"<g transform="translate({}){scaling}">"#, pair(*corner))?;
            scene.shapes.iter().try_for_each(|shape| write_shape(shape, out))?;
            writeln!(out, "</g>")
        }
    }
}

fn encoded(columns: usize, colours: &[Option<Colour>]) -> io::Result<Vec<u8>> {
    let with_opacity = |colour: &Option<Colour>| colour.map_or([0; 4], |[red, green, blue]| [red, green, blue, 255]);
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, columns as u32, (colours.len() / columns) as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&colours.iter().flat_map(with_opacity).collect_vec())?;
    writer.finish()?;
    Ok(png)
}
