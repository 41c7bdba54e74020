// The bell, the notification and the title of a terminal. pi reports its state by OSC 7501 only, which tmux does not forward.
import { basename } from "node:path";

const [ESC, BEL, END] = ["\x1b", "\x07", "\x1b\\"];
const [SAVE_TITLE, RESTORE_TITLE] = [`${ESC}[22;0t`, `${ESC}[23;0t`];
/** Losing the focus, and a terminal's answers to pi's queries. It is matched against what follows an ESC. */
const NOT_THE_USER = /^(?:\[O$|\[\?|\[[\d;]+[tRn]$|[\]P_\\].|\\$)/s;

/** One sequence only, since several terminals understand two and would show both. `text` has no control character. */
export function notification(text: string, env: NodeJS.ProcessEnv): string {
  const terminal = `${env.TERM} ${env.TERM_PROGRAM} ${env.LC_TERMINAL}`;
  let sequence = `${ESC}]777;notify;pi;${text.replaceAll(";", ",")}${BEL}`;
  if (/iterm|ghostty|wezterm/i.test(terminal)) sequence = `${ESC}]9;pi: ${text}${BEL}`;
  else if (env.KITTY_WINDOW_ID || /kitty/.test(terminal)) sequence = `${ESC}]99;;pi: ${text}${END}`;
  return env.TMUX ? `${ESC}Ptmux;${sequence.replaceAll(ESC, ESC + ESC)}${END}` : sequence;
}

export function ring(text: string): void {
  process.stdout.write(`${BEL}${notification(text, process.env)}${SAVE_TITLE}${ESC}]0;● ${text}${BEL}`);
}

/** pi cannot be asked for its title. A terminal that has saved none gets the one that pi would set. */
export function restoreTitle(usual: string): void {
  process.stdout.write(`${ESC}]0;${usual}${BEL}${RESTORE_TITLE}`);
}

export function usualTitle(cwd: string, sessionName: string | undefined): string {
  return ["π", sessionName, basename(cwd)].filter(Boolean).join(" - ");
}

/** Hears keys, the mouse and a gained focus. pi's own hook would not do: the full screen keeps the last two from it. */
export function onUserAtTerminal(listener: () => void): () => void {
  const hear = (data: Buffer | string): void => {
    const [plain, ...sequences] = String(data).split(ESC);
    if (plain || sequences.some((it) => !NOT_THE_USER.test(it))) listener();
  };
  process.stdin.on("data", hear);
  return () => void process.stdin.off("data", hear);
}
