import type { JSX } from "preact";

import type { TableBody } from "../engine/protocol";

export function Table({ table }: { table: TableBody }): JSX.Element {
  const { headings, rows, labelColumns, areNumbers, caption, remarks } = table;
  const side = (column: number): string | undefined => (areNumbers[column] ? "number" : undefined);
  const cell = (text: string, column: number): JSX.Element =>
    column < labelColumns ? (
      <th scope="row" class={side(column)}>
        {text}
      </th>
    ) : (
      <td class={side(column)} data-zero={text === "0" || undefined}>
        {text}
      </td>
    );
  return (
    <>
      <div class="scrolling" tabIndex={0}>
        <table class={caption === null ? undefined : "matrix"}>
          {caption !== null && <caption>{caption}</caption>}
          <thead>
            <tr>
              {headings.map((heading, column) => (
                <th scope="col" class={side(column)}>
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr>{row.map(cell)}</tr>
            ))}
          </tbody>
        </table>
      </div>
      {remarks.length > 0 && <p class="remark">{remarks.join(" ")}</p>}
    </>
  );
}
