// What may reach stdout and stderr. Plain JavaScript, since the launcher and the action use it too.

/**
 * Text in which a CI runner finds no command. GitHub's reads `::` at the start of a line and `##[` anywhere, and
 * Azure's reads `##vso[`.
 * @param {string} text
 * @returns {string}
 */
export function withoutCommands(text) {
  return text.replace(/(?<=##(?:vso)?)\[/gi, "\\[").replace(/^((?:[^\S\r\n]|\u0085)*)::/gm, "$1\\::");
}

/**
 * The same for JSON, whose values stay as they are.
 * @param {unknown} value
 * @returns {string}
 */
export function jsonWithoutCommands(value) {
  return `${JSON.stringify(value, null, 2).replace(/(?<=##(?:vso)?)\[/gi, "\\u005b")}\n`;
}

/** Sends all that this process prints, a user's extension included, to stderr, and without commands. */
export function keepStdoutForReport() {
  const write = process.stderr.write.bind(process.stderr);
  /** @type {(chunk: string | Uint8Array, ...rest: unknown[]) => boolean} */
  const writeInert = (chunk, ...rest) => {
    const done = /** @type {(() => void) | undefined} */ (rest.find((it) => typeof it === "function"));
    return write(withoutCommands(Buffer.from(chunk).toString()), done);
  };
  for (const stream of [process.stdout, process.stderr]) {
    stream.write = writeInert;
    // A reader that has gone away changes no verdict.
    stream.on("error", () => {});
  }
}
