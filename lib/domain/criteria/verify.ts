// A lane that has not seen the conversation rates each acceptance criterion against the files.
import { randomUUID } from "node:crypto";
import { mkdir, readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { type Static, Type } from "typebox";
import { isInside, realPath, relativeWithSlashes } from "../../base/paths.ts";
import { asData, codeSpan, listSome, oneLine } from "../../base/text.ts";
import { dataPath } from "../../host/data-path.ts";
import type { Dock } from "../../session/dock.ts";
import { git } from "../../work/git/git.ts";
import { forkPoint } from "../../work/git/repo.ts";
import { repositoriesOf } from "../../work/git/workspace.ts";
import { piEngine } from "../../work/lanes/pi-engine.ts";
import { expireLogs } from "../../work/lanes/records.ts";
import { LaneRun } from "../../work/lanes/run.ts";
import { resolveModel } from "../../work/models/resolve.ts";
import { RATE_DERIVED, RATE_LISTED, RATER } from "./prompt.ts";

const MAX_CRITERIA = 200;
const MAX_CITED_BYTES = 20 << 20;
const GRADES = ["covered", "partial", "missing"] as const;

export const ratingAnswer = Type.Object({
  criterion: Type.String(),
  rating: Type.Unsafe<(typeof GRADES)[number]>({ type: "string", enum: GRADES }),
  evidence: Type.Array(Type.Object({ file: Type.String(), line: Type.Integer({ minimum: 1 }) }), { maxItems: 20 }),
  note: Type.String(),
});
type Answer = Static<typeof ratingAnswer>;

export interface Rating extends Omit<Answer, "evidence"> {
  /** `file:line`, each checked to exist. */
  evidence: string[];
}

export interface Verification {
  /** The feature that is billed. */
  source: string;
  title: string;
  /** What was asked for, in prose. With no `criteria`, the lane takes them from this. */
  task: string;
  criteria: string[];
  cwd: string;
  /** Without one, Esc stops the lane. */
  signal?: AbortSignal;
}

/** Gives a rating for every criterion, in order, or throws why there are none. */
export async function verifyCriteria(dock: Dock, asked: Verification): Promise<Rating[]> {
  const { source, title, task, criteria, cwd, signal } = asked;
  if (criteria.length > MAX_CRITERIA) throw new Error(`At most ${MAX_CRITERIA} criteria can be rated. Split the work.`);
  const engine = piEngine(await resolveModel(dock.ctx));
  const folder = dataPath("verify", randomUUID());
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // A failure to delete old logs must not fail the rating.
  await expireLogs(dataPath("verify")).catch(() => {});
  const changed = await committedFiles(cwd);
  const prompt = [
    asData("task", task),
    criteria.length > 0 && asData("criteria", criteria.map((text, at) => `${at + 1}. ${text}`).join("\n")),
    changed.length > 0 && asData("files_committed_on_this_branch", listSome(changed, 200)),
    criteria.length > 0 ? RATE_LISTED : RATE_DERIVED,
  ]
    .filter(Boolean)
    .join("\n");
  const size = { minItems: criteria.length || 1, maxItems: criteria.length || MAX_CRITERIA };
  const schema = Type.Object({ ratings: Type.Array(ratingAnswer, size) });
  const run = new LaneRun(dock, { source, title, engine, width: 1, folder, signal });
  run.stage("verify");
  const result = await run
    .lane({ label: "verify", role: RATER, prompt, cwd, access: "read", schema })
    .finally(() => run.close());
  if (result.status !== "done") throw new Error(`No criterion was rated (${result.cause}). Run it again.`);
  const { ratings } = result.value;
  const ordered = criteria.length > 0 ? oneForEach(criteria, ratings) : ratings;
  return Promise.all(ordered.map((it) => withCheckedEvidence(cwd, it)));
}

/** A rating that quotes a criterion is for that one alone, wherever it stands. The others are taken in order. */
function oneForEach(criteria: string[], ratings: Answer[]): Answer[] {
  const reworded = ratings.filter(({ criterion }) => !criteria.includes(criterion.trim()));
  return criteria.map((criterion) => {
    const found = ratings.find((it) => it.criterion.trim() === criterion) ?? reworded.shift();
    return { rating: "missing", evidence: [], note: "The lane gave it no rating.", ...found, criterion };
  });
}

/** The tally, then each criterion, as Markdown. `asText` is applied to each criterion and note. */
export function describeRatings(ratings: Rating[], asText = (line: string): string => line): string {
  const tally = GRADES.map((grade) => `${ratings.filter(({ rating }) => rating === grade).length} ${grade}`);
  const items = ratings.map(({ criterion, rating, evidence, note }, at) => {
    const detail = [evidence.map(codeSpan).join(", "), asText(oneLine(note, 1000))].filter(Boolean);
    return [`${at + 1}. **${rating}**: ${asText(oneLine(criterion, 500))}`, ...detail].join("\n   ");
  });
  return `${tally.join(", ")}\n\n${items.join("\n")}`;
}

/** Only a hint of where to look, so a folder with no repository or no base gives none. */
async function committedFiles(cwd: string): Promise<string[]> {
  const inRepo = async (root: string): Promise<string[]> => {
    const names = await git(root, ["diff", "--name-only", (await forkPoint(root)).commit, "HEAD"]);
    return names.split("\n").flatMap((name) => (name ? relativeWithSlashes(realPath(cwd), join(root, name)) : []));
  };
  const roots = await repositoriesOf(cwd).catch(() => []);
  return (await Promise.all(roots.map((root) => inRepo(root).catch(() => [])))).flat();
}

/** Drops evidence whose file or line does not exist. A criterion with no evidence left is at most partial. */
async function withCheckedEvidence(cwd: string, { criterion, rating, evidence: cited, note }: Answer): Promise<Rating> {
  const evidence: string[] = [];
  const unfound: string[] = [];
  for (const { file, line } of cited) {
    const path = resolve(cwd, file);
    const real = isInside(cwd, path) && line <= (await linesIn(path).catch(() => 0));
    (real ? evidence : unfound).push(`${real ? relativeWithSlashes(cwd, path) : file}:${line}`);
  }
  const unproven = rating === "covered" && evidence.length === 0;
  const notes = [
    unproven && "Claimed as covered, with no evidence that exists.",
    unfound.length > 0 && `Cited but not found: ${listSome(unfound)}.`,
    note,
  ];
  return { criterion, rating: unproven ? "partial" : rating, evidence, note: notes.filter(Boolean).join(" ") };
}

async function linesIn(path: string): Promise<number> {
  const entry = await stat(path);
  if (!entry.isFile() || entry.size > MAX_CITED_BYTES) return 0;
  return (await readFile(path, "utf8")).replace(/\n$/, "").split("\n").length;
}
