//! The library's `Session`. The Python module's tests try it further.

use std::time::Duration;

use gamelang::{
    Cell, Command, ErrorKind, Format, Graph, Outcome, Position, Program, Runner, Session, ShortestPlay, Value,
};

const TAKE: &str = "game G(n) { move take for k in [1, 3, 4] if k <= n -> G(n - k) }";

fn with_take() -> Session {
    let mut session = Session::new();
    session.run(TAKE).unwrap();
    session
}

fn position(session: &mut Session, text: &str) -> Position {
    let Value::Position(position) = session.eval(text, &[]).unwrap() else { panic!("{text}") };
    position
}

/// An expression is checked once and its arguments are passed as data. Its twin is a program with the same values as text.
#[test]
fn an_expression_with_arguments_equals_a_plain_program_with_their_text() {
    let expressions = [
        "grundy(G(n) + sum(G(x) for x in xs))",
        "[wins(misere(G(x) + G(n))) for x in xs if x < n]",
        "count(loses(G(k)) for k in 0..50 * n) + len(xs)",
        "(str(xs), options(G(n)), set(xs))",
    ];
    let (mut session, mut random) = (with_take(), fastrand::Rng::with_seed(20));
    for _ in 0..80 {
        let (expression, n) = (random.choice(expressions).unwrap(), Value::Int(random.i64(0..30)));
        let xs = Value::from((0..random.usize(1..5)).map(|_| random.i64(0..20)).collect::<Vec<_>>());
        let plainly = Runner::new().plain(true).run(&format!("{TAKE} let n = {n} let xs = {xs} print {expression}"));
        let value = session.eval(expression, &[("n", n), ("xs", xs)]).unwrap();
        assert_eq!(format!("{value}\n"), plainly.unwrap(), "{expression}");
    }
}

#[test]
fn a_failed_call_defines_nothing_and_a_new_rule_reaches_old_expressions() {
    let mut session = with_take();
    let ask = |session: &mut Session| session.eval("grundy(G(n))", &[("n", 2.into())]).unwrap();
    let nim = "game G(n) { move for k in 1..n -> G(n - k) }";
    assert_eq!(ask(&mut session), 0.into());
    assert_eq!(session.run(&*format!("{nim} assert false")).unwrap_err().kind(), ErrorKind::Refuted);
    assert_eq!(ask(&mut session), 0.into());
    session.run(nim).unwrap();
    assert_eq!(ask(&mut session), 2.into());
}

#[test]
fn a_table_is_data_and_can_go_to_another_thread() {
    let program = Program::new("game S(n) { move if n == 1 -> win } table S(n), len(g) for n in 0..1");
    let outputs = Session::new().run(program.with_value("g", Graph::new(false, &[9], &[(0, 1)]).unwrap())).unwrap();
    let report = outputs[0].report().unwrap().clone();
    let table = std::thread::spawn(move || report.table()).join().unwrap().unwrap().unwrap();
    assert_eq!(table.columns[1], [Cell::Value(0.into()), Cell::SuddenWin]);
    assert_eq!(table.columns[2], [Cell::Value(3.into()), Cell::Value(3.into())]);
}

#[test]
fn an_excerpt_says_what_it_leaves_out() {
    let outputs = Session::new().run("table a * b for a in 1..9 for b in 1..7").unwrap();
    let excerpt = outputs[0].report().unwrap().excerpt(2, 3).unwrap().unwrap();
    assert_eq!(excerpt.rows, [["1", "1", "2", "3"], ["2", "2", "4", "6"]]);
    assert_eq!(excerpt.remarks, ["(the first 2 of 9 rows)", "(the first 3 of 7 columns)"]);
}

#[test]
fn a_report_is_written_in_each_of_its_formats_and_no_other() {
    let mut session = with_take();
    let start = position(&mut session, "G(4)");
    let dag = session.examine(Command::Dag, &start.into()).unwrap();
    assert!(dag.formats().into_iter().all(|format| !dag.render(format).unwrap().is_empty()));
    assert_eq!(dag.render(Format::Latex).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_game_is_played_move_by_move() {
    let mut session = with_take();
    let start = position(&mut session, "G(5) + Nim(10 ** 18)");
    let choices = session.choices(&start, 6).unwrap();
    assert!(choices.has_more && choices.moves.iter().any(|choice| choice.part_number == 2));
    let best = session.best_move(&start).unwrap().unwrap();
    assert_eq!((best.result.to_string(), session.outcome(&best.after)), ("Nim(3)".to_owned(), Ok(Outcome::Loss)));
    assert_eq!(session.moves_named(&start, "take 999999999999999997 in 2", 5).unwrap(), [best]);
    let (short, over) = (position(&mut session, "G(8)"), position(&mut session, "misere(G(0))"));
    assert!(matches!(session.shortest_play(&short), Ok(ShortestPlay::Found { moves: 2, .. })));
    assert_eq!((session.ending(&short), session.ending(&over)), (Ok(None), Ok(Some(Outcome::Win))));
}

#[test]
fn a_monitor_stops_one_call() {
    let mut session = with_take();
    let mut has_stopped_one = false;
    session.monitor().every(Duration::from_millis(5), move |monitor| {
        if !has_stopped_one && monitor.progress().positions > 0 {
            has_stopped_one = true;
            monitor.interrupt();
        }
    });
    let endless = "game Up(xs: [int]) { move -> Up([xs[0] + 1]) } solve Up([0]) + G(9)";
    let program = format!("print grundy(G(9)) {endless}");
    assert_eq!(session.run(&*program).unwrap_err().kind(), ErrorKind::Interrupted);
    assert_eq!(session.eval("grundy(G(5))", &[]), Ok(3.into()));
}

#[test]
fn a_monitor_stops_the_reading_of_a_report() {
    let outputs = Session::new().run("print 0..10 ** 18").unwrap();
    let (report, monitor) = outputs[0].report().unwrap().monitored(Some(1 << 30));
    monitor.interrupt();
    assert_eq!(report.text().unwrap_err().kind(), ErrorKind::Interrupted);
}

#[test]
fn positions_of_two_sessions_differ_whatever_their_arguments() {
    let mut other = Session::new();
    other.run("game H(xs: [int]) { move if len(xs) > 0 -> H([]) }").unwrap();
    assert_ne!(position(&mut with_take(), "G(3)"), position(&mut other, "H([1])"));
}
