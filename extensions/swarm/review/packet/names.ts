// The names that a change alters or removes, which code elsewhere may rely on.
import { kindOf } from "../file-kind.ts";
import { type Block, indentOf } from "./functions.ts";
import { functionsOf, type Section } from "./numbered.ts";

const NAME = "([A-Za-z_$][\\w$]*)";
const CALLABLE = "function\\*?|def|fn|func|fun|sub|class|interface|trait|macro_rules!|#define";
/** The optional part is a Go method's receiver, or Ruby's `self.`. */
const DECLARED = new RegExp(`(?:^|\\s)(?:${CALLABLE})\\s+(?:\\([^)]*\\)\\s*|self\\.)?${NAME}`);
const BOUND = new RegExp(`^(?:[\\w()]+ ){0,3}(?:const|let|var|val|type|enum|struct)\\s+${NAME}\\s*[:={<\\s][^(]?`);
/** A method, a C function, or an assignment with no keyword. */
const BARE = new RegExp(
  `^(?:[\\w*&<>,[\\]]+[\\s*&]+){0,6}?(?:[\\w$]+(?:\\.|::))*#?${NAME}\\s*(?:<[^(]*>)?(?:\\(|[:=]\\s)`,
);
/** Identifiers, and the keys, events and options that code writes with hyphens. */
const WORD = /[A-Za-z_$][\w$]*(?:-[a-z][\w]*)*/g;
const COMPOUND = /[a-z\d][A-Z]|[A-Za-z\d][_-][A-Za-z]/;
const COMMENT = /^(\/\/|\/?\*|#(?!define)|--)/;
const TOO_COMMON =
  /^(.{0,2}|__\w+__|constructor|main|init|new|default|self|this|super|for|while|switch|match|catch|return|import|require|from|else|elif|test|describe|func|function|async|await|use|try|exports)$/;
const MAX_LINE_CHARS = 300;

/** Removed names come first: a use of one is the likeliest to be broken. */
export function namesIn(sections: Section[]): string[] {
  const code = sections.filter(({ file }) => ["source", "settings"].includes(kindOf(file.path)));
  const names = [...code.flatMap(removedNames), ...code.flatMap(changedNames)];
  return [...new Set(names)].filter((name) => !TOO_COMMON.test(name) && name.length <= 100);
}

/** What the file no longer mentions: its own declarations, and words too particular to mean anything else. */
function removedNames({ file, rows }: Section): string[] {
  const removed = rows.filter(({ kind, text }) => kind === "-" && !COMMENT.test(text.trim()));
  const remaining = new Set(
    removed.length > 0 ? file.rows.flatMap(({ kind, text }) => (kind === "-" ? [] : wordsIn(text))) : [],
  );
  const declared = removed.flatMap(({ text }) => declaredIn(text) ?? []);
  const particular = removed.flatMap(({ text }) => wordsIn(text)).filter((word) => COMPOUND.test(word));
  // Whatever imported a file that has gone or moved names it without its extension.
  const goneFile = file.note === "deleted" ? file.path : file.oldPath;
  const module = goneFile?.match(/([\w-]+)\.\w+$/)?.[1];
  return [
    ...[...declared, ...particular].filter((name) => !remaining.has(name)),
    ...(module && module !== "index" ? [module] : []),
  ];
}

/** The functions, types and constants that were there before, and whose text has changed. */
function changedNames(section: Section): string[] {
  const before = new Set(section.rows.flatMap(({ kind, text }) => (kind === "-" ? wordsIn(text) : [])));
  return functionsOf(section).flatMap((block) => {
    const name = nameOf(block);
    return name && (block.header?.kind === " " || before.has(name)) ? [name] : [];
  });
}

/** A constructor, or a block inside a very long function, goes by the name of what holds it. */
function nameOf({ header, parent }: Block): string | undefined {
  const text = header?.text.trim().slice(0, MAX_LINE_CHARS) ?? "";
  const name = (text.match(DECLARED) ?? text.match(BOUND) ?? text.match(BARE))?.[1];
  return name && !TOO_COMMON.test(name) ? name : parent && nameOf(parent);
}

/** A variable counts only at the top of a file. */
function declaredIn(line: string): string | undefined {
  const text = line.trim().slice(0, MAX_LINE_CHARS);
  const isMethod = /\)[^;=]*\{$/.test(text);
  const atTop = indentOf(line) === 0;
  return (text.match(DECLARED) ??
    (atTop ? text.match(BOUND) : null) ??
    (atTop || isMethod ? text.match(BARE) : null))?.[1];
}

export function wordsIn(text: string): string[] {
  return text.slice(0, MAX_LINE_CHARS * 4).match(WORD) ?? [];
}
