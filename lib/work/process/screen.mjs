// Plain JavaScript, because the keeper of a detached process runs it without pi's TypeScript loader.

/** @typedef {{ back: number, bytes: Buffer }} Change Take back the last `back` bytes of the text, then add `bytes`. */

/** How much of the text's end can still be redrawn. */
export const SCREEN_BYTES = 16 << 10;
/** The most rows or columns that one sequence moves the cursor. */
const MAX_MOVE = 500;
/** A sequence that has not ended after this many bytes is text. */
const MAX_SEQUENCE_BYTES = 4096;
const [BELL, BACKSPACE, NEWLINE, RETURN, SHIFT_IN, ESCAPE] = [7, 8, 10, 13, 15, 27];
const CONTROLS = [ESCAPE, RETURN, BACKSPACE, BELL, SHIFT_IN];
const EMPTY = Buffer.alloc(0);

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: They are the subject.
/** Under tmux and screen, the reset of colours ends in a shift-in. */
const COLOUR = /\x1b\[[\d;:]*m|\x0f|\r(?=\n)/g;
const CONTROL =
  /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|[\x07\x08\n\r\x1b]/g;
/** The start of a sequence or of a UTF-8 character, in Latin-1. */
const UNFINISHED =
  /(?:\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b\n]*\x1b?|[ -/]*)|[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: They are the subject.
/** Characters of one UTF-16 unit and two columns. In a row each is followed by a lone surrogate, so a unit is a column. */
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]|(?=\p{Emoji_Presentation})[\u2300-\u2bff]/gu;
/** @type {(text: string) => string} */
const toColumns = (text) => text.replace(WIDE, "$&\udfff");
/** @type {(columns: string) => string} */
const toText = (columns) => columns.replace(/\udfff/gu, "");

/** @typedef {{ up: number, column: number }} Place `up` counts rows from the last one. */

/**
 * Turns a program's output into the plain text that a terminal would be left showing. A cleared screen stays, as in
 * a terminal's history, because servers clear away their errors.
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
  /** @type {Place | undefined} None while it is at the end of the text. */
  #cursor;
  /** @type {Place | undefined} */
  #saved;
  /** @type {Place | undefined} The screen's first row, once the program has cleared the screen or named a row. */
  #top;
  /** The last row is a status bar, which was drawn while the cursor was saved. */
  #hasBar = false;
  /** The last sequence named a place. Erasing all below the screen's first place is one way to clear it. */
  #wasPlaced = false;

  /** @param {(text: string) => string} mask For a line that is partly overwritten: half a secret is not recognised later. */
  constructor(mask = (text) => text) {
    this.#mask = (line) => toColumns(mask(toText(line)));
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
    if (this.#cursor || !(plain || isPlain(bytes))) return this.#draw(toColumns(bytes.toString()));
    if (this.#saved || this.#top) {
      const added = bytes.toString("latin1").split("\n").length - 1;
      [this.#saved, this.#top] = [this.#saved, this.#top].map((place) =>
        place && place.up + added <= MAX_MOVE ? { ...place, up: place.up + added } : undefined,
      );
    }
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
    const rows = toColumns(this.#shown.toString()).split("\n");
    /** @type {(up: number) => number} */
    const rowAt = (up) => Math.max(0, rows.length - 1 - up);
    let row = rowAt(this.#cursor?.up ?? 0);
    let column = this.#cursor?.column ?? rows[row]?.length ?? 0;
    let saved = this.#saved && { row: rowAt(this.#saved.up), column: this.#saved.column };
    let top = this.#top && rows.length - 1 - this.#top.up;

    /** @type {(to: number) => void} */
    const goTo = (to) => {
      if (to < row) this.redrawsLines = true;
      row = Math.max(0, to);
      while (rows.length <= row) rows.push("");
    };
    /** @type {(text: string, length?: number, from?: number) => void} Puts the text in place of `length` columns. */
    const put = (text, length = text.length, from = column) => {
      let line = rows[row] ?? "";
      if (from < line.length && (from > 0 || length < line.length)) line = this.#mask(line);
      if (from >= line.length) rows[row] = text ? line.padEnd(from) + text : line;
      else {
        // Half of a wide character is left blank.
        const before = /[\udc00-\udfff]/.test(line.charAt(from)) ? `${line.slice(0, from - 1)} ` : line.slice(0, from);
        rows[row] = before + text + line.slice(from + length).replace(/^[\udc00-\udfff]/, " ");
      }
    };
    /** @type {(mode: number) => void} */
    const eraseInLine = (mode) => {
      const { length } = rows[row] ?? "";
      if (mode === 2) rows[row] = "";
      else if (mode === 1) put(" ".repeat(Math.min(column + 1, length)), undefined, 0);
      else put("", length);
    };
    /** @type {() => void} */
    const dropEmptyRows = () => {
      while (rows.length - 1 > row && rows.at(-1) === "") rows.pop();
    };
    /** @type {() => number} */
    const newRow = () => rows.length - (rows.at(-1) ? 0 : 1);
    /** @type {() => void} */
    const newPage = () => {
      top = newRow();
      goTo(top);
      column = 0;
    };
    /** @type {(parameters: string) => void} */
    const goToPlace = (parameters) => {
      const [down = 0, right = 0] = parameters.split(";").map((it) => Math.min(Number(it) || 1, MAX_MOVE) - 1);
      // A status bar's row is the terminal's last, which is not known.
      if (down > 0 && row === rows.length - 1 && saved?.row === row && saved.column === column) {
        this.#hasBar = true;
        goTo(rows.length);
      } else {
        if (top === undefined || top + down < 0 || rows.length - 1 - top > MAX_MOVE) top = newRow() - down;
        goTo(top + down);
      }
      column = right;
    };

    let at = 0;
    for (const { 0: control, 1: given = "", 2: final, index } of output.matchAll(CONTROL)) {
      if (index > at) put(output.slice(at, index));
      column += index - at;
      at = index + control.length;
      const number = Math.min(Number.parseInt(given, 10) || 0, MAX_MOVE);
      const steps = number || 1;
      dropEmptyRows();
      const action = final ? (/^[<=>?]/.test(given) ? "" : final) : control;
      if (["\n", "\r", "E", "F", "\x1bE"].includes(action)) column = 0;
      if (["\n", "B", "E", "\x1bD", "\x1bE"].includes(action)) goTo(steps < MAX_MOVE ? row + steps : rows.length - 1);
      else if (["A", "F", "\x1bM"].includes(action)) goTo(row - steps);
      else if (action === "\b" || action === "D") column = Math.max(0, column - steps);
      else if (action === "C") column = Math.max(column, Math.min(column + steps, MAX_MOVE));
      else if (action === "G" || action === "`") column = steps - 1;
      else if (action === "H" || action === "f") goToPlace(given);
      else if (action === "K") eraseInLine(number);
      else if (action === "X") put(" ".repeat(Math.max(0, Math.min(steps, (rows[row]?.length ?? 0) - column))));
      else if (action === "P") put("", steps);
      else if (action === "@") put(" ".repeat(steps), 0);
      else if (action === "L") rows.splice(row, 0, ...Array(steps).fill(""));
      else if (action === "M") {
        rows.splice(row, steps);
        goTo(row);
      } else if (action === "J" && number === 0 && (column > 0 || row !== top || !this.#wasPlaced)) {
        eraseInLine(0);
        rows.length = row + 1;
      } else if (["J", "\x1bc", "\x1b[?1049h", "\x1b[?1049l"].includes(action || control)) newPage();
      else if (action === "s" || action === "\x1b7") saved = { row, column };
      else if (saved && (action === "u" || action === "\x1b8")) {
        if (this.#hasBar && rows.length === saved.row + 2) rows.pop();
        this.#hasBar = false;
        goTo(saved.row);
        column = saved.column;
      }
      if (action) this.#wasPlaced = action === "H" || action === "f";
    }
    if (at < output.length) put(output.slice(at));
    column += output.length - at;

    dropEmptyRows();
    const up = rows.length - 1 - row;
    this.#cursor = up === 0 && column === rows[row]?.length ? undefined : { up, column };
    this.#saved = saved && { up: rows.length - 1 - saved.row, column: saved.column };
    this.#top = top === undefined ? undefined : { up: rows.length - 1 - top, column: 0 };
    const [before, after] = [this.#shown, Buffer.from(toText(rows.join("\n")))];
    let same = 0;
    while (same < before.length && before[same] === after[same]) same++;
    this.#keep(after);
    return { back: before.length - same, bytes: after.subarray(same) };
  }
}

/** @type {(bytes: Buffer) => boolean} */
function isPlain(bytes) {
  return !CONTROLS.some((control) => bytes.includes(control));
}
