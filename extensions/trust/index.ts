import { feature, lazy } from "../../lib/app/feature.ts";
import type * as Moments from "./moments.ts";

const about = { name: "trust", guards: true, summary: "asks again when a trusted project has changed" };

export default feature(about, ({ pi, dock, inEditor }) => {
  const moments = (): Promise<typeof Moments> => lazy(() => import("./moments.ts"));
  pi.on("project_trust", async ({ cwd }, ctx) => {
    try {
      return { trusted: (await (await moments()).beforeLoad(cwd, ctx)) ? "undecided" : "no" };
    } catch (error) {
      // Thrown on, it would let pi's saved yes stand.
      dock.problems.push(`The project is not trusted, because checking it failed: ${error}`);
      return { trusted: "no" };
    }
  });
  pi.on("session_start", async (_event, ctx) => {
    // An editor's thread asks by itself, since it can load the project after a yes.
    if (ctx.hasUI && !inEditor) (await moments()).afterStart(dock);
  });
  pi.on("session_before_switch", async ({ targetSessionFile }, ctx) => ({
    cancel: !(await (await moments()).beforeSwitch(ctx, targetSessionFile)),
  }));
  pi.on("session_before_fork", async (_event, ctx) => ({ cancel: !(await (await moments()).beforeSwitch(ctx)) }));
  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason === "reload") await (await moments()).beforeReload(ctx);
    else if (ctx.hasUI) await (await moments()).recordNewYes(ctx.cwd);
  });
});
