// Reading a command's words strictly. A proof needs every option to be known, where a floor rule needs only one.

export interface Options {
  operands: string[];
  /** Each option as it is listed, with its value or an empty string. */
  given: [option: string, value: string][];
}

/**
 * Nothing if an option is in neither list, or is abbreviated. With `leading`, options end at the first operand, and the
 * words from there on are the operands.
 */
export function knownOptions(words: string[], flags: string, valued = "", leading = false): Options | undefined {
  const [alone, taking] = [flags.split(/\s+/), valued.split(/\s+/)];
  const { operands, given }: Options = { operands: [], given: [] };
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    const [, name = "", value] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    if (word === "--") return { operands: operands.concat(words.slice(at + 1)), given };
    if (!/^-./.test(word)) {
      if (leading) return { operands: words.slice(at), given };
      operands.push(word);
    } else if (alone.includes(word)) given.push([word, ""]);
    else if (taking.includes(word)) given.push([word, words[++at] ?? ""]);
    else if (word.startsWith("--")) {
      if (!taking.includes(name)) return undefined;
      given.push([name, value ?? ""]);
    } else {
      for (let letter = 1; letter < word.length; letter++) {
        const option = `-${word[letter]}`;
        if (taking.includes(option)) {
          given.push([option, word.slice(letter + 1) || (words[++at] ?? "")]);
          break;
        }
        if (!alone.includes(option)) return undefined;
        given.push([option, ""]);
      }
    }
  }
  return { operands, given };
}

export function valuesOf({ given }: Options, options: string): string[] {
  return given.filter(([option]) => options.split(" ").includes(option)).map(([, value]) => value);
}

export const isGiven = (parsed: Options, options: string): boolean => valuesOf(parsed, options).length > 0;
