// The jobs by which `/drydock` groups the features.
import type { Dock, Feature } from "../../lib/session/dock.ts";

interface Example {
  feature: string;
  command: string;
  does: string;
}

export interface Job {
  title: string;
  features: Feature[];
  /** None if all its examples are of features that are off. */
  example?: Example;
}

/** A job shows the first of its examples whose feature is on. */
const JOBS: Record<string, { title: string; examples: Example[] }> = {
  review: {
    title: "Review",
    examples: [
      { feature: "swarm", command: "/swarm review", does: "finds bugs in your uncommitted changes" },
      { feature: "crunch", command: "/crunch on", does: "shows you each edit before it is made" },
    ],
  },
  ship: {
    title: "Ship",
    examples: [
      { feature: "ship", command: "/ship", does: "takes this branch to a green pull request" },
      { feature: "commit", command: "/commit", does: "writes the message and commits what is staged" },
    ],
  },
  safety: {
    title: "Stay safe",
    examples: [
      { feature: "permissions", command: "/permissions auto", does: "asks you before anything risky" },
      { feature: "undo", command: "/undo", does: "takes back the agent's last changes" },
    ],
  },
  run: {
    title: "Run things",
    examples: [
      { feature: "goal", command: "/goal fix the build", does: "keeps working until that is done" },
      { feature: "ps", command: "/ps", does: "shows what is running, with logs" },
    ],
  },
  sessions: {
    title: "Sessions",
    examples: [
      { feature: "usage", command: "/usage", does: "shows what this conversation has cost" },
      { feature: "crop", command: "/crop", does: "starts a new session from part of this one" },
    ],
  },
};

/** The jobs that have a feature on. One that states no known job is listed under "Other". */
export function jobsOf({ features }: Dock): Job[] {
  const byJob = Map.groupBy(features.values(), ({ job = "" }) => (Object.hasOwn(JOBS, job) ? job : ""));
  const known = Object.entries(JOBS).map(([job, { title, examples }]) => ({
    title,
    features: byJob.get(job) ?? [],
    example: examples.find(({ feature }) => features.has(feature)),
  }));
  return [...known, { title: "Other", features: byJob.get("") ?? [] }].filter((job) => job.features.length > 0);
}

/** The slash commands that the features' summaries name. */
export function commandsOf({ features }: Job): string[] {
  return features.flatMap(({ summary }) => summary.match(/(?<!\S)\/[a-z][\w-]*/g) ?? []);
}
