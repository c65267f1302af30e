//! Renders a picture's SVG as a PNG.

use std::io::{self, Write};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Database;
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};

use crate::base::Limits;

/// Two pixels to the unit are sharp on a slide, and on paper.
const SCALE: f32 = 2.0;
const MAX_PIXELS: f32 = 1.5e8;
/// The pixels are held once for drawing, and once more for encoding.
const BYTES_PER_PIXEL: usize = 8;
/// The parsed picture is this many times as large as its text.
const MEMORY_PER_BYTE: usize = 30;

/// The fonts that the pictures name are built in. The system's own are for the letters that those lack.
fn fonts() -> Database {
    let mut fonts = Database::new();
    fonts.load_font_data(dejavu::sans::regular().into());
    fonts.load_font_data(dejavu::sans_mono::regular().into());
    fonts.load_system_fonts();
    fonts
}

pub fn write(svg: &[u8], limits: &Limits, out: &mut dyn Write) -> io::Result<()> {
    limits.reserve(svg.len(), MEMORY_PER_BYTE)?;
    let resolvers = Resolvers { font: &FontdbResolver::new(fonts), ..Resolvers::default() };
    let tree = Tree::from_data(svg, &Options::default(), &resolvers).map_err(io::Error::other)?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = SCALE.min((MAX_PIXELS / (width * height)).sqrt());
    let [width, height] = [width, height].map(|length| (scale * length).ceil() as u32);
    limits.reserve(u64::from(width) * u64::from(height), BYTES_PER_PIXEL)?;
    let mut pixels = Pixmap::new(width, height).ok_or(io::ErrorKind::FileTooLarge)?;
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    out.write_all(&pixels.encode_png().map_err(io::Error::other)?)
}
