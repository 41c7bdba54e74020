// Which commands stay harmless with words that are settled only at run time, and which variables are secrets.
import { type Arg, programName } from "../../../lib/base/shell/expand.ts";
import { isSafeWithAnyOperands } from "../../../lib/base/shell/reads.ts";

const SECRET_NAME =
  /TOKEN|SECRET|PASSW|CREDENTIAL|(^|_)(KEY|APIKEY|PASS|PAT|AUTH|DSN|COOKIE)(_|$)|(DATABASE|DB|REDIS)_UR[LI]/;
const TEST = /^(! )?(_|-[a-uw-zL] _|_ (==?|!=|-eq|-ne|-[lg][te]|-nt|-ot) _)$/;
const ONLY_STEERS =
  /^(set( [-+][euxE]+| [-+][euxE]*o (pipefail|errexit|nounset))+|(exit|break|continue)( \d+)?|sleep [12]?\d?\d(\.\d+)?s?|xargs)$/;

export const isSecretVariable = (name: string): boolean => SECRET_NAME.test(name);

/** Whether the command only steers the shell, or waits under five minutes. `xargs` without a command prints its input. */
export const onlySteers = (words: string[]): boolean => ONLY_STEERS.test(words.join(" "));

/** For a reader: whether no value of its unknown words can make it write, execute or show a file. */
export function takesAnyOutput(args: Arg[]): boolean {
  const program = programName(args[0]?.text ?? "");
  if (program === "printf") return args[1]?.known === true && !args[1].text.startsWith("-");
  if (program !== "test" && program !== "[") return isSafeWithAnyOperands(args.map(({ text }) => text));
  const operands = args.slice(1, program === "[" ? -1 : undefined);
  const shape = operands.map(({ known, text }) => (known && /^(!=?|==?|-[a-zA-Z]+)$/.test(text) ? text : "_"));
  return operands.every(({ output, glob }) => output !== "words" && !glob) && TEST.test(shape.join(" "));
}
