// Plain JavaScript, because the keeper of a detached process runs it without pi's TypeScript loader.

/** @typedef {{ back: number, bytes: Buffer }} Change Take back the last `back` bytes of the text, then add `bytes`. */

/** How much of the text's end can still be redrawn. */
export const SCREEN_BYTES = 16 << 10;
/** The most rows or columns that one sequence moves the cursor. */
const MAX_MOVE = 500;
/** A sequence that has not ended after this many bytes is text. */
const MAX_SEQUENCE_BYTES = 4096;
const [BELL, BACKSPACE, NEWLINE, RETURN, ESCAPE] = [7, 8, 10, 13, 27];
const EMPTY = Buffer.alloc(0);

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: They are the subject.
const COLOUR = /\x1b\[[\d;:]*m|\r(?=\n)/g;
const CONTROL =
  /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|[\x07\x08\n\r\x1b]/g;
/** The start of a sequence or of a UTF-8 character, in Latin-1. */
const UNFINISHED =
  /(?:\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b\n]*\x1b?|[ -/]*)|[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: They are the subject.

/**
 * Turns a program's output into the plain text that a terminal would be left showing. A cleared screen stays, as in
 * a terminal's history, because servers clear away their errors. A column is a UTF-16 unit.
 */
export class Screen {
  /** Whether the program has gone back to an earlier line. */
  redrawsLines = false;
  /** @readonly @type {(text: string) => string} */
  #mask;
  /** @readonly It is reused, because a copy for each chunk of a fast writer would pile up. */
  #store = Buffer.allocUnsafe(2 * SCREEN_BYTES);
  /** @type {Buffer} The end of the text so far, in the store. */
  #shown = EMPTY;
  /** @type {Buffer} */
  #unfinished = EMPTY;
  /** @type {{ up: number, column: number } | undefined} None while it is at the end of the text. */
  #cursor;
  /** @type {{ up: number, column: number } | undefined} */
  #saved;

  /** @param {(text: string) => string} mask For a line that is partly overwritten: half a secret is not recognised later. */
  constructor(mask = (text) => text) {
    this.#mask = mask;
  }

  /**
   * @param {Buffer} chunk It is not kept. Plain text is given back without a copy.
   * @returns {Change}
   */
  write(chunk) {
    let bytes = this.#unfinished.length > 0 ? Buffer.concat([this.#unfinished, chunk]) : chunk;
    const plain = isPlain(bytes);
    const held = UNFINISHED.exec(
      bytes.toString("latin1", Math.max(0, bytes.length - (plain ? 3 : MAX_SEQUENCE_BYTES))),
    );
    const end = bytes.length - (held?.[0].length ?? 0);
    this.#unfinished = held ? Buffer.from(bytes.subarray(end)) : EMPTY;
    bytes = bytes.subarray(0, end);
    if (!plain) bytes = Buffer.from(bytes.toString("latin1").replace(COLOUR, ""), "latin1");
    if (this.#cursor || !(plain || isPlain(bytes))) return this.#draw(bytes.toString());
    if (this.#saved) this.#saved.up += bytes.toString("latin1").split("\n").length - 1;
    if (this.#saved && this.#saved.up > MAX_MOVE) this.#saved = undefined;
    if (bytes.length >= SCREEN_BYTES) this.#keep(bytes);
    else {
      const kept = this.#shown.copy(this.#store);
      this.#keep(this.#store.subarray(0, kept + bytes.copy(this.#store, kept)));
    }
    return { back: 0, bytes };
  }

  /** @returns {Buffer} What was held back, once the output has ended. */
  rest() {
    return this.#unfinished[0] === ESCAPE ? EMPTY : this.#unfinished;
  }

  /** @returns {number} How many bytes at the end of the text can still be taken back. */
  get open() {
    return this.#shown.length;
  }

  /** @returns {void} From now on, no finished line is taken back. */
  settleLines() {
    this.#shown = this.#shown.subarray(this.#shown.lastIndexOf(NEWLINE) + 1);
  }

  /** @type {(text: Buffer) => void} */
  #keep(text) {
    let from = Math.max(0, text.length - SCREEN_BYTES);
    if (from > 0) {
      from = text.indexOf(NEWLINE, from) + 1 || from;
      while (((text[from] ?? 0) & 0xc0) === 0x80) from++;
    }
    this.#shown = this.#store.subarray(0, text.copy(this.#store, 0, from));
  }

  /** @type {(output: string) => Change} */
  #draw(output) {
    const rows = this.#shown.toString().split("\n");
    /** @type {(up: number) => number} */
    const rowAt = (up) => Math.max(0, rows.length - 1 - up);
    let row = rowAt(this.#cursor?.up ?? 0);
    let column = this.#cursor?.column ?? rows[row]?.length ?? 0;
    let saved = this.#saved && { row: rowAt(this.#saved.up), column: this.#saved.column };

    /** @type {(to: number) => void} */
    const goTo = (to) => {
      if (to < row) this.redrawsLines = true;
      row = Math.max(0, to);
      while (rows.length <= row) rows.push("");
    };
    /** @type {(text: string, from?: number) => void} */
    const put = (text, from = column) => {
      let line = rows[row] ?? "";
      if (from < line.length && (from > 0 || text.length < line.length)) line = this.#mask(line);
      rows[row] =
        from === line.length ? line + text : line.slice(0, from).padEnd(from) + text + line.slice(from + text.length);
    };
    /** @type {(mode: number) => void} */
    const eraseInLine = (mode) => {
      const line = rows[row] ?? "";
      if (mode === 2 || column === 0) rows[row] = mode === 1 ? line.replace(/^./, " ") : "";
      else if (mode === 1) put(" ".repeat(Math.min(column + 1, line.length)), 0);
      else if (column < line.length) rows[row] = this.#mask(line).slice(0, column);
    };
    /** @type {() => void} */
    const newPage = () => {
      goTo(rows.length - (rows.at(-1) ? 0 : 1));
      column = 0;
    };

    let at = 0;
    for (const { 0: control, 1: given = "", 2: final, index } of output.matchAll(CONTROL)) {
      if (index > at) put(output.slice(at, index));
      column += index - at;
      at = index + control.length;
      const number = Math.min(Number.parseInt(given, 10) || 0, MAX_MOVE);
      const steps = number || 1;
      const action = final ? (/^[<=>?]/.test(given) ? "" : final) : control;
      if (["\n", "\r", "E", "F"].includes(action)) column = 0;
      if (["\n", "B", "E"].includes(action)) goTo(steps < MAX_MOVE ? row + steps : rows.length - 1);
      else if (["A", "F", "\x1bM"].includes(action)) goTo(row - steps);
      else if (action === "\b" || action === "D") column = Math.max(0, column - steps);
      else if (action === "C") column = Math.max(column, Math.min(column + steps, MAX_MOVE));
      else if (action === "G") column = steps - 1;
      else if (action === "K") eraseInLine(number);
      else if (action === "J" && number === 0) {
        eraseInLine(0);
        rows.length = row + 1;
      } else if (["J", "H", "f", "\x1bc"].includes(action)) newPage();
      else if (action === "s" || action === "\x1b7") saved = { row, column };
      else if (saved && (action === "u" || action === "\x1b8")) {
        goTo(saved.row);
        column = saved.column;
      }
    }
    if (at < output.length) put(output.slice(at));
    column += output.length - at;

    while (rows.length - 1 > row && rows.at(-1) === "") rows.pop();
    const up = rows.length - 1 - row;
    this.#cursor = up === 0 && column === rows[row]?.length ? undefined : { up, column };
    this.#saved = saved && { up: Math.max(0, rows.length - 1 - saved.row), column: saved.column };
    const [before, after] = [this.#shown, Buffer.from(rows.join("\n"))];
    let same = 0;
    while (same < before.length && before[same] === after[same]) same++;
    this.#keep(after);
    return { back: before.length - same, bytes: after.subarray(same) };
  }
}

/** @type {(bytes: Buffer) => boolean} */
function isPlain(bytes) {
  return !(bytes.includes(ESCAPE) || bytes.includes(RETURN) || bytes.includes(BACKSPACE) || bytes.includes(BELL));
}
