import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{
  command: typeof import("./command.ts");
  "event-handlers": typeof import("./event-handlers.ts");
}>(import.meta.url);
const about = { name: "trust", guards: true, job: "safety", summary: "/trust-project: lets a project's code run" };

export default feature(about, ({ pi, dock, inEditor, addCommand }) => {
  addCommand("trust-project", {
    description: "Trust this project, so that its tests, builds and extensions may run",
    handler: async (_args, ctx) => (await load("command")).trustCommand(dock, ctx),
  });
  pi.on("project_trust", async ({ cwd }, ctx) => {
    try {
      return { trusted: (await (await load("event-handlers")).beforeLoad(cwd, ctx)) ? "undecided" : "no" };
    } catch (error) {
      // Thrown on, it would let pi's saved yes stand.
      dock.problems.push(`The project is not trusted, because checking it failed: ${error}`);
      return { trusted: "no" };
    }
  });
  pi.on("session_start", async (_event, ctx) => {
    // An editor's thread asks by itself, since it can load the project after a yes.
    if (ctx.hasUI && !inEditor) (await load("event-handlers")).afterStart(dock);
  });
  pi.on("session_before_switch", async ({ targetSessionFile }, ctx) => ({
    cancel: !(await (await load("event-handlers")).beforeSwitch(ctx, targetSessionFile)),
  }));
  pi.on("session_before_fork", async (_event, ctx) => ({
    cancel: !(await (await load("event-handlers")).beforeSwitch(ctx)),
  }));
  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason === "reload") await (await load("event-handlers")).beforeReload(dock, ctx);
    else if (ctx.hasUI) await (await load("event-handlers")).recordNewYes(ctx.cwd);
  });
});
