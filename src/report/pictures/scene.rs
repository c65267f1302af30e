//! A picture as shapes in a rectangle, and the ways to put pictures together.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::palette::{Colour, INK};

/// A place or a size: to the right, and then down.
pub type Point = (f64, f64);

#[derive(Clone, Copy, Default)]
pub struct Paint {
    pub fill: Option<Colour>,
    /// The colour and the width of the outline.
    pub stroke: Option<(Colour, f64)>,
}

impl Paint {
    pub fn solid(colour: Colour) -> Paint {
        Paint { fill: Some(colour), stroke: None }
    }

    pub fn line(colour: Colour, width: f64) -> Paint {
        Paint::default().outlined(colour, width)
    }

    pub fn outlined(self, colour: Colour, width: f64) -> Paint {
        Paint { stroke: Some((colour, width)), ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub colour: Colour,
    /// Code and drawings are set in a monospaced face, and words in a proportional one.
    pub is_monospaced: bool,
}

impl Font {
    pub const WORDS: Font = Font { size: 13.0, colour: INK, is_monospaced: false };
    pub const CODE: Font = Font { is_monospaced: true, ..Font::WORDS };

    pub fn sized(self, size: f64) -> Font {
        Font { size, ..self }
    }

    pub fn coloured(self, colour: Colour) -> Font {
        Font { colour, ..self }
    }

    /// The reader of an SVG may have another face, so this is an estimate for a wide one.
    pub fn width_of(self, text: &str) -> f64 {
        let narrow =
            if self.is_monospaced { 0 } else { text.matches([' ', 'i', 'l', 't', 'r', 'f', ',', '.']).count() };
        self.size * (if self.is_monospaced { 0.605 } else { 0.65 } * text.width() as f64 - 0.28 * narrow as f64)
    }

    pub fn line_height(self) -> f64 {
        1.3 * self.size
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

impl Anchor {
    /// Where something starts, if it leaves `spare` room.
    fn offset(self, spare: f64) -> f64 {
        f64::from(self as u8) * spare / 2.0
    }
}

/// A piece of a path, from where the last one ended.
#[derive(Clone, Copy, Debug)]
pub enum PathStep {
    Line(Point),
    /// Two control points, and the end.
    Curve(Point, Point, Point),
}

pub enum Shape {
    Rectangle {
        corner: Point,
        size: Point,
        rounding: f64,
        paint: Paint,
    },
    Circle {
        centre: Point,
        radius: f64,
        paint: Paint,
    },
    Polygon {
        corners: Vec<Point>,
        paint: Paint,
    },
    Path {
        start: Point,
        steps: Vec<PathStep>,
        paint: Paint,
        tooltip: Option<String>,
    },
    /// One line of text, centred on the height of its point. Vertical text is read from the bottom up.
    Text {
        at: Point,
        anchor: Anchor,
        text: String,
        font: Font,
        is_vertical: bool,
    },
    /// More squares than are worth a shape each, row by row. `None` is clear.
    Pixels {
        corner: Point,
        size: Point,
        columns: usize,
        colours: Vec<Option<Colour>>,
    },
    Inner {
        corner: Point,
        scale: f64,
        scene: Scene,
    },
}

#[derive(Default)]
pub struct Scene {
    pub size: Point,
    pub shapes: Vec<Shape>,
}

impl Scene {
    pub fn new(size: Point) -> Scene {
        Scene { size, shapes: Vec::new() }
    }

    pub fn rectangle(&mut self, corner: Point, size: Point, rounding: f64, paint: Paint) {
        self.shapes.push(Shape::Rectangle { corner, size, rounding, paint });
    }

    pub fn square(&mut self, (x, y): Point, side: f64, rounding: f64, paint: Paint) {
        self.rectangle((x - side / 2.0, y - side / 2.0), (side, side), rounding, paint);
    }

    pub fn circle(&mut self, centre: Point, radius: f64, paint: Paint) {
        self.shapes.push(Shape::Circle { centre, radius, paint });
    }

    /// A regular polygon with a corner at the top.
    pub fn polygon(&mut self, (x, y): Point, radius: f64, sides: u8, paint: Paint) {
        let corner = |index: u8| (std::f64::consts::TAU * f64::from(index) / f64::from(sides)).sin_cos();
        let corners = (0..sides).map(corner).map(|(sine, cosine)| (x + radius * sine, y - radius * cosine)).collect();
        self.shapes.push(Shape::Polygon { corners, paint });
    }

    pub fn path(&mut self, start: Point, steps: Vec<PathStep>, paint: Paint) {
        self.shapes.push(Shape::Path { start, steps, paint, tooltip: None });
    }

    pub fn line(&mut self, from: Point, to: Point, paint: Paint) {
        self.path(from, vec![PathStep::Line(to)], paint);
    }

    /// The head of an arrow, from the middle of its base to its tip.
    pub fn arrowhead(&mut self, base: Point, tip: Point, colour: Colour) {
        let (across, down) = (0.4 * (base.1 - tip.1), 0.4 * (tip.0 - base.0));
        let corners = vec![tip, (base.0 + across, base.1 + down), (base.0 - across, base.1 - down)];
        self.shapes.push(Shape::Polygon { corners, paint: Paint::solid(colour) });
    }

    pub fn label(&mut self, at: Point, anchor: Anchor, text: impl ToString, font: Font) {
        self.shapes.push(Shape::Text { at, anchor, text: text.to_string(), font, is_vertical: false });
    }

    pub fn place(&mut self, corner: Point, scene: Scene) {
        self.shapes.push(Shape::Inner { corner, scale: 1.0, scene });
    }

    /// Lines of text, aligned by `anchor`.
    pub fn text(text: &str, anchor: Anchor, font: Font) -> Scene {
        let width = text.lines().map(|line| font.width_of(line)).fold(0.0, f64::max);
        let mut scene = Scene::new((width, font.line_height() * text.lines().count() as f64));
        for (index, line) in text.lines().enumerate() {
            scene.label((anchor.offset(width), font.line_height() * (index as f64 + 0.5)), anchor, line, font);
        }
        scene
    }

    pub fn padded(self, margin: f64) -> Scene {
        let mut outer = Scene::new((self.size.0 + 2.0 * margin, self.size.1 + 2.0 * margin));
        outer.place((margin, margin), self);
        outer
    }

    pub fn scaled(self, scale: f64) -> Scene {
        let size = (self.size.0 * scale, self.size.1 * scale);
        Scene { size, shapes: vec![Shape::Inner { corner: (0.0, 0.0), scale, scene: self }] }
    }

    /// Puts scenes side by side. `anchor` says whether their tops, middles or bottoms are level.
    pub fn row(scenes: impl IntoIterator<Item = Scene>, gap: f64, anchor: Anchor) -> Scene {
        let scenes = scenes.into_iter().filter(|scene| scene.size.0 > 0.0).collect_vec();
        let mut row = Scene::new((0.0, scenes.iter().map(|scene| scene.size.1).fold(0.0, f64::max)));
        for scene in scenes {
            let left = if row.shapes.is_empty() { 0.0 } else { row.size.0 + gap };
            row.size.0 = left + scene.size.0;
            row.place((left, anchor.offset(row.size.1 - scene.size.1)), scene);
        }
        row
    }

    /// Puts scenes one below the other.
    pub fn column(scenes: impl IntoIterator<Item = Scene>, gap: f64, anchor: Anchor) -> Scene {
        let scenes = scenes.into_iter().filter(|scene| scene.size.1 > 0.0).collect_vec();
        let mut column = Scene::new((scenes.iter().map(|scene| scene.size.0).fold(0.0, f64::max), 0.0));
        for scene in scenes {
            let top = if column.shapes.is_empty() { 0.0 } else { column.size.1 + gap };
            column.size.1 = top + scene.size.1;
            column.place((anchor.offset(column.size.0 - scene.size.0), top), scene);
        }
        column
    }

    /// An entry of a legend. `draw` puts its sample round the point that it is given.
    pub fn key(meaning: &str, font: Font, draw: impl FnOnce(&mut Scene, Point)) -> Scene {
        let mut sample = Scene::new((22.0, 18.0));
        draw(&mut sample, (11.0, 9.0));
        Scene::row([sample, Scene::text(meaning, Anchor::Start, font)], 5.0, Anchor::Middle)
    }
}
