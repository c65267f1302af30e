import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

import type { Report, Subject, WrittenFile } from "../engine/protocol";
import { useWork } from "../engine/useWork";
import { Picture, Sentence, counted } from "../parts";
import type { Printed, Run, Shown } from "../program/run";
import { Findings } from "./Findings";
import { Problems } from "./Problems";
import { Table } from "./Table";
import { download, pngOf } from "./downloads";

const MAX_PRINTED_LINES = 2000;
const MAX_SHOWN_CHARACTERS = 100_000;
const MAX_PREVIEW_CHARACTERS = 2000;

interface Props {
  shown: Shown;
  run: Run;
  onPlay: (subject: Subject) => void;
}

/** A file that a card offers, by the text on its button. */
type Downloads = Record<string, { name: string; contents: () => Promise<Blob> | Blob }>;

export function Card({ shown, run, onPlay }: Props): JSX.Element {
  switch (shown.kind) {
    case "note":
      return (
        <p class="note">
          Note: <Sentence text={shown.text} />
        </p>
      );
    case "printed":
      return <PrintedCard printed={shown} />;
    case "file":
      return <FileCard file={shown} />;
    case "play":
      return (
        <Frame title="play" downloads={{}} onPlay={() => onPlay(shown.subject)}>
          <code class="subject">{shown.subject.text}</code>
        </Frame>
      );
    case "report":
      return <ReportCard report={shown} run={run} onPlay={onPlay} />;
  }
}

function PrintedCard({ printed: { lines } }: { printed: Printed }): JSX.Element {
  const start = lines.slice(0, MAX_PRINTED_LINES).join("");
  const isCut = lines.length > MAX_PRINTED_LINES || start.length > MAX_SHOWN_CHARACTERS;
  return (
    <Frame title="print" downloads={{ txt: { name: "print.txt", contents: () => new Blob(lines) } }}>
      <pre tabIndex={0}>{start.slice(0, MAX_SHOWN_CHARACTERS)}</pre>
      {isCut && <p class="remark">This is the start of {counted(lines.length, "line")}. The download has them all.</p>}
    </Frame>
  );
}

function FileCard({ file: { path, contents } }: { file: WrittenFile }): JSX.Element {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const made = (): Promise<Blob> | Blob => (/\.png$/i.test(name) ? pngOf(contents) : new Blob([contents]));
  const preview = contents.length > MAX_PREVIEW_CHARACTERS ? `${contents.slice(0, MAX_PREVIEW_CHARACTERS)}…` : contents;
  return (
    <Frame title="file" downloads={{ [name]: { name, contents: made } }}>
      {/\.(svg|png)$/i.test(name) ? <Figure svg={contents} description={name} /> : <pre tabIndex={0}>{preview}</pre>}
    </Frame>
  );
}

function ReportCard({ report, run, onPlay }: { report: Report } & Omit<Props, "shown">): JSX.Element {
  const { body, command, subject } = report;
  const downloads: Downloads = {};
  for (const extension of command === "assert" ? [] : report.extensions) {
    downloads[extension] = { name: `${command}.${extension}`, contents: () => run.render(report.number, extension) };
    if (extension === "svg" && body.view === "picture") {
      downloads.svg = { name: `${command}.svg`, contents: () => new Blob([body.svg]) };
      downloads.png = { name: `${command}.png`, contents: () => pngOf(body.svg) };
    }
  }
  const description = `${command === "dag" ? "The graph of moves" : "A plot"}. Its downloads have the same as text.`;
  return (
    <Frame title={command} downloads={downloads} onPlay={subject ? () => onPlay(subject) : undefined}>
      {body.view === "table" && <Table table={body} />}
      {body.view === "picture" && <Figure svg={body.svg} description={description} />}
      {body.view === "words" && <Findings words={body} />}
    </Frame>
  );
}

/** A picture that fits the card, or with a click has its own size. */
function Figure({ svg, description }: { svg: string; description: string }): JSX.Element {
  const [isFullSize, setIsFullSize] = useState(false);
  return (
    <button class="figure" title="Zoom" aria-pressed={isFullSize} onClick={() => setIsFullSize(!isFullSize)}>
      <Picture svg={svg} description={description} />
    </button>
  );
}

interface FrameProps {
  title: string;
  downloads: Downloads;
  onPlay?: () => void;
  children: ComponentChildren;
}

function Frame({ title, downloads, onPlay, children }: FrameProps): JSX.Element {
  const work = useWork();
  return (
    <article class="card" data-command={title}>
      <header>
        <h2>{title}</h2>
        {onPlay && (
          <button class="small primary" onClick={onPlay}>
            Play
          </button>
        )}
        <span class="downloads" aria-busy={work.isBusy}>
          {Object.entries(downloads).map(([label, { name, contents }]) => (
            <button
              class="small"
              aria-label={`Download ${name}`}
              onClick={() => work.start(async () => download(name, await contents()))}
            >
              ↓ {label}
            </button>
          ))}
        </span>
      </header>
      {work.failure && <Problems failure={work.failure} />}
      {children}
    </article>
  );
}
