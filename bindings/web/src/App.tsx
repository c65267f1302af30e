import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { About } from "./About";
import type { Subject } from "./engine/protocol";
import icon from "./icon.svg";
import { LightsView } from "./lights/LightsView";
import { PlayView } from "./play/PlayView";
import type { Challenge } from "./play/PlayView";
import { suggestedStart } from "./play/start";
import { ProgramView } from "./program/ProgramView";
import type { Source } from "./program/drafts";
import { wasCutOff } from "./program/run";
import { useRun } from "./program/useRun";
import { useSource } from "./program/useSource";
import { keep, recall } from "./storage";

const VIEWS = { program: "Program", play: "Play", lights: "Lights Out", about: "Help" };
type View = keyof typeof VIEWS;

export function App(): JSX.Element {
  const controls = useSource();
  const { source, openings } = controls;
  const [run, startRun] = useRun();
  const [view, setView] = useState<View>("program");
  const [challenge, setChallenge] = useState<Challenge | null>(null);
  const [puzzle, setPuzzle] = useState<Subject | null>(null);
  // A view starts its engine when it is first shown, and keeps its state from then on.
  const visited = useRef(new Set<View>()).current.add(view);
  const main = useRef<HTMLElement>(null);

  useLayoutEffect(() => {
    setView("program");
    if (openings > 0 || !wasCutOff()) startRun(source);
  }, [openings]);

  /** The button that led here is now hidden, so the keyboard needs a new place. */
  function follow(next: View): void {
    setView(next);
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  function play(subject: Subject, rules: Source): void {
    if (subject.kind === "lights") setPuzzle({ ...subject });
    else setChallenge({ rules, start: subject.text, isSuggested: false });
    follow(subject.kind === "lights" ? "lights" : "play");
  }

  function show(next: View): void {
    if (next === "play") {
      const start = suggestedStart(source.program, run?.source === source ? run.subjects : []);
      // A run may have brought a better start than the one that was guessed before it.
      const isOutdated = challenge?.rules !== source || (challenge.isSuggested && challenge.start !== start);
      if (isOutdated) setChallenge({ rules: source, start, isSuggested: true });
    }
    setView(next);
  }

  return (
    <>
      <header class="top">
        <h1>
          <img src={icon} alt="" width={26} height={26} /> gamelang
        </h1>
        <nav aria-label="Views">
          {Object.entries(VIEWS).map(([own, title]) => (
            <button aria-current={view === own && "page"} onClick={() => show(own as View)}>
              {title}
            </button>
          ))}
        </nav>
        <ThemeButton />
      </header>
      <main ref={main} tabIndex={-1}>
        <div class="view" hidden={view !== "program"}>
          <ProgramView
            controls={controls}
            run={run}
            onRun={() => startRun(source)}
            onPlay={(subject) => run && play(subject, run.source)}
            onHelp={() => follow("about")}
          />
        </div>
        <div class="view" hidden={view !== "play"}>
          {challenge && <PlayView challenge={challenge} />}
        </div>
        <div class="view" hidden={view !== "lights"}>
          {visited.has("lights") && (
            <LightsView wanted={puzzle} onProgram={(program) => controls.open({ program, input: "" })} />
          )}
        </div>
        <div class="view" hidden={view !== "about"}>
          <About />
        </div>
      </main>
    </>
  );
}

/** The page follows the system's choice until this is pressed. */
function ThemeButton(): JSX.Element {
  const [chosen, setChosen] = useState(() => recall<"light" | "dark">("localStorage", "theme"));
  useEffect(() => void (document.documentElement.dataset.theme = chosen ?? ""), [chosen]);

  function toggle(): void {
    const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    setChosen(isDark ? "light" : "dark");
    keep("localStorage", "theme", isDark ? "light" : "dark");
  }

  return <button class="theme" aria-label="Switch between light and dark" title="Light or dark" onClick={toggle} />;
}
