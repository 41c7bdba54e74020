// Reads deny patterns as people type them: `bash(git push *)`, `edit(src/**)`, `jira(create)`, or a tool's name alone.
export interface Pattern {
  /** As it was typed. */
  text: string;
  /** The name in lower case, and then what pi calls the tool that other agents give this name. */
  tools: string[];
  /** What is between the brackets, unquoted. */
  subject?: string;
  /** The subject's items, if it is a list. Otherwise the subject itself. */
  items: string[];
}

/** pi's tools, and what other agents call them. Letter case and underscores do not count. */
const OTHER_NAMES: Record<string, RegExp> = {
  bash: /^(sh|shell(tool|command)?|terminal|command|exec(ute)?(command)?|run(shellcommand|terminalcmd|command))$/,
  read: /^(view|read(file|filetool|manyfiles)|notebookread)$/,
  edit: /^((multi|notebook)edit|edit(file|tool)|(apply)?patch|(str)?replace)$/,
  write: /^(write(to)?file(tool)?|createfile)$/,
  grep: /^(searchfilecontent|grepsearch)$/,
  find: /^glob$/,
  ls: /^list(dir|directory|files)?$/,
  fetch_url: /^((web)?fetch|fetchurl)$/,
  web_search: /^(google)?websearch$/,
};

const QUOTED = /^(["'`“‘])(.*)["'`”’]$/s;
/** An escaped character, a quoted run that starts a word, or one character. */
const TOKEN = /\\[^)]|\\\)(?=.*\))|(?<![\p{L}\p{N}])(?:"[^"]*"|'[^']*')|./gsu;

/** The patterns in one entry of the setting. Nothing if any part of it is no pattern. */
export function readPatterns(entry: string): Pattern[] | undefined {
  const pieces = splitOutsideBrackets(unquoted(entry), (token, piece) => /^[,;|\n]$/.test(token) || /\)$/.test(piece));
  const patterns = pieces?.map(readOne);
  return patterns?.length && patterns.every((it) => it !== undefined) ? patterns : undefined;
}

function readOne(text: string): Pattern | undefined {
  const [, name, inside] = unquoted(text).match(/^([\w*.-]+)\s*(?:\((.*)\))?$/s) ?? [];
  if (!name) return undefined;
  const typed = name.toLowerCase();
  const ours = Object.keys(OTHER_NAMES).filter((tool) => OTHER_NAMES[tool]?.test(typed.replace(/[_-]/g, "")));
  // A server's name stands for all of its tools.
  const server = /^mcp__(?!.*__)/.test(typed) ? [`${typed}__*`] : [];
  const tools = [...new Set([typed, ...ours, ...server])];
  if (inside === undefined) return { text, tools, items: [] };
  const subject = unquoted(inside.replace(/^\s*(domain|url|path|file_path|command|action)\s*[:=](?!\*)/i, ""));
  if (!subject) return undefined;
  const endsItem = (token: string, piece: string): boolean =>
    /^[,\n]$/.test(token) || (!tools.includes("bash") && /^[;|]$/.test(token)) || areTwoQuotes(piece, token);
  const items = splitOutsideBrackets(subject, endsItem)?.map(unquoted).filter(Boolean) ?? [subject];
  return items.length > 0 ? { text, tools, subject, items } : undefined;
}

const areTwoQuotes = (piece: string, token: string): boolean => QUOTED.test(piece.trim()) && QUOTED.test(token);

function unquoted(text: string): string {
  const [, quote = "", inside] = text.trim().match(QUOTED) ?? [];
  return inside === undefined || inside.includes(quote) ? text.trim() : inside.trim();
}

/** Starts a new piece at each token that `splits` picks outside `()` and `{}`. Nothing if a `(` is not closed. */
function splitOutsideBrackets(text: string, splits: (token: string, piece: string) => boolean): string[] | undefined {
  const pieces: string[] = [];
  let piece = "";
  let round = 0;
  let curly = 0;
  for (const [token] of text.matchAll(TOKEN)) {
    if (round + curly === 0 && splits(token, piece)) {
      pieces.push(piece);
      piece = /^[,;|]$/.test(token) ? "" : token;
    } else piece += token;
    round += Number(token === "(") - Number(token === ")");
    if (round === 0) curly = Math.max(0, curly + Number(token === "{") - Number(token === "}"));
  }
  return round === 0 ? [...pieces, piece].map((it) => it.trim()).filter(Boolean) : undefined;
}

export function namesTool({ tools }: Pattern, tool: string): boolean {
  return tools.some((name) => matchesWildcard(name, tool.toLowerCase()));
}

/** A comma may be part of a name or a command, so the whole subject counts beside its items. */
export function subjectsOf({ subject, items }: Pattern): string[] {
  return subject === undefined ? [] : [...new Set([subject, ...items])];
}

/** Makes equal the spellings that look alike: straight and curly apostrophes, all spaces, and NFC and NFD. */
export function normalizeLookalikes(text: string): string {
  return text
    .normalize("NFC")
    .replace(/[‘’ʼ]/g, "'")
    .replace(/\p{Zs}/gu, " ");
}

/** Whether a command or an action fits. A closing ` *` or `:*` also fits no further word. */
export function matchesWords(subject: string, words: string): boolean {
  const spaced = normalizeLookalikes(subject).replace(/\s+/g, " ").replace(/:\*$/, " *");
  return (
    matchesWildcard(spaced, normalizeLookalikes(words)) || matchesWildcard(spaced, `${normalizeLookalikes(words)} `)
  );
}

/** Whether `text` fits a pattern in which `*` is any text. It takes linear time, which a regular expression would not. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}
