// Turns each highlighter's markup into a plain <pre> that holds the code as it would be copied.
import { decodeHTML } from "entities/decode";
import { lookOf } from "./layout.mjs";
import { all, classOf, create, unwrap } from "./tree.mjs";

/** @import { Element } from "./tree.mjs" */

const LANGUAGE = /(?:^|\s)(?:language|lang|highlight-source|highlight|brush:|syntaxhighlighter)[- ]([\w+#-]+)/;
const LINE =
  /(?:^|\s)(?:(?:(?:gatsby-highlight-)?code|token|ec|cm|view|ace|crayon|react-file|giallo)[-_])?(?<!token )line(?:\s|$)/;
const STYLED_LINE = /^(?!token|meta|comment)(?:.*\s)?(?:block|table-row)(?:\s|$)|display:\s*(?:block|table-row)/;
/** How highlighters name a line that they colour as removed or added. */
const CHANGES = {
  "-": /(?:^|\s)(?:del|deleted|diff[- ](?:remove|del)\w*|code-block-diff-remove-line)(?:\s|$)/,
  "+": /(?:^|\s)(?:ins|inserted|diff[- ]add\w*|code-block-diff-add-line)(?:\s|$)/,
};
const GUTTER =
  /(?:^|[\s_-])(?:lines?[-_]?(?:nos?|nr|num(?:ber)?s?)|gutters?|lnt?|gl|blob-num|nums)(?:[\s_-]|$)|LineNumber/;
const NUMBERS = /^[\d\s.:|]*$/;
const BLOCK = /^(DIV|P|PRE|LI|TR|TABLE|TBODY|OL|UL)$/;
const CODE_CELL = /(?:^|\s)(?:code|blob-code|hljs-ln-code|rouge-code|crayon-code|lines?[-_](?:content|code))(?:\s|$)/;
const EDITORS =
  /(?:^|\s)(?:CodeMirror-code|cm-content|view-lines|ace_text-layer|react-code-lines|enlighter-raw)(?:\s|$)/;
const CONTROLS = [
  "clipboard-copy, .copy:not(.token), .copy-button, .copybtn, .toolbar, span.lang, .line-numbers-rows",
  ".twoslash-popup-container, .enlighter, .ttc",
].join(", ");
/** How many wrappers may lie between a block and its gutter, its buttons or the name of its language. */
const WRAPPERS = 4;

/** @type {(body: Element) => void} */
export function flattenCode(body) {
  for (const field of all(body, "textarea, xmp")) {
    // The parser leaves a text field's entities as they are.
    const text = field.nodeName === "XMP" ? field.textContent : decodeHTML(field.textContent);
    if (!text.trim() || field.closest("pre")) field.remove();
    else field.replaceWith(create(field, "pre", text));
  }
  const blocks = blocksIn(body);
  const code = blocks.filter((block) => !isGutter(block));
  const wrappers = new Set(code.flatMap(ancestors));
  const holdsCode = new Set([...wrappers, ...code]);
  for (const wrapper of wrappers) {
    // A wrapper that holds prose as well is part of the page.
    if (wrapper.querySelector("p, h1, h2, h3")) continue;
    for (const child of [...wrapper.children]) {
      if (holdsCode.has(child)) continue;
      if (child.matches(CONTROLS) || (/\d/.test(child.textContent) && isGutter(child))) child.remove();
    }
  }
  for (const block of blocks.filter((it) => it.isConnected)) {
    const language = languageOf(block);
    for (const control of all(block, `button, svg, ${CONTROLS}`)) control.remove();
    if (block.nodeName === "TABLE") dropNumberCells(block);
    for (const table of all(block, "table")) if (isListing(table)) dropNumberCells(table);
    const pre = create(block, "pre", textOf(block));
    pre.setAttribute("data-language", language);
    block.replaceWith(pre);
    for (let outer = pre.closest("code"); outer; outer = pre.closest("code")) unwrap(outer);
  }
}

/** @type {(element: Element, found?: Element[]) => Element[]} */
function blocksIn(element, found = []) {
  for (const child of element.children) {
    if (isBlock(child)) found.push(child);
    else blocksIn(child, found);
  }
  return found;
}

/** @type {(element: Element) => boolean} */
function isBlock(element) {
  const { nodeName } = element;
  if (nodeName === "PRE") return true;
  if (nodeName === "TABLE") return isListing(element);
  if (nodeName !== "DIV" && nodeName !== "CODE") return false;
  const className = classOf(element);
  const style = element.getAttribute("style") ?? "";
  const keepsSpaces = /white-space:\s*pre\s*(;|$)|white-space:\s*pre-wrap/.test(style);
  if (nodeName === "DIV") {
    // Doxygen and gitweb name only the lines.
    const hasLines = /^(fragment line|page_body pre)$/.test(`${className} ${element.firstElementChild?.className}`);
    const isDiagramSource = /(?:^| )mermaid(?: |$)/.test(className) && !element.querySelector("svg");
    return (keepsSpaces && /monospace/.test(style)) || hasLines || EDITORS.test(className) || isDiagramSource;
  }
  const isInline = !element.firstElementChild && !element.textContent.includes("\n");
  if (isInline || element.closest("td, th")) return false;
  if (element.querySelector("pre, div, br")) return true;
  const isMarked = keepsSpaces || /hljs|language-|block/.test(className) || element.querySelector(".line");
  return isMarked && (element.textContent.trim().includes("\n") || all(element, ".line").length > 1);
}

/**
 * A table whose rows are line numbers and then code.
 * @type {(table: Element) => boolean}
 */
function isListing(table) {
  const rows = all(table, "tr").map((row) => [...row.children]);
  return (
    rows.length > 0 &&
    rows.every((cells) => {
      const [code, before] = [cells.at(-1), cells.slice(0, -1)];
      if (!code || !before.every((cell) => NUMBERS.test(cell.textContent))) return false;
      if (CODE_CELL.test(code.className)) return before.some(isGutter) || code.querySelector(".line, pre");
      if (before.length === 0) return false;
      const isColumn =
        rows.length === 1 &&
        (before[0].querySelector("pre") ||
          (/^\s*1\s*2/.test(before[0].textContent) && before[0].querySelector("br, div")));
      const isAllCode = code.querySelector("code")?.textContent === code.textContent;
      return (
        (isColumn || before.some(isGutter)) && (isAllCode || code.querySelector("pre") || table.closest("pre, code"))
      );
    })
  );
}

/** @type {(table: Element) => void} */
function dropNumberCells(table) {
  for (const row of all(table, "tr")) for (const cell of [...row.children].slice(0, -1)) cell.remove();
}

/**
 * The markup alone does not decide, since a block or a line that has numbers often carries the same class.
 * @type {(element: Element) => boolean}
 */
function isGutter(element) {
  const name = classOf(element);
  const isMarked =
    GUTTER.test(name) ||
    /select-none|unselectable/.test(name) ||
    /user-select:\s*none/.test(element.getAttribute("style") ?? "") ||
    element.hasAttribute("data-nosnippet") ||
    (element.getAttribute("aria-hidden") === "true" && /\d/.test(element.textContent));
  if (
    !isMarked ||
    [LINE, LANGUAGE, CODE_CELL].some((it) => it.test(name)) ||
    !NUMBERS.test(element.textContent.replace(/^\s?\$/, ""))
  )
    return false;
  return element.nodeName !== "PRE" || !element.querySelector("code");
}

/** @type {(element: Element) => Element[]} */
function ancestors(element) {
  const found = [];
  for (let at = element.parentElement; at && found.length < WRAPPERS; at = at.parentElement) found.push(at);
  return found;
}

/** @type {(block: Element) => string} */
function languageOf(block) {
  const holders = [...all(block, "code, pre").slice(0, 4).reverse(), block, ...ancestors(block).slice(0, 3)];
  const names = holders.flatMap((it) => [
    ...["data-language", "data-lang", "data-tagsearch-lang"].map((name) => it.getAttribute(name)),
    LANGUAGE.exec(it.className)?.[1],
  ]);
  return names.find((name) => /^[\w+#-]+$/.test(name ?? "")) ?? "";
}

/**
 * A line may end with a newline, a <br>, the end of its element, or two of them, which still make one break.
 * @type {(block: Element) => string}
 */
function textOf(block) {
  /** @type {string[]} */
  const parts = [];
  let endedByElement = false;
  /** @type {Map<number, string>} By the index in `parts` at which the changed line starts. */
  const changes = new Map();
  /** @type {(text: string) => void} */
  const write = (text) => {
    const rest = endedByElement ? text.replace(/^\n/, "") : text;
    endedByElement = false;
    if (rest) parts.push(rest);
  };
  const isOpen = () => parts.at(-1)?.endsWith("\n") === false;
  /** @type {(node: Element) => void} */
  const visit = (node) => {
    const name = node.nodeName;
    if (name === "#text") return isLayoutSpace(node) ? undefined : write(node.data);
    if (name === "BR") {
      if (node.previousSibling?.textContent === "\n" && !node.nextSibling) return;
      if (node.previousSibling?.nodeName === "DIV") endedByElement = false;
      write("\n");
      // Outside a <pre>, the newline after a <br> only lays out the page's source.
      endedByElement = block.nodeName === "CODE" && node.nextSibling?.data?.startsWith("\n") === true;
      return;
    }
    if (node.nodeType !== node.ELEMENT_NODE || (node !== block && name !== "CODE" && isGutter(node))) return;
    const siblings = name === "CODE" && node.parentNode === block ? [node.previousSibling, node.nextSibling] : [];
    const isStacked = siblings.some((it) => it?.nodeName === name);
    const isStyled = name === "SPAN" && (node.hasAttribute("data-line") || STYLED_LINE.test(lookOf(node)));
    const isLine = LINE.test(classOf(node)) || /^(TR|LI|PRE)$/.test(name) || isStacked || isStyled;
    const breaks = isLine || BLOCK.test(name);
    if (breaks && isOpen()) parts.push("\n");
    if (breaks) endedByElement = false;
    const start = parts.length;
    const mark = node.getAttribute("data-code-marker") ?? (name === "SUP" && "^");
    const change = isLine && changeOf(node);
    if (change) changes.set(start, change);
    const [open, close] = name === "DEL" || name === "S" ? ["[-", "-]"] : name === "INS" ? ["{+", "+}"] : [mark];
    if (open) write(open);
    for (const child of node.childNodes) visit(child);
    if (close) write(close);
    if (breaks && (isOpen() || (parts.length === start && (isLine || node.attributes.length === 0)))) {
      parts.push("\n");
      endedByElement = true;
    }
  };
  visit(block);
  const lacksSigns = [...changes].some(([at, sign]) => !parts[at]?.startsWith(sign));
  const startsLine = (/** @type {number} */ at) => lacksSigns && (parts[at - 1]?.endsWith("\n") ?? true);
  const signed = parts.map((part, at) => (startsLine(at) ? (changes.get(at) ?? " ") + part : part));
  const lines = signed.join("").replaceAll("\u00a0", " ").split("\n");
  // Editors keep an empty line open with a character that the code does not have.
  const text = lines.map((line) => (/^[ \u200b]$/.test(line) ? "" : line)).join("\n");
  return text.replace(/^\n+/, "").trimEnd();
}

/**
 * The sign of a changed line. Without it, both versions would read as code to run.
 * @type {(line: Element) => string | undefined}
 */
function changeOf(line) {
  return Object.entries(CHANGES).find(([, names]) => names.test(line.className))?.[0];
}

/**
 * The page's own indentation between the elements that make lines.
 * @type {(node: Element) => boolean}
 */
function isLayoutSpace({ data, parentNode, previousSibling, nextSibling }) {
  if (/[^ \t\n]/.test(data)) return false;
  if (/^(TABLE|TBODY|TR|OL|UL)$/.test(parentNode.nodeName)) return true;
  const sides = [previousSibling, nextSibling].filter(Boolean);
  return sides.length > 0 && sides.every((it) => BLOCK.test(it.nodeName) || /blob-code-inner/.test(it.className));
}
