import { readdirSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME, getAgentDir } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { feature, lazy } from "../../lib/app/feature.ts";
import { DESCRIPTION, PARAMETER, WHEN } from "./prompt.ts";
import type { Commands } from "./saved.ts";

const parameters = Type.Object({
  script: Type.Optional(Type.String({ description: PARAMETER.script })),
  name: Type.Optional(Type.String({ maxLength: 200, description: PARAMETER.name })),
  args: Type.Optional(Type.Unknown({ description: PARAMETER.args })),
  concurrency: Type.Optional(Type.Integer({ minimum: 1, maximum: 64, description: PARAMETER.concurrency })),
  token_budget: Type.Optional(Type.Integer({ minimum: 1, description: PARAMETER.token_budget })),
  resume_from_run_id: Type.Optional(Type.String({ description: PARAMETER.resume_from_run_id })),
});
export type Parameters = typeof parameters;

const outputSchema = Type.Object({
  runId: Type.String(),
  status: Type.String(),
  result: Type.Optional(Type.Unknown()),
  text: Type.String(),
});

/** Named here so that starting pi reads no script. */
const SHIPPED = {
  "deep-research": "Research a question on the web, and check the claims",
  "adversarial-review": "Find faults in something, and try to refute each",
  "multi-perspective": "Weigh a question from several points of view",
  "codebase-audit": "Audit the project area by area",
};
/** What must follow the command of a shipped workflow. */
const NEEDS: Record<string, string> = {
  "deep-research": "question",
  "adversarial-review": "subject",
  "multi-perspective": "question",
};

function hasFiles(folder: string): boolean {
  try {
    return readdirSync(folder).length > 0;
  } catch {
    return false;
  }
}

export default feature(
  { name: "workflow", summary: "/workflows: scripts that direct many lanes" },
  async (pi, dock) => {
    const view = dock.tools.drawn ? await lazy(() => import("./render.ts")) : undefined;
    dock.tools.add(
      pi,
      {
        name: "workflow",
        label: "workflow",
        description: DESCRIPTION,
        parameters,
        outputSchema,
        exposure: "deferred",
        // Lanes must see the edits that the same message made before.
        executionMode: "sequential",
        annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
        ...view?.renderers,
        async execute(_id, request, signal) {
          const { runWorkflow } = await lazy(() => import("./run.ts"));
          const outcome = await runWorkflow(dock, request, signal);
          const { text, runId, status } = outcome;
          const content = [{ type: "text" as const, text }];
          return { content, details: { runId, status }, structuredContent: { ...outcome }, isError: status !== "done" };
        },
      },
      // A script changes nothing itself: each call of a lane comes through the gate, and so does making worktrees.
      { when: WHEN, effects: () => ({}) },
    );
    if (view) pi.registerMessageRenderer("drydock-workflow", view.renderMessage);

    const offered = new Set<string>();
    const command = () => lazy(() => import("./command.ts"));
    const isFree = (name: string): boolean => !pi.getCommands().some((it) => it.name === name);
    const commands: Commands = {
      offered,
      offer(name, description, needs) {
        if (!isFree(name)) return;
        offered.add(name);
        pi.registerCommand(name, {
          description,
          handler: async (typed, ctx) => (await command()).runCommand(dock, name, typed, ctx, needs),
        });
      },
    };
    pi.registerCommand("workflows", {
      description: "List workflows and recent runs: run, resume, save",
      handler: async (typed, ctx) => (await command()).workflows(dock, commands, typed, ctx),
    });
    // By now the project's trust is settled, and other commands have their names. They keep them: ours would hide a
    // prompt template, and pi would rename both ours and another extension's.
    pi.on("resources_discover", async (_event, ctx) => {
      if ([getAgentDir(), join(ctx.cwd, CONFIG_DIR_NAME)].some((base) => hasFiles(join(base, "workflows")))) {
        (await lazy(() => import("./saved.ts"))).offerSaved(dock, commands);
      }
      for (const [name, description] of Object.entries(SHIPPED)) commands.offer(name, description, NEEDS[name]);
      if (!isFree("code-review")) return;
      pi.registerCommand("code-review", {
        description: "Review the current change with the swarm",
        handler: async (typed, ctx) => (await command()).codeReview(dock, typed, ctx),
      });
    });
  },
);
