import { feature, lazy } from "../../lib/app/feature.ts";

export default feature({ name: "resume-title", summary: "/resume-title: opens a session by name" }, (pi, dock) => {
  pi.registerCommand("resume-title", {
    description: "Switch to this folder's session with this name or first message: TEXT",
    handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).resumeTitle(dock, args, ctx),
  });
});
