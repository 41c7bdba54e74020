import { feature, loader } from "../../lib/app/feature.ts";
import type { TicketMessage } from "../../lib/contracts/ticket.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const load = loader<{
  actions: typeof import("./actions.ts");
  auth: typeof import("./auth.ts");
  command: typeof import("./command.ts");
  login: typeof import("./login.ts");
  render: typeof import("./render.ts");
}>(import.meta.url);
const { TOOL, WHEN } = declaration as unknown as typeof DECLARATION;

export default feature(
  {
    name: "jira",
    job: "ship",
    summary: "jira, /jira: read, search and write Jira cards",
    needs: async () => (await load("login")).needs(),
    signIn: async (dock, ctx) => (await load("auth")).authenticate(dock, ctx),
  },
  async ({ pi, dock, drawn, addTool, addCommand, addReport, hasData }) => {
    const view = drawn ? await load("render") : undefined;
    if (view) pi.registerMessageRenderer("jira-card" satisfies TicketMessage["customType"], view.renderCard);
    addReport("jira");
    addTool({
      ...TOOL,
      ...view?.renderers,
      when: hasData("jira.json") ? WHEN : undefined,
      effects: async (request) => (await load("actions")).effectsOf(request),
      execute: async (_id, request, signal, _onUpdate, ctx) =>
        (await load("actions")).runJiraTool(dock, request, ctx, signal),
    });
    addCommand("jira", {
      description: "Bring in a Jira card",
      handler: async (args, ctx) => (await load("command")).jiraCommand(dock, args, ctx),
    });
  },
);
