// Where threads are kept: pi's session folders, and a record of what those cannot tell.
import { isAbsolute, join, resolve } from "node:path";
import { getAgentDir, SettingsManager } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { realPath, toolPath } from "../lib/base/paths.ts";
import { dataPath } from "../lib/host/data-path.ts";
import { chosenSessionDir, defaultSessionDir, defaultSessionRoot } from "../lib/host/folders.ts";
import { headerOf, idInFileName, namesIn, sessionNamesIn } from "../lib/host/session-file.ts";
import { readStore, type Store, updateStore } from "../lib/session/store.ts";

export interface SavedThread {
  /** None for a thread that nobody has typed in. */
  file?: string;
  cwd: string;
}

/** The most empty threads, and the most session folders, that are remembered. The oldest are dropped first. */
export const MAX_REMEMBERED = 500;

const SCHEMA = Type.Object({
  untyped: Type.Array(Type.Object({ id: Type.String(), cwd: Type.String() })),
  /** Session folders that only a project's path or settings lead to. */
  folders: Type.Array(Type.String()),
});

function threadStore(): Store<typeof SCHEMA> {
  const path = dataPath("acp", "threads.json");
  return { path, version: 1, schema: SCHEMA, isIndex: true, empty: () => ({ untyped: [], folders: [] }) };
}

/** The folder in which `pi`, started in `cwd`, keeps its sessions. It is not created. */
export function sessionDirOf(cwd: string): string {
  // pi reads this one project setting before trust, so the terminal would not find a thread kept anywhere else.
  const chosen = chosenSessionDir(SettingsManager.create(cwd, getAgentDir()));
  return chosen ? toolPath(chosen, cwd) : defaultSessionDir(cwd);
}

/** The folders with the threads of `cwd`, or with all threads. */
export async function sessionDirs(cwd?: string): Promise<string[]> {
  // A terminal knows a linked folder by its real path, and an editor may not.
  if (cwd) return distinct([sessionDirOf(cwd), sessionDirOf(realPath(cwd))]);
  const shared = sharedDir();
  const usual = shared
    ? [shared]
    : (await namesIn(defaultSessionRoot())).map((name) => join(defaultSessionRoot(), name));
  return distinct([...usual, ...(await readStore(threadStore())).folders]);
}

/** `cwd`, the folder that the client names, is one more place to look. */
export async function findSaved(id: string, cwd?: string): Promise<SavedThread | undefined> {
  const { untyped } = await readStore(threadStore());
  const blank = untyped.find((thread) => thread.id === id);
  const near = await Promise.all([cwd, blank?.cwd].map((known) => (known ? sessionDirs(known) : [])));
  const named: string[] = [];
  const renamed: string[] = [];
  for (const folder of new Set([...near.flat(), ...(await sessionDirs())])) {
    for (const name of await sessionNamesIn(folder)) {
      const idInName = idInFileName(name);
      if (idInName === id) named.push(join(folder, name));
      else if (!idInName) renamed.push(join(folder, name));
    }
  }
  for (const file of [...named, ...renamed]) {
    const header = await headerOf(file);
    if (header?.id === id) return { file, cwd: header.cwd };
  }
  return blank && { cwd: blank.cwd };
}

export async function rememberEmptyThread(id: string, cwd: string): Promise<void> {
  await updateStore(threadStore(), (data) => {
    data.untyped = [...data.untyped.filter((thread) => thread.id !== id), { id, cwd }].slice(-MAX_REMEMBERED);
  });
  await rememberFolderOf(cwd);
}

export async function forgetEmptyThread(id: string): Promise<void> {
  if (!(await readStore(threadStore())).untyped.some((thread) => thread.id === id)) return;
  await updateStore(threadStore(), (data) => {
    data.untyped = data.untyped.filter((thread) => thread.id !== id);
  });
}

/** Lets the threads of a project with a session folder of its own be found without naming the project. */
export async function rememberFolderOf(cwd: string): Promise<void> {
  const folder = sessionDirOf(cwd);
  if (folder === sharedDir() || resolve(folder, "..") === defaultSessionRoot()) return;
  if ((await readStore(threadStore())).folders.includes(folder)) return;
  await updateStore(threadStore(), (data) => {
    data.folders = [...new Set([...data.folders, folder])].slice(-MAX_REMEMBERED);
  });
}

/** The one folder that the user chose for all projects. */
function sharedDir(): string | undefined {
  const chosen = chosenSessionDir(SettingsManager.create(getAgentDir(), getAgentDir(), { projectTrusted: false }));
  return chosen && (isAbsolute(chosen) || /^~(\/|$)/.test(chosen)) ? toolPath(chosen, "/") : undefined;
}

function distinct(folders: string[]): string[] {
  return [...new Set(folders.map((folder) => realPath(folder)))];
}
