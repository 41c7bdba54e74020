import { feature, lazy } from "../../lib/app/feature.ts";
import type { TicketMessage } from "../../lib/contracts/ticket.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const { TOOL, WHEN } = declaration as unknown as typeof DECLARATION;
const actions = () => lazy(() => import("./actions.ts"));

export default feature(
  {
    name: "jira",
    summary: "jira, /jira: read, search and write Jira cards",
    needs: async () => (await lazy(() => import("./login.ts"))).needs(),
  },
  async ({ pi, dock, drawn, addTool, addCommand, hasData }) => {
    const view = drawn ? await lazy(() => import("./render.ts")) : undefined;
    if (view) pi.registerMessageRenderer("jira-card" satisfies TicketMessage["customType"], view.renderCard);
    addTool({
      ...TOOL,
      ...view?.renderers,
      when: hasData("jira.json") ? WHEN : undefined,
      effects: async (request) => (await actions()).effectsOf(request),
      execute: async (_id, request, signal, _onUpdate, ctx) =>
        (await actions()).runJiraTool(dock, request, ctx, signal),
    });
    addCommand("jira", {
      description: "Bring in a Jira card: KEY, start KEY, verify [KEY], auth",
      completions: ["start", "verify", "auth"],
      handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).jiraCommand(dock, args, ctx),
    });
  },
);
