//! The kinds of file that `to` can write. No other is ever written, so a slip cannot overwrite a game.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    Txt,
    Csv,
    Json,
    Svg,
    Png,
    Dot,
    Cpp,
    Py,
    Tex,
    Md,
}

impl Extension {
    const ALL: [Extension; 10] =
        [Self::Txt, Self::Csv, Self::Json, Self::Svg, Self::Png, Self::Dot, Self::Cpp, Self::Py, Self::Tex, Self::Md];

    pub fn name(self) -> &'static str {
        ["txt", "csv", "json", "svg", "png", "dot", "cpp", "py", "tex", "md"][self as usize]
    }

    pub fn of(path: &Path) -> Option<Extension> {
        Self::ALL.into_iter().find(|known| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known.name())))
    }
}
