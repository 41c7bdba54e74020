// What bash would make of a word, as far as that can be told without running anything.
import { homedir } from "node:os";
import type { Word, WordPart } from "unbash";
import type { Values } from "./values.ts";

export interface Arg {
  /** Quotes removed; `~`, `$HOME`, `$PWD` and braces expanded. Any other expansion stays as written. */
  text: string;
  /** False when the value is settled only at run time. */
  known: boolean;
  /** For a word that bash matches against files: the pattern, with quoted characters escaped. */
  glob?: string;
  /** Known, but through a variable or a loop. */
  computed?: true;
  /** Not known, but made only of the output of commands that the walk lists. It may be one word, or any number. */
  output?: "word" | "words";
}

const MAX_ALTERNATIVES = 64;
const PLAIN_BRACES = /^\{[\w./*+-]*(,[\w./*+-]*)+\}$/;

interface Piece {
  text: string;
  known?: false;
  pattern?: true;
  computed?: true;
  output?: Arg["output"];
}

function piecesOf(part: WordPart, pwd: string | undefined, quoted: boolean, values?: Values): Piece[] {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return [{ text: part.value }];
    case "AnsiCQuoted":
      // Bash ends the string at a NUL.
      return [{ text: part.value.replace(/\0.*/s, "") }];
    case "Glob":
      return [/[$`'"]/.test(part.text) ? { text: part.text, known: false } : { text: part.text, pattern: true }];
    case "DoubleQuoted":
      return part.parts.flatMap((inner) => piecesOf(inner, pwd, true, values));
    default: {
      const value = /^\$(HOME|\{HOME\})$/.test(part.text) ? homedir() : /^\$(PWD|\{PWD\})$/.test(part.text) && pwd;
      // Unquoted, the value would be split and matched again.
      const held = value ? { text: value } : values?.of(part, pwd);
      if (held && "text" in held && (quoted || /^[^\s*?[\\]+$/.test(held.text))) return [held];
      return [{ text: part.text, known: false, ...(held && values && { output: quoted ? "word" : "words" }) }];
    }
  }
}

function joinPieces(pieces: Piece[], tilde: boolean): Arg {
  const [first = { text: "" }, ...rest] = pieces;
  const atHome = tilde && (first.text.startsWith("~/") || (first.text === "~" && rest.length === 0));
  const all = atHome ? [{ text: homedir() + first.text.slice(1) }, ...rest] : pieces;
  const arg: Arg = {
    text: all.map((piece) => piece.text).join(""),
    known: atHome === tilde && all.every((piece) => piece.known !== false),
  };
  if (all.some((piece) => piece.pattern)) {
    arg.glob = all.map(({ text, pattern }) => (pattern ? text : text.replace(/[\\*?[\]]/g, "\\$&"))).join("");
  }
  if (all.some((piece) => piece.computed)) arg.computed = true;
  if (!arg.known && atHome === tilde && all.every((piece) => piece.known !== false || piece.output))
    arg.output = arg.glob || all.some((piece) => piece.output === "words") ? "words" : "word";
  return arg;
}

/** The arguments that a word expands to. There are several when it has braces. */
export function argsOf(word: Word, pwd: string | undefined, values?: Values): Arg[] {
  const tilde = word.text.startsWith("~");
  if (!word.parts) return [tilde ? joinPieces([{ text: word.value }], true) : { text: word.value, known: true }];
  let rows: Piece[][] = [[]];
  for (const part of word.parts) {
    const choices = part.type === "BraceExpansion" && PLAIN_BRACES.test(part.text) && part.text.slice(1, -1).split(",");
    if (choices && rows.length * choices.length <= MAX_ALTERNATIVES) {
      const pieces = choices.map((text): Piece => (text.includes("*") ? { text, pattern: true } : { text }));
      rows = rows.flatMap((row) => pieces.map((piece) => [...row, piece]));
    } else {
      const pieces = piecesOf(part, pwd, false, values);
      for (const row of rows) row.push(...pieces);
    }
  }
  // Bash drops an empty alternative, which would shift the words after it.
  return rows
    .map((row) => joinPieces(row, tilde))
    .map((arg) => (rows.length > 1 && !arg.text ? { ...arg, known: false } : arg));
}

const SYSTEM_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\/(?=[^/]+$)/;

/** `/usr/bin/ls` is `ls`. A path anywhere else stays a path, since it can be any program. */
export function programName(word: string): string {
  return word.replace(SYSTEM_FOLDER, "");
}
