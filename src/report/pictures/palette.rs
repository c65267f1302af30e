//! The colours of every picture.
//!
//! Colours that mean different things differ in lightness too, or go with different shapes, so that they stay apart in
//! grey print and for colour-blind readers. The hues are from the palette of Okabe and Ito.

pub type Colour = [u8; 3];

pub const PAPER: Colour = [255, 255, 255];
pub const INK: Colour = [28, 30, 36];
pub const MUTED: Colour = [96, 102, 112];
pub const LINE: Colour = [150, 156, 165];
pub const FAINT: Colour = [222, 225, 230];
pub const BLANK: Colour = [243, 244, 246];

pub const BLUE: Colour = [0, 114, 178];
pub const VERMILION: Colour = [213, 94, 0];
pub const SERIES: [Colour; 6] = [BLUE, VERMILION, [0, 158, 115], INK, [204, 121, 167], [230, 159, 0]];

pub const LOST_BOX: Colour = [253, 214, 170];
const LIGHT_ON: Colour = [250, 186, 36];
pub const CHOCOLATE: Colour = [104, 60, 34];
pub const CHOCOLATE_TOP: Colour = [141, 88, 52];

/// ColorBrewer's yellow, green and blue, which only darken from 0 to 1. The darkest end is left out, to keep black apart.
pub fn ramp(depth: f64) -> Colour {
    colorous::YELLOW_GREEN_BLUE.eval_continuous(0.08 + 0.58 * depth).as_array()
}

/// The colour of a light in a state above 0. With more than two states, the state is also written on the light.
pub fn light(state: u32) -> Colour {
    const HUES: [Colour; 6] = [LIGHT_ON, [86, 180, 233], [0, 158, 115], VERMILION, [222, 164, 200], BLUE];
    HUES[(state as usize - 1) % HUES.len()]
}

/// Black or white, whichever can be read on `ground`.
pub fn text_on(ground: Colour) -> Colour {
    let [red, green, blue] = ground.map(f64::from);
    if 0.299 * red + 0.587 * green + 0.114 * blue < 125.0 { PAPER } else { INK }
}

pub fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
