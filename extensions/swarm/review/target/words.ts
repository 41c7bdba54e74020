// What can be told of a target by its spelling alone.

const PULL = /^(#\d+$|https?:\/\/[^/\s]+\/[^/\s]+\/[^/\s]+\/pulls?\/\d+)/i;
/** No side starts or ends with a slash or a dot, so that `../src` is a path. */
const RANGE = /^((?:[^\s./](?:\S*?[^\s./])?)?)(\.\.\.?)((?:[^\s./]\S*)?)$/;
/** With a digit and a letter, so that neither `defaced` nor `1000000` is taken for one. */
const HASH = /^(?=.*\d)(?=.*[a-f])[\da-f]{7,64}$/i;
const REVISION =
  /^(HEAD|FETCH_HEAD|ORIG_HEAD|@|(refs|origin|upstream)\/\S+|[\w@][\w./-]*([~^]\d*|\^[!@-]|[@^]\{[^}]+\})+)$/;
const COMMIT_PAGE = /^https?:\/\/[^/\s]+\/[^/\s]+\/[^/\s]+\/commit\/[\da-f]{7}/i;

export function isPull(name: string): boolean {
  return PULL.test(name);
}

/** A side that is left out is `HEAD`, as it is for git. */
export function rangeIn(name: string): { from: string; to: string; fromMergeBase: boolean } | undefined {
  const [, from, dots, to] = name.match(RANGE) ?? [];
  return from || to ? { from: from || "HEAD", to: to || "HEAD", fromMergeBase: dots === "..." } : undefined;
}

/** Such a word is never a note: if it does not resolve, that is an error. */
export function isSpeltAsTarget(word: string): boolean {
  return isPull(word) || rangeIn(word) !== undefined || [HASH, REVISION, COMMIT_PAGE].some((it) => it.test(word));
}
