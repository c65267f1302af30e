//! Times each program in `benches/programs` as a whole process, beside its hand-written C++ where it has one.
//!
//! `cargo bench` runs all of them, and `cargo bench -- cram` those with that in their names.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 3;

/// The seconds that a command takes, and what it prints.
fn timed(command: &mut Command) -> (f64, String) {
    let start = Instant::now();
    let output = command.output().expect("the program starts");
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

fn compiled(source: &Path) -> Option<Command> {
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join(source.file_stem()?);
    let mut compiler = Command::new("g++");
    compiler.args(["-std=c++17", "-O2", "-march=native", "-o"]).arg(&binary).arg(source);
    (source.exists() && compiler.status().is_ok_and(|status| status.success())).then(|| Command::new(binary))
}

fn measure(name: &str, program: &Path) {
    let mut ours = Command::new(env!("CARGO_BIN_EXE_gamelang"));
    ours.arg("run").arg(program);
    let mut theirs = compiled(&program.with_extension("cpp"));
    let (mut our_best, mut their_best) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..ROUNDS {
        let (seconds, answer) = timed(&mut ours);
        our_best = our_best.min(seconds);
        if let Some((seconds, their_answer)) = theirs.as_mut().map(timed) {
            assert_eq!(answer, their_answer, "{name}");
            their_best = their_best.min(seconds);
        }
    }
    let (_, stats) = timed(ours.arg("--stats"));
    let memory = stats.lines().find_map(|line| line.strip_prefix("memory")).unwrap_or("").trim();
    let beside =
        theirs.map_or_else(String::new, |_| format!("   C++ {their_best:7.3} s   ratio {:6.2}", their_best / our_best));
    println!("{name:26} {our_best:7.3} s {memory:>8}{beside}");
}

fn measure_huge_lights() {
    let puzzle = gamelang::LightsOut::rectangle(10_000, 10_000).expect("it fits").scramble(1);
    let start = Instant::now();
    assert!(puzzle.any_solution().expect("it fits").is_some());
    println!("{:26} {:7.3} s   (through the library, with the replay)", "lights_10000", start.elapsed().as_secs_f64());
}

fn main() {
    let filters: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/programs");
    let mut files: Vec<_> =
        folder.read_dir().expect("the programs are there").flatten().map(|entry| entry.path()).collect();
    files.sort();
    for program in files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "game")) {
        let name = program.file_stem().unwrap_or_default().to_string_lossy();
        if is_wanted(&name) {
            measure(&name, program);
        }
    }
    if is_wanted("lights_10000") {
        measure_huge_lights();
    }
}
