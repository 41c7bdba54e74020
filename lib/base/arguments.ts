// Splits what follows a slash command into options and free text. The text keeps its quotes and spaces as typed, which
// is why Node's `parseArgs` cannot do this: it needs words that a shell has already split.

/** What a command accepts. Names are plain lower-case words, and the user may type them in any case. */
export interface Syntax {
  /** Options typed as `--name VALUE` or `--name=VALUE`. */
  values: readonly string[];
  /** Options typed as `--name`. */
  switches?: readonly string[];
  /** Options may follow the text as well as lead it. Between two of its words they are always text. */
  trailing?: boolean;
  /** All that follows a lone `--` is text. */
  separator?: boolean;
  /** `name=VALUE` is an option too, but only where there is no text. */
  undashed?: boolean;
  /** An option that the text's first word can give. The pattern is tried on the text, and captures the value. */
  firstWord?: { name: string; pattern: RegExp };
}

export interface Option {
  name: string;
  /** A switch has no value, unless it was typed as `--name=VALUE`. */
  value?: string;
}

export interface Arguments {
  /** In the order typed, repeats included. */
  options: Option[];
  text: string;
  /** The text's first word, if it looks like an option: one that is unknown, or that lacks its value. */
  badOption?: string;
}

interface Token {
  start: number;
  end: number;
  option?: Option;
  undashed?: boolean;
}

const CURLY_DOUBLE = "“”„‟«»＂";
const CURLY_SINGLE = "‘’‚‛‹›＇";
/**
 * A quoted value ends at the first matching quote that is followed by a space. Inside double quotes, `\"` is a quote.
 * Any curly quote matches any other of its kind, since languages pair them differently, and failing that a straight one.
 */
const VALUE = `(?:${[
  String.raw`"(?<double>.*?)(?<!\\)"`,
  "'(?<single>.*?)'",
  `(?<curly>${[
    `[${CURLY_DOUBLE}].*?[${CURLY_DOUBLE}]`,
    `[${CURLY_SINGLE}].*?[${CURLY_SINGLE}]`,
    `["${CURLY_DOUBLE}].*?["${CURLY_DOUBLE}]`,
    `['${CURLY_SINGLE}].*?['${CURLY_SINGLE}]`,
  ].join("|")})`,
  `(?<bare>[^\\s"'${CURLY_DOUBLE}${CURLY_SINGLE}]\\S*)`,
].join("|")})(?!\\S)`;
/** One word of the free text. A quoted passage counts as one word, so an option inside quotes is not parsed. */
const WORD = new RegExp(
  `"[^"]*"|[${CURLY_DOUBLE}][^${CURLY_DOUBLE}]*[${CURLY_DOUBLE}]|\`[^\`]*\`|'[^']*'(?!\\w)|[${CURLY_SINGLE}][^${CURLY_SINGLE}]*[${CURLY_SINGLE}](?!\\w)|\\S+`,
);

/** What curled the outer quotes curled the inner ones too, and a shell knows only straight ones. */
function insideCurly(quoted: string): string {
  return quoted
    .slice(1, -1)
    .replace(/[“”„‟]/g, '"')
    .replace(/[‘’‚‛]/g, "'")
    .trim();
}

export function parseArguments(typed: string, syntax: Syntax): Arguments {
  const tokens = tokensOf(typed, syntax);
  readFirstWord(typed, tokens, syntax);
  const hasText = tokens.some(({ option }) => !option);
  const isText = ({ option, undashed = false }: Token): boolean => !option || (hasText && undashed);
  const start = tokens.find(isText)?.start ?? typed.length;
  const end = (syntax.trailing ? tokens.findLast(isText)?.end : undefined) ?? typed.length;
  const text = typed.slice(start, end);
  return {
    options: tokens.filter((token) => token.start < start || token.start >= end).flatMap(({ option }) => option ?? []),
    text: (syntax.separator ? text.replace(/^--(?!\S)/, "") : text).trim(),
    badOption: text.match(/^--[a-z]\S*/i)?.[0],
  };
}

function tokensOf(typed: string, { values, switches = [], separator, undashed }: Syntax): Token[] {
  const names = [...values, ...switches].join("|");
  const beforeValue = [`--(?:${names})=`, `--(?:${values.join("|")})\\s+`, undashed && `(?:${names})=`];
  const patterns = [
    `(?<!\\S)(?<valued>${beforeValue.filter(Boolean).join("|")})${VALUE}`,
    switches.length > 0 && `(?<!\\S)(?<alone>--(?:${switches.join("|")}))(?!\\S)`,
    separator && "--\\s.*",
    WORD.source,
  ];
  return [...typed.matchAll(new RegExp(patterns.filter(Boolean).join("|"), "gis"))].map((match): Token => {
    const { valued, alone, double, single, curly, bare } = match.groups ?? {};
    const place = { start: match.index, end: match.index + match[0].length };
    const head = valued ?? alone;
    if (!head) return place;
    const name = head.replace(/^--|[=\s]+$/g, "").toLowerCase();
    const value = double?.replaceAll('\\"', '"') ?? single ?? (curly && insideCurly(curly)) ?? bare;
    return { ...place, option: { name, value }, undashed: !head.startsWith("--") };
  });
}

/** Makes the first word of text an option, unless an option of that name came before it. */
function readFirstWord(typed: string, tokens: Token[], { firstWord }: Syntax): void {
  if (!firstWord) return;
  const first = tokens.find(({ option }) => !option || option.name === firstWord.name);
  if (!first || first.option) return;
  const value = typed.slice(first.start).match(firstWord.pattern)?.[1];
  if (value) first.option = { name: firstWord.name, value };
}
