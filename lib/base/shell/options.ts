// Reading a program's options without knowing all of them. Lists are written as in a manual: "-o --output".

/** Whether one word gives one of the options: alone, in a cluster, or as an abbreviation. */
function matchesOption(word: string, options: string[], valued: string[]): boolean {
  if (word.startsWith("--")) {
    const name = word.replace(/=.*/s, "");
    return name.length > 2 && options.some((option) => option.startsWith(name));
  }
  if (!word.startsWith("-")) return false;
  if (options.includes(word.replace(/=.*/s, ""))) return true;
  for (const letter of word.slice(1)) {
    if (options.includes(`-${letter}`)) return true;
    if (valued.includes(`-${letter}`)) break;
  }
  return false;
}

/**
 * Whether any word gives one of the options. When in doubt it says yes: a word after `--` or after another option
 * counts, because that option may have taken the `--` as its value.
 */
export function hasOption(words: string[], options: string | undefined, valued = ""): boolean {
  if (!options || !words.some((word) => word.startsWith("-"))) return false;
  const [wanted, taking] = [options.split(" "), valued.split(" ")];
  return words.some((word) => matchesOption(word, wanted, taking));
}

export interface ParsedOptions {
  operands: string[];
  values: { option: string; value: string }[];
}

/** The value of an option that `valued` does not list is taken for an operand, unless `=` joins it. */
export function parseOptions(words: string[], valued = ""): ParsedOptions {
  const taking = valued.split(" ");
  const { operands, values }: ParsedOptions = { operands: [], values: [] };
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    if (word === "--") return { operands: operands.concat(words.slice(at + 1)), values };
    if (!/^-./.test(word)) operands.push(word);
    else if (word.startsWith("--")) {
      const [option = "", ...value] = word.split("=");
      if (value.length > 0) values.push({ option, value: value.join("=") });
      else if (taking.includes(option)) values.push({ option, value: words[++at] ?? "" });
    } else {
      const end = word.split("").findIndex((letter, index) => index > 0 && taking.includes(`-${letter}`));
      if (end > 0) values.push({ option: `-${word[end]}`, value: word.slice(end + 1) || (words[++at] ?? "") });
    }
  }
  return { operands, values };
}

/** The operands from each one that may be the subcommand: in `npm --prefix a install`, from `a` and from `install`. */
export function subcommands(words: string[]): string[] {
  const isOperand = (word: string): boolean => !/^[-+]/.test(word);
  const found: string[] = [];
  for (const [at, word] of words.entries()) {
    if (!isOperand(word)) continue;
    found.push(
      words
        .slice(at, at + 12)
        .filter(isOperand)
        .join(" "),
    );
    if (!/^-[^=]*$/.test(words[at - 1] ?? "")) break;
  }
  return found;
}

/** A pattern for whole names, from alternatives that spaces separate. `_` stands for a space within one. */
export function oneOf(names: string): RegExp {
  return new RegExp(`^(?:${names.trim().split(/\s+/).join("|").replaceAll("_", "[ _]")})(?: |$)`);
}
