/** One word that a shell takes as it is. */
export function singleQuoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * Words as a command line that gives bash nothing to expand. Stored approvals hold this spelling, so a change to which
 * words get quotes would stop them from matching.
 */
export function commandLine(...words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : singleQuoted(word))).join(" ");
}
