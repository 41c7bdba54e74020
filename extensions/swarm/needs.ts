import { messageOf } from "../../lib/base/text.ts";
import { findProgram } from "../../lib/host/programs.ts";
import type { Dock, Need } from "../../lib/session/dock.ts";
import { git } from "../../lib/work/git/git.ts";
import { CODEX_NEED } from "../../lib/work/lanes/codex-engine.ts";
import { MERGE_NEEDS_GIT } from "../../lib/work/worktrees/merge-plan.ts";
import { chooseEngine } from "./runs.ts";

export async function needs(dock: Dock): Promise<Need[]> {
  const found: Need[] = [];
  const version = (await git(dock.ctx.cwd, ["version"]).catch(() => "")).match(/\d+\.\d+/)?.[0] ?? "0";
  if (version.localeCompare(MERGE_NEEDS_GIT, "en", { numeric: true }) < 0) {
    found.push({
      what: `git ${MERGE_NEEDS_GIT} or newer`,
      fix: "Install it from git-scm.com or your package manager.",
    });
  }
  if (dock.settings.swarm.engine === "codex") {
    const codex = await findProgram("codex");
    if (!codex) return [...found, CODEX_NEED];
    const { code } = await dock.pi.exec(codex, ["login", "status"], { timeout: 10_000 });
    const fix = "Run `codex login`, unless Codex's config.toml names a provider that needs none.";
    return code === 0 ? found : [...found, { what: "a Codex login", fix }];
  }
  await chooseEngine(dock).catch((error) => found.push({ what: "a model", fix: messageOf(error) }));
  const missing: string[] = [];
  for (const [what, names] of Object.entries({ ripgrep: ["rg"], fd: ["fd", "fdfind"] })) {
    if (!(await Promise.all(names.map(findProgram))).some(Boolean)) missing.push(what);
  }
  if (missing.length > 0) {
    found.push({
      what: `${missing.join(" and ")}, or reviewers cannot search`,
      fix: `Install ${missing.length > 1 ? "them" : "it"}.`,
    });
  }
  return found;
}
