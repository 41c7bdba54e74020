// Plain JavaScript, because the keeper of a detached process runs it without pi's TypeScript loader.

/** Replaces given texts in a stream of bytes, also where two chunks share one. Every other byte stays as it is. */
export class Hider {
  /** @readonly @type {string[]} */
  #secrets;
  /** @readonly @type {string} */
  #mask;
  /** The end of the last chunk, if a secret begins like it. */
  #held = "";

  /**
   * @param {string[]} secrets None may hold a line break.
   * @param {string} mask
   */
  constructor(secrets, mask) {
    // In Latin-1 a character is a byte.
    this.#secrets = secrets.map((it) => Buffer.from(it).toString("latin1")).sort((a, b) => b.length - a.length);
    this.#mask = mask;
  }

  /**
   * @param {Buffer} chunk
   * @returns {Buffer} What can be written now.
   */
  take(chunk) {
    if (this.#secrets.length === 0) return chunk;
    const given = this.#held + chunk.toString("latin1");
    const text = this.#secrets.reduce((rest, secret) => rest.replaceAll(secret, this.#mask), given);
    let from = Math.max(text.lastIndexOf("\n") + 1, text.length - (this.#secrets[0]?.length ?? 0));
    while (from < text.length && !this.#secrets.some((secret) => secret.startsWith(text.slice(from)))) from++;
    this.#held = text.slice(from);
    return Buffer.from(text.slice(0, from), "latin1");
  }

  /** @returns {Buffer} What was held back, once the stream has ended. */
  rest() {
    return Buffer.from(this.#held, "latin1");
  }
}
