// Reads a sed script, and the command line of a sed that edits in place.

/** A regular expression up to its delimiter. Seds differ on a delimiter in brackets, so that does not match. */
const pattern = (end: string): string =>
  String.raw`(?:\\.|\[(?!\^?\])(?:\[:\w+:\]|\\[^\][\\\n${end}]|[^\][\\\n${end}])+\]|[^\\[\n${end}])*`;
const text = (end: string): string => String.raw`(?:\\[^]|[^\\\n${end}])*`;
const DELIMITERS = [..."/|#,:@!~%_+="];
const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\+\d+|\$|/${pattern("/")}/I?)`;
const REPLACE = DELIMITERS.map((end) => `s[${end}]${pattern(end)}[${end}]${text(end)}[${end}]`).join("|");
const END = String.raw` *(?=[;\n}]|$)`;
/** Branches and `D` are left out, since they can loop for ever. */
const COMMAND = new RegExp(
  String.raw`[\s;]*(?:#[^\n]*|(?:${ADDRESS}(?:, *${ADDRESS})? *)?(?:! *)?(?:${[
    String.raw`\{`,
    `(?:[pPdqQlnNgGhHxz=}]|y/${text("/")}/${text("/")}/)${END}`,
    String.raw`[aic]${text("")}\\?`,
    String.raw`(?:${REPLACE})(?<flags>[gpiImMe\d]*)(?:${END}|w *(?<saved>[^\n]*))`,
    String.raw`(?<verb>[erRwW]) *(?<operand>[^\n]*)`,
  ].join("|")}))`,
  "gy",
);

export interface SedEffects {
  /** The whole script was understood. */
  complete: boolean;
  executes: boolean;
  reads: string[];
  writes: string[];
}

/** What a script does besides changing the text that passes through. */
export function sedEffects(script: string): SedEffects {
  const effects: SedEffects = { complete: false, executes: false, reads: [], writes: [] };
  let end = 0;
  for (const match of script.matchAll(COMMAND)) {
    const { flags, saved, verb = "", operand = "" } = match.groups ?? {};
    end += match[0].length;
    if (verb === "e" || flags?.includes("e")) effects.executes = true;
    if (/r/i.test(verb)) effects.reads.push(operand);
    if (/w/i.test(verb) || saved !== undefined) effects.writes.push(saved ?? operand);
  }
  return { ...effects, complete: /^[\s;]*$/.test(script.slice(end)) };
}

export function sedPrints(script: string): boolean {
  const { complete, executes, reads, writes } = sedEffects(script);
  return complete && !executes && reads.length + writes.length === 0;
}

export interface SedCall {
  script: string;
  files: string[];
  /** For an edit in place: what is added to the backup's name. Empty for no backup. */
  suffix?: string;
  /** With BSD's `-i ''`: the script, which GNU's sed takes for one more file. */
  misread?: string;
}

/** Reads the words after `sed`. Undefined for an option that we do not know. */
export function sedCall(words: string[]): SedCall | undefined {
  const [scripts, files]: [string[], string[]] = [[], []];
  let suffix: string | undefined;
  let isBsd = false;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    const inPlace = /^(?:-[nErsuz]*i|--in-place(?:=|$))([\w.~-]*)$/.exec(word);
    if (inPlace) {
      suffix = inPlace[1];
      if (word.endsWith("i") && !suffix && words[at + 1] === "") [isBsd, at] = [true, at + 1];
    } else if (/^(-[nErsuz]*e|--expression)$/.test(word)) scripts.push(words[++at] ?? "");
    else if (word.startsWith("--expression=")) scripts.push(word.slice(word.indexOf("=") + 1));
    else if (!word.startsWith("-")) files.push(word);
    else if (!/^(-[nErsuz]+|--(quiet|silent|regexp-extended))$/.test(word)) return undefined;
  }
  if (scripts.length > 0) return { script: scripts.join("\n"), files, suffix };
  const [script = "", ...rest] = files;
  return { script, files: rest, suffix, misread: isBsd ? script : undefined };
}
