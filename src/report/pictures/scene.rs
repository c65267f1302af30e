//! A picture as a list of shapes, which is written as SVG or as PNG.

use std::fmt::Write as _;
use std::io::{self, Write};

use base64::Engine;
use font8x8::UnicodeFonts;

pub type Colour = [u8; 3];
pub type Pixel = (i32, i32);

pub const INK: Colour = [40, 40, 48];
pub const PAPER: Colour = [255, 255, 255];
/// The colour of lost positions in every picture.
pub const LOST: Colour = [228, 26, 28];
/// The width of a character, in both formats.
pub const LETTER: i32 = 8;
/// If there are more marks than this, an SVG holds them as one embedded PNG image.
const MAX_SVG_SQUARES: usize = 4000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy)]
pub struct Rectangle {
    pub corner: Pixel,
    pub size: Pixel,
    pub colour: Colour,
}

#[derive(Default)]
pub struct Scene {
    pub size: Pixel,
    /// The data, which may be a million squares.
    pub marks: Vec<Rectangle>,
    pub rectangles: Vec<Rectangle>,
    /// The labels. Each one is centred vertically on its pixel.
    pub texts: Vec<(Pixel, Anchor, String)>,
}

/// Escapes text for XML. Control characters become spaces, since XML has no way to write most of them.
pub fn escaped(text: &str) -> String {
    let allowed = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    allowed.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub fn svg_start((width, height): Pixel) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"monospace\" font-size=\"13\" fill=\"{}\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
        hex(INK)
    )
}

pub fn svg_text((x, y): Pixel, anchor: Anchor, text: &str) -> String {
    let anchor = ["start", "middle", "end"][anchor as usize];
    format!("<text x=\"{x}\" y=\"{}\" text-anchor=\"{anchor}\">{}</text>\n", y + 4, escaped(text))
}

impl Scene {
    pub fn fill(&mut self, corner: Pixel, size: Pixel, colour: Colour) {
        self.rectangles.push(Rectangle { corner, size, colour });
    }

    pub fn label(&mut self, at: Pixel, anchor: Anchor, text: impl Into<String>) {
        self.texts.push((at, anchor, text.into()));
    }

    pub fn write_svg(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut svg, embedded) = (svg_start(self.size), self.marks.len() > MAX_SVG_SQUARES);
        if embedded {
            let mut png = Vec::new();
            self.encode(self.marks.iter().copied(), &mut png)?;
            let (data, (width, height)) = (base64::prelude::BASE64_STANDARD.encode(png), self.size);
            let _ =
                writeln!(svg, "<image width=\"{width}\" height=\"{height}\" href=\"data:image/png;base64,{data}\"/>");
        }
        svg += "<g shape-rendering=\"crispEdges\">\n";
        for Rectangle { corner: (x, y), size: (width, height), colour } in
            self.marks.iter().filter(|_| !embedded).chain(&self.rectangles)
        {
            let _ = writeln!(
                svg,
                "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"{}\"/>",
                hex(*colour)
            );
        }
        svg += "</g>\n";
        svg.extend(self.texts.iter().map(|(at, anchor, text)| svg_text(*at, *anchor, text)));
        writeln!(out, "{svg}</svg>")
    }

    /// The built-in font has Latin and Greek letters; any other is drawn as a box.
    pub fn write_png(&self, out: &mut dyn Write) -> io::Result<()> {
        let letters = self.texts.iter().flat_map(|&((x, y), anchor, ref text)| {
            let left = x - LETTER * text.chars().count() as i32 * anchor as i32 / 2;
            text.chars().zip(0..).flat_map(move |(letter, index)| {
                let glyph = font8x8::BASIC_FONTS
                    .get(letter)
                    .or_else(|| font8x8::LATIN_FONTS.get(letter))
                    .or_else(|| font8x8::GREEK_FONTS.get(letter));
                let glyph = glyph.unwrap_or([0x3e, 0x22, 0x22, 0x22, 0x22, 0x22, 0x3e, 0]);
                let dots =
                    itertools::iproduct!(0..8, 0..8).filter(move |&(row, col)| glyph[row as usize] >> col & 1 == 1);
                dots.map(move |(row, col)| Rectangle {
                    corner: (left + LETTER * index + col, y - 4 + row),
                    size: (1, 1),
                    colour: INK,
                })
            })
        });
        self.encode(self.marks.iter().chain(&self.rectangles).copied().chain(letters), out)
    }

    fn encode(&self, rectangles: impl Iterator<Item = Rectangle>, out: &mut dyn Write) -> io::Result<()> {
        let (width, height) = self.size;
        let mut pixels = vec![PAPER; (width * height) as usize];
        for Rectangle { corner: (x, y), size, colour } in rectangles {
            for (row, col) in
                itertools::iproduct!(y.max(0)..(y + size.1).min(height), x.max(0)..(x + size.0).min(width))
            {
                pixels[(row * width + col) as usize] = colour;
            }
        }
        // The image is encoded in memory first, because the encoder would reduce an I/O error from `out` to text.
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels.as_flattened())?;
        writer.finish()?;
        out.write_all(&png)
    }
}
