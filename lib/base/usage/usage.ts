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
/** What stays in view above pi's editor on 24 rows. An error leaves room for its own sentence. */
const HELP_ROWS = 16;
const ERROR_ROWS = 12;

/** The whole usage, or the part for one subcommand. */
export function usageText(usage: Usage, subcommand?: string): string {
  return usageLines(usage, subcommand, HELP_ROWS, aligned).join("\n");
}

/** Where the options would push the problem out of view, only the one that it names is explained. */
export function usageError(usage: Usage, problem: string, subcommand?: string): Error {
  const named: string[] = problem.match(/--[a-z-]+/g) ?? [];
  const help = [`/${nameOf(usage)}`, subcommand, "help"].filter(Boolean).join(" ");
  const few = (options: Row[]): string[] => [
    ...aligned(options.filter(([form]) => form.split(" ")[0] === named.at(-1))),
    `  ${help} lists them all`,
  ];
  const all = usageLines(usage, subcommand, Infinity, aligned);
  const lines = all.length <= ERROR_ROWS ? all : usageLines(usage, subcommand, ERROR_ROWS, few);
  return new Error([problem, ...lines].join("\n"));
}

function usageLines(
  usage: Usage,
  subcommand: string | undefined,
  most: number,
  optionRows: (options: Row[]) => string[],
): string[] {
  const isWanted = (line: string): boolean => subcommandOf(line) === subcommand;
  const forms = Object.entries(usage.forms).filter(([form]) => !subcommand || isWanted(form));
  const { optionsOf } = usage;
  const options = Object.entries(usage.options ?? {});
  const hasOptions = options.length > 0 && (!subcommand || subcommand === optionsOf || (!optionsOf && usage.trailing));
  const end: string[] = [];
  if (hasOptions && optionsOf && !subcommand) end.push(`Options: see /${nameOf(usage)} ${optionsOf} help`);
  else if (hasOptions) end.push("Options:", ...optionRows(options));
  end.push(`Example: ${usage.examples.find(isWanted) ?? usage.examples[0]}`);
  // A form may be folded only if its subcommand's own help shows it, and no list of options takes the room.
  const room = subcommand || end.length > most / 2 ? Infinity : most - end.length - 1;
  return ["Usage:", ...folded(forms, room), ...end];
}

/** The last forms, which matter least, share a row if there are too many. */
function folded(forms: Row[], room: number): string[] {
  if (forms.length <= room) return aligned(forms);
  const rest = new Set(forms.slice(room - 1).map(([form]) => subcommandOf(form)));
  return [...aligned(forms.slice(0, room - 1)), `Also: ${[...rest].join(", ")} (add help)`];
}

function subcommandOf(line: string): string | undefined {
  return line.split(" ")[1]?.replace(/[[\]]/g, "");
}

export function nameOf({ forms }: Usage): string {
  return Object.keys(forms)[0]?.match(/^\/(\S+)/)?.[1] ?? "";
}

/** A row that would not fit a narrow terminal gives up its alignment first. */
function aligned(rows: Row[]): string[] {
  const width = Math.max(...rows.map(([typed]) => typed.length));
  return rows.map(([typed, meaning]) => `  ${typed.padEnd(Math.min(width, COLUMNS - 4 - meaning.length))}  ${meaning}`);
}
