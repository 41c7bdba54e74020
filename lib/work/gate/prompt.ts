export const READ_ONLY_LANE = "You can read and search here, and cannot change anything.";
export const NOT_ANSWERED = "The call was cancelled before the user answered.";

export function outsideLane(root: string): string {
  return `That path is outside your working files. Change only files under ${root}, and not its .git.`;
}

export function readsOnlyIn(root: string): string {
  return `That path is outside the files under review. Read only files under ${root}, and not its .git.`;
}

export function nobodyToAsk(reasons: string[]): string {
  return `This call needs the user's approval, and nobody is there to give it. ${reasons.join(" ")}`;
}

export function rejected(note?: string): string {
  return note
    ? `The user rejected this call and wrote: ${note}`
    : "The user rejected this call. Do not try it another way.";
}

export function ruleFailed(rule: string, cause: string): string {
  return `The call was not run, because the ${rule} rule could not judge it: ${cause}`;
}

export const KEEPS_CHANGING = "The call was not run: its files kept changing while the user looked at it.";

export function changedAfterApproval(key: string): string {
  return `The call was not run: another extension changed its ${key} after it was approved. Tell the user to load that extension before pi-drydock.`;
}

export function guardIsDown(faults: string[]): string {
  return `A guard is not in force, so every change needs approval. ${faults.join(" ")}`;
}
