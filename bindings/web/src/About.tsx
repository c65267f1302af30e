import type { JSX } from "preact";

export function About(): JSX.Element {
  return (
    <div class="about">
      <h2>What this is</h2>
      <p>
        gamelang is a language for impartial games, in which both players have the same moves. Write the moves in a few
        lines. It finds who wins, the Grundy values and the winning moves, and then looks for the law behind them and
        proves it. Everything is worked out in your browser, and nothing is sent anywhere.
      </p>
      <p>
        The <a href="manual/tutorial.html">tutorial</a> teaches the theory from the start, and the{" "}
        <a href="manual/index.html">manual</a> has everything else.
      </p>
      <pre tabIndex={0}>{`game Take(n) {
  move for k in [1, 3, 4] if k <= n -> Take(n - k)
}`}</pre>
      <dl>
        {[
          ["solve Take(9) + Take(5)", "who wins, and how"],
          ["explain Take(9)", "every option, with its value"],
          ["table Take(n) for n in 0..20", "the Grundy values"],
          ["plot Take(n) for n in 0..100", "the same as a picture"],
          ["dag Take(6)", "the graph of moves"],
          ["pattern Take(n) for n in 0..500", "the law, with a proof"],
          ["prove loses(Take(7 * n)) for all n", "a claim of your own"],
          ["solve misere(Take(9))", "where the last move loses"],
        ].map(([code, meaning]) => (
          <div>
            <dt>
              <code>{code}</code>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
      <h2>Keys</h2>
      <p>
        <kbd>Ctrl</kbd>+<kbd>Enter</kbd> runs the program. <kbd>Ctrl</kbd>+<kbd>Space</kbd> lists all names with their
        help, and <kbd>F8</kbd> goes to the next error. On a board of lights, the arrow keys move and <kbd>Space</kbd>{" "}
        presses.
      </p>
      <h2>When to install the command</h2>
      <p>
        This page interprets your rules, on one core and in at most 2 GB. The <code>gamelang</code> command compiles
        them to machine code, and uses the whole machine. In our tests it is about twice as fast on a proof, and up to a
        hundred times or more on a search. Install it when a run here takes more than a few seconds. In a copy of the
        project, with Rust installed, either line does that:
      </p>
      <pre tabIndex={0}>{`cargo install --locked --path .
pip install ./bindings/python     # also gives the Python module`}</pre>
      <p>
        Then press Save here, and run <code>gamelang run program.game</code>.
      </p>
    </div>
  );
}
