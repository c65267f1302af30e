import type { JSX } from "preact";

import { PROGRAM_FILE } from "../editor/assistance";
import type { Failure, Place } from "../engine/protocol";
import { Sentence } from "../parts";

const TITLES: Record<Failure["kind"], string> = {
  refuted: "Refuted",
  invalid: "Error",
  limit: "Limit",
  stopped: "Stopped",
};

interface Props {
  failure: Failure;
  onVisit?: (place: Place) => void;
}

export function Problems({ failure, onVisit }: Props): JSX.Element {
  const place = (own: Place): JSX.Element | null => {
    // Any other text is an expression that the page has made up.
    if (own.file !== PROGRAM_FILE) return null;
    const words = `line ${own.line}, column ${own.column}${own.label && `: ${own.label}`}`;
    if (!onVisit) return <span>In the program, {words}</span>;
    return (
      <button class="link" onClick={() => onVisit(own)}>
        <Sentence text={words} />
      </button>
    );
  };
  return (
    <div class="problems" role="alert">
      {failure.diagnostics.map(({ message, context, help, places }) => (
        <div class="card problem">
          <p>
            <span class="badge bad">{TITLES[failure.kind]}</span>{" "}
            <strong>
              <Sentence text={message} />
            </strong>
          </p>
          {context && (
            <pre>
              <Sentence text={context} />
            </pre>
          )}
          {help && (
            <p>
              Help: <Sentence text={help} />
            </p>
          )}
          <p class="places">{places.map(place)}</p>
        </div>
      ))}
    </div>
  );
}
