// The bounds of the record. docs/reference/undo.md states them.

export const MAX_FILE_BYTES = 16 << 20;
/** What one look may copy. */
export const MAX_COPY = { files: 20_000, bytes: 256 << 20 };
/** Files and folders that are watched. Outside git, a folder past `MAX_COPY` is not watched either. */
export const MAX_WATCHED = 500_000;
/** The same, for the first look at a folder that is in no repository. */
export const MAX_WATCHED_WITHOUT_GIT = 50_000;
/** An ignored folder with more in it is watched as a whole, and so is each one after the total is reached. */
export const MAX_IGNORED = { folder: 2000, total: 5000 };
