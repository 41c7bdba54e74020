// A job that watches or serves never gives a result, so its errors are told as they come. Any other's are in its result.
import { followLog } from "../../lib/domain/dev/new-errors.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import type { Job } from "./job.ts";

const COMMAND =
  /watch(?!(?:All)?=false)|\b(?:dev(?!\/)|serve|server|runserver|nodemon|uvicorn|bacon)\b|\btsc\b.* -w\b/i;
const OUTPUT =
  /\bwatch(?:ing|\smode|\susage)|waiting for (?:file )?changes|\blistening\b|\b(?:local:|(?:running|serving|ready) (?:on|at))\s+http|^\s*DEV\s+v\d/im;

export function followIfWatching(dock: Dock, job: Job): void {
  const { log } = job.output;
  const item = activityOf(dock)
    .list()
    .find(({ id }) => id === job.id);
  if (!item) return;
  item.endless = COMMAND.test(job.spec.command);
  let hasEnded = false;
  const end = (): void => {
    hasEnded = true;
  };
  job.ended.then(end, end);
  followLog(dock, {
    name: `${job.id} (${job.title})`,
    path: log.path,
    folder: job.spec.cwd,
    from: 0,
    dropped: () => log.dropped,
    state: () => (hasEnded ? "gone" : "running"),
    counts: (text) => (item.endless ||= OUTPUT.test(text)),
  });
}
