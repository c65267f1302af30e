/** Runs on each page of the manual. It colours the programs, and gives each a link that opens it in the playground. */

import { WORDS } from "../editor/words";
import { linkTo } from "../program/links";

/** mdBook brings highlight.js. */
declare const hljs: {
  HASH_COMMENT_MODE: object;
  QUOTE_STRING_MODE: object;
  registerLanguage(name: string, define: () => object): void;
  highlightBlock(block: Element): void;
};

/** The manual is a folder inside the playground's. */
const PLAYGROUND = "../";
/** The playground has none of the files that a page makes. */
const NEEDS_A_FILE = /^import "|read\("[^-]/m;

function linkFor(program: string): HTMLElement {
  const link = document.createElement("a");
  link.className = "open-in-playground";
  link.href = linkTo({ program, input: "" }, PLAYGROUND);
  link.target = "_blank";
  link.textContent = "Open in the playground";
  return link;
}

hljs.registerLanguage("game", () => ({
  keywords: [...WORDS.keys()].join(" "),
  contains: [hljs.HASH_COMMENT_MODE, hljs.QUOTE_STRING_MODE, { className: "number", begin: /\b\d\w*/ }],
}));

let program = "";
for (const block of document.querySelectorAll("pre > code.language-game")) {
  program = block.classList.contains("continued") ? `${program}\n${block.textContent}` : block.textContent;
  hljs.highlightBlock(block);
  if (!NEEDS_A_FILE.test(program)) block.parentElement?.after(linkFor(program));
}
