// DATA/probe.json, and which of its entries holds for a folder.
import { basename, dirname, join, relative } from "node:path";
import { type Static, Type } from "typebox";
import { isInside, realPath, toolPath } from "../../lib/base/paths.ts";
import { worktreeOf } from "../../lib/domain/dev/servers.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import { readStore, type Store } from "../../lib/session/store.ts";
import { gitFoldersOf } from "../../lib/work/sandbox/project.ts";

const optional = Type.Optional(Type.String());
const loginSchema = Type.Object({
  userSelector: Type.String(),
  passwordSelector: Type.String(),
  /** Without it, Enter is pressed. */
  submitSelector: optional,
  user: Type.String(),
  password: optional,
  passwordEnv: optional,
  /** The login page: a path or a URL. With it, no other page is filled in. */
  route: optional,
  /** Where the form may be, beside the environment's own origin. */
  origins: Type.Optional(Type.Array(Type.String())),
});
const shared = { route: optional, login: Type.Optional(loginSchema), ignoreHttpsErrors: Type.Optional(Type.Boolean()) };
const environmentSchema = Type.Object({ url: optional, ...shared });
const projectSchema = Type.Object({
  local: Type.Optional(environmentSchema),
  staging: Type.Optional(environmentSchema),
  ...shared,
});
const schema = Type.Object({ projects: Type.Record(Type.String(), projectSchema) });

export const ENVS = ["local", "staging"] as const;
export type Env = (typeof ENVS)[number];
export type Login = Static<typeof loginSchema>;
export type Environment = Static<typeof environmentSchema>;
export type Entry = Static<typeof projectSchema>;

export interface Project {
  /** As the file spells it. With no entry, the folder that one would get. */
  folder: string;
  entry?: Entry;
}

export function configStore(): Store<typeof schema> {
  return { path: dataPath("probe.json"), version: 1, schema, empty: () => ({ projects: {} }), holdsLogins: true };
}

/** For a folder in a linked worktree, the same folder of the main checkout. */
function inMainCheckout(folder: string): string {
  const root = worktreeOf(folder);
  const common = gitFoldersOf(root)?.common;
  const main = common && basename(common) === ".git" ? dirname(common) : root;
  return join(main, relative(root, realPath(folder)));
}

export async function projectAt(cwd: string): Promise<Project> {
  const { projects } = await readStore(configStore());
  const main = inMainCheckout(cwd);
  const matches = Object.entries(projects).flatMap(([folder, entry]) => {
    const real = realPath(toolPath(folder.trim(), dataPath()));
    const place = [realPath(cwd), main].find((it) => isInside(real, it));
    // The two places differ in length, so the best match is the one with the shortest remaining path.
    return place ? [{ folder, entry, left: relative(real, place).length }] : [];
  });
  return matches.sort((a, b) => a.left - b.left)[0] ?? { folder: main };
}

/** An environment's own values, over the project's. */
export function environmentOf({ entry }: Project, env: Env): Environment {
  const { route, login, ignoreHttpsErrors } = entry ?? {};
  return { route, login, ignoreHttpsErrors, ...entry?.[env] };
}

export function passwordOf({ password, passwordEnv }: Login): string | undefined {
  return (passwordEnv && process.env[passwordEnv.trim().replace(/^\$/, "")]) || password || undefined;
}

export function httpUrl(text: string): URL | undefined {
  return (/^\s*https?:\/\//i.test(text) && URL.parse(text.trim())) || undefined;
}
