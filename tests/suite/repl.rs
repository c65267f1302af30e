//! The REPL and `play`, through pipes and through a pseudo-terminal.

use crate::{folder_with, gamelang, gamelang_in};

#[test]
fn redefinition_updates_all_that_depends_on_it_and_a_failed_entry_changes_nothing() {
    let script = "let k = 2\ngame G(n) { move for t in 1..min(n, k) -> G(n - t) }\nlet v = grundy(G(7))\nv\nlet k = 4\nv\n\
        let k = \"a\"\nlet k = 1 / 0\n(k, v, grundy(G(7)))\nfn min(a, b) = 1 - 1\nv\n:type [(v, G(1))]";
    let run = gamelang(&[], script);
    assert_eq!((run.out.as_str(), run.status), ("1\n2\n(4, 2, 2)\n0\n[(int, position)]\n", 2), "{}", run.err);
}

#[test]
fn a_piped_program_runs_as_its_file_does() {
    let program = "fn even(n) = n == 0 or odd(n - 1)\nfn odd(n) =\n  n != 0\n  and even(n - 1)\n\ntable even(n)\n# cases\n  for n in 0..3\n  if n > 1\nprint 1\n  - 2";
    let (piped, file) = (gamelang(&[], program), gamelang(&["run", "-"], program));
    assert_eq!((piped.out.replace("\n\n", "\n"), piped.err), (file.out.replace("\n\n", "\n"), String::new()));
    assert_eq!(gamelang(&[], "print (1 +").status, 2);
}

#[test]
fn definitions_are_saved_and_loaded_again() {
    let folder = folder_with(&[("kept.game", b"# mine")]);
    let script = "let a = 1\nfn f(n) = n + a\nlet b = f(1)\nlet a = 5\n:save kept.game\n:save new\n:reset\n:list\n:load new.game\n:reload\nb\n:help f";
    let run = gamelang_in(folder.path(), &[], script);
    assert_eq!(run.out, "saved 3 definitions to new.game\nnothing has been defined yet\n6\nfn f(n) = n + a\n");
    assert!(run.err.contains("already exists"));
}

#[test]
fn hints_lead_one_player_along_a_shortest_play() {
    let rules = "loopy game Jugs(a, b) { end if a == 4  move fill -> Jugs(5, b)  move empty -> Jugs(a, 0)
        move pour let k = min(a, 3 - b) -> Jugs(a - k, b + k) }\nposition start = Jugs(0, 0)";
    let folder = folder_with(&[("g.game", rules.as_bytes())]);
    let play = |typed: &str| gamelang_in(folder.path(), &["play", "g.game", "--alone"], typed).out;
    let mut typed = "fill\nundo\n".to_owned();
    for left in (1..=6).rev() {
        let said = play(&format!("{typed}hint\n"));
        assert!(said.contains(&format!("has {left} move")) && !said.contains("machine"), "{said}");
        typed += &format!("{}\n", said.rsplit("Play `").next().unwrap().split('`').next().unwrap());
    }
    assert!(play(&typed).ends_with("in 6 moves.\n"));
    let pegs = r#"game Pegs(s: str) { end if count(c == "o" for c in s) == 1
        move right for i in indices(s) if s[i..i + 2] == "oo." -> Pegs(s[..<i] ++ "..o" ++ s[i + 3..])
        move left for i in indices(s) if s[i..i + 2] == ".oo" -> Pegs(s[..<i] ++ "o.." ++ s[i + 3..]) }
        position start = Pegs("o.oo.")"#;
    let folder = folder_with(&[("g.game", pegs.as_bytes())]);
    let said = gamelang_in(folder.path(), &["play", "g.game", "--alone"], "hint\nright\nhint\nundo\nleft\n1\n").out;
    for words in ["Play `left i=1`", "You are stuck", "No play from here", "in 2 moves"] {
        assert!(said.contains(words), "{said}");
    }
    let locked = gamelang(&["eval", "play lights(2, 2, locked = [0])"], "0 0\n").out;
    assert!(locked.contains("That button is locked."), "{locked}");
}

#[test]
fn the_machine_never_loses_a_won_position() {
    let rules = "game K(n) { move for k in 1..2 for a in 0..n - k -> K(a) + K(n - k - a) }
        loopy game L(n) { move if n > 0 -> L(n - 1) move if n % 3 == 1 and n > 1 -> L(n + 1) move if n == 7 -> win }";
    let mut random = fastrand::Rng::with_seed(51);
    let mut won = 0;
    for round in 0..40 {
        let sum = format!("K({}) + Nim({})", random.u8(..8), random.u8(..5));
        let start = [format!("misere({sum})"), format!("{sum} + L({})", random.u8(..9)), sum][round % 3].clone();
        let folder = folder_with(&[("g.game", format!("{rules}\nposition start = {start}").as_bytes())]);
        if gamelang_in(folder.path(), &["eval", "-f", "g.game", "wins(start)"], "").out == "true\n" {
            let answers: String = (0..400).map(|_| format!("{}\n", random.u8(1..6))).collect();
            let run = gamelang_in(folder.path(), &["play", "g.game", "--second"], &answers);
            assert!(run.out.ends_with("The machine wins.\n"), "{start}\n{}{}", run.out, run.err);
            won += 1;
        }
    }
    assert!(won > 15);
}

#[test]
fn a_move_in_a_huge_heap_can_be_typed() {
    let folder = folder_with(&[("g.game", b"position start = misere(Octal(\"0.77\", 10 ** 18))")]);
    let run = gamelang_in(folder.path(), &["play", "g.game", "--timeout", "60"], "split 3 1\nsplit 2 1\nquit\n");
    assert!(run.out.contains("no legal move") && run.out.contains("999999999999999997"), "{}{}", run.out, run.err);
}

#[cfg(unix)]
mod terminal {
    use rexpect::session::{PtySession, spawn_command};

    use crate::{command, folder_with};

    fn start(folder: &std::path::Path) -> PtySession {
        let mut command = command(folder, &[]);
        command.env("TERM", "xterm").env("NO_COLOR", "1");
        spawn_command(command, Some(30_000)).unwrap()
    }

    /// Waits for the prompt, types, and waits for the answer.
    fn talk(session: &mut PtySession, prompt: &str, typed: &str, answer: &str) {
        session.exp_string(prompt).unwrap();
        session.send(&format!("{typed}\r")).and_then(|_| session.flush()).unwrap();
        session.exp_string(answer).unwrap();
    }

    #[test]
    fn entries_go_on_over_lines_and_ctrl_c_keeps_the_definitions() {
        let folder = folder_with(&[]);
        let mut session = start(folder.path());
        talk(&mut session, ">>> ", "game Heap(n) {", "\n");
        talk(&mut session, "... ", "move for k in 1..n -> Heap(n - k) }", "\n");
        talk(&mut session, ">>> ", "Hea\t(41)", "Grundy value 41");
        talk(&mut session, ">>> ", "sum([500, 400], modul\t = 777)", "123");
        talk(&mut session, ">>> ", "print any(k < 0 for k in 0..10 ** 18)", "Ctrl-C stops");
        session.send_control('c').unwrap();
        session.exp_string("interrupted").unwrap();
        talk(&mut session, ">>> ", "let v = grundy(Heap(41)) * 1000; v", "41000");
        talk(&mut session, ">>> ", "game Heap(n) { move if n > 0 -> Heap(n - 1) } v + 234", "1234");
        talk(&mut session, ">>> ", ":quit", "\n");
        session.exp_eof().unwrap();
        assert!(std::fs::read_to_string(folder.path().join("gamelang/history")).unwrap().contains("v + 234"));
    }

    #[test]
    fn no_value_mixes_two_readings_of_a_file() {
        let folder = folder_with(&[("amounts.txt", b"1 2")]);
        let mut session = start(folder.path());
        let rule = "game G(n) { move for k in ints(read(\"amounts.txt\")) if k <= n -> G(n - k) }";
        talk(&mut session, ">>> ", &format!("{rule} let v = grundy(G(5)); [v]"), "[2]");
        std::fs::write(folder.path().join("amounts.txt"), "1 2 3").unwrap();
        talk(&mut session, ">>> ", "[grundy(G(n)) for n in 3..8] ++ [v]", "[3, 0, 1, 2, 3, 0, 1]");
        talk(&mut session, ">>> ", "let all = ints(read(\"amounts.txt\")); let third = all[2]; [third * 5]", "[15]");
        std::fs::write(folder.path().join("amounts.txt"), "41").unwrap();
        talk(&mut session, ">>> ", "all", "[41]");
        talk(&mut session, ">>> ", "third", "index");
    }

    #[test]
    fn a_game_and_a_puzzle_are_played_to_their_ends() {
        let folder = folder_with(&[]);
        let mut session = start(folder.path());
        talk(&mut session, ">>> ", "play Nim(10 ** 18) + Nim(1)", "and more");
        talk(&mut session, "your move> ", "take 5 in 1", "The machine plays");
        talk(&mut session, "your move> ", "undo", "Nim(1000000000000000000)");
        talk(&mut session, "your move> ", "hint", "You can win");
        talk(&mut session, "your move> ", "take 999999999999999999", "The machine plays");
        talk(&mut session, "your move> ", "1", "You win!");
        talk(&mut session, ">>> ", "play lights(\"11/10\")", "row and column");
        talk(&mut session, "press> ", "hint", "Press (0, 0)");
        talk(&mut session, "press> ", "0 0", "Solved in 1 press");
    }
}
