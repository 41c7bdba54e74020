// How a command is used, as data. A feature keeps this in its help.json, under each command's name. The command's help,
// its errors, its completions and the reference page all come from there.

export interface Usage {
  /**
   * What each form does, by how it is typed: `/probe login [local|staging|URL]`. A lower-case word is typed as it stands,
   * and any other stands for the user's text. Brackets mark what may be left out.
   */
  forms: Record<string, string>;
  /** Likewise for `--name` and `--name VALUE`. */
  options?: Record<string, string>;
  /** The one subcommand that the options belong to. */
  optionsOf?: string;
  /** Options may follow the text as well as lead it. */
  trailing?: boolean;
  examples: string[];
  /** Other spellings that the command takes. They are neither shown nor taken for mistakes. */
  also?: string[];
  /** What to type instead of a word that people try and the command does not have. */
  insteadOf?: Record<string, string>;
  /** Its text may begin with what looks like an option. */
  anyText?: boolean;
}

type Row = [typed: string, meaning: string];

const COLUMNS = 78;

/** The whole usage, or the part for one subcommand. */
export function usageText(usage: Usage, subcommand?: string): string {
  const isWanted = (line: string): boolean => line.split(" ")[1]?.replace(/[[\]]/g, "") === subcommand;
  const forms = Object.entries(usage.forms).filter(([form]) => !subcommand || isWanted(form));
  const { optionsOf } = usage;
  const options = Object.entries(usage.options ?? {});
  const hasOptions = options.length > 0 && (!subcommand || subcommand === optionsOf || (!optionsOf && usage.trailing));
  const example = usage.examples.find(isWanted) ?? usage.examples[0];
  const lines = ["Usage:", ...aligned(forms)];
  if (hasOptions && optionsOf && !subcommand) lines.push(`Options: see /${nameOf(usage)} ${optionsOf} help`);
  else if (hasOptions) lines.push("Options:", ...aligned(options));
  return [...lines, `Example: ${example}`].join("\n");
}

export function usageError(usage: Usage, problem: string, subcommand?: string): Error {
  return new Error(`${problem}\n${usageText(usage, subcommand)}`);
}

export function nameOf({ forms }: Usage): string {
  return Object.keys(forms)[0]?.match(/^\/(\S+)/)?.[1] ?? "";
}

/** A row that would not fit a narrow terminal gives up its alignment first. */
function aligned(rows: Row[]): string[] {
  const width = Math.max(...rows.map(([typed]) => typed.length));
  return rows.map(([typed, meaning]) => `  ${typed.padEnd(Math.min(width, COLUMNS - 4 - meaning.length))}  ${meaning}`);
}
