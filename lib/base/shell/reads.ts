// Whether a command only reads, and which of its words may name files.

import { programName } from "./expand.ts";
import { gitCall, gitFiles, isReadOnlyGit } from "./git.ts";
import { hasOption, parseOptions } from "./options.ts";
import { READERS, type Reader } from "./readers.ts";
import { sedCall } from "./sed.ts";
import { commandsOf } from "./walk.ts";

export const HARMLESS_DEVICES = /^\/dev\/(null|stdin|stdout|stderr|fd\/[012])$/;

export interface FileUse {
  reads: boolean;
  files: string[];
}

function readerUse(reader: Reader, words: string[]): FileUse {
  const { operands, values } = parseOptions(words, reader.valued);
  const valuesOf = (options = "", listed = true): string[] =>
    values.filter(({ option }) => options.split(" ").includes(option) === listed).map(({ value }) => value);
  const scripts = valuesOf(reader.scriptIn);
  if (reader.scriptUnless && !hasOption(words, reader.scriptUnless, reader.valued))
    scripts.push(...operands.splice(0, 1));
  // BSD programs read no option after the first operand, so they see more operands, and sed may see another script.
  if (reader.scriptIn) scripts.push(words.find((word) => !word.startsWith("-")) ?? "");
  const trailing = operands.length > 0 ? words.length - words.indexOf(operands[0] ?? "") : 0;
  const reads =
    !hasOption(words, reader.unsafeOptions, reader.valued) &&
    !words.some((word) => reader.unsafeWord?.test(word)) &&
    (!reader.prints || scripts.every(reader.prints)) &&
    Math.max(operands.length, trailing) <= (reader.maxOperands ?? Number.POSITIVE_INFINITY) &&
    reader.operands?.test(operands.join(" ")) !== false;
  return { reads, files: reader.noFiles ? [] : [...operands, ...valuesOf(reader.text, false)] };
}

/**
 * For an unknown program any word may be a path: the whole word, the part after `=` or `@`, or the part after an
 * option's letter.
 */
function possibleFiles(word: string): string[] {
  const value = word.includes("=") ? [word.slice(word.indexOf("=") + 1)] : [];
  if (word.startsWith("--")) return value;
  return word.startsWith("-")
    ? [word.replace(/^-[a-zA-Z]*/, ""), word.slice(2), ...value]
    : [word.replace(/^@/, ""), ...value];
}

export function fileUseOf([name = "", ...words]: string[]): FileUse {
  const program = programName(name);
  if (program === "git") {
    const call = gitCall(words);
    return { reads: isReadOnlyGit(call), files: gitFiles(call) };
  }
  const reader = READERS.get(program);
  if (!reader) return { reads: false, files: words.flatMap(possibleFiles) };
  const use = readerUse(reader, words);
  // In BSD's `sed -i '' script`, the script is no file.
  return program === "sed" && !use.reads ? { reads: false, files: sedCall(words)?.files ?? use.files } : use;
}

/** Whether a reader stays harmless whatever operands `xargs` or `find` add. */
export function isSafeWithAnyOperands([name = "", ...words]: string[]): boolean {
  const { anyOperands: blind, valued } = READERS.get(programName(name)) ?? {};
  return blind === true || hasOption(words.slice(0, 1), blind, valued);
}

/** Whether a command only reads. This is for counting commands, and is not strict enough for a permission decision. */
export function onlyReads(command: string): boolean {
  const { commands, complete, redirects } = commandsOf({ command, cwd: "/" });
  return (
    complete &&
    commands.every(({ words }) => fileUseOf(words).reads) &&
    redirects.every(({ target, writes }) => !writes || HARMLESS_DEVICES.test(target.text))
  );
}
