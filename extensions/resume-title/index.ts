import { feature, lazy } from "../../lib/app/feature.ts";

const about = { name: "resume-title", summary: "/resume-title: opens a session by name" };

export default feature(about, ({ dock, addCommand }) => {
  addCommand("resume-title", {
    description: "Switch to this folder's session with this name or first message: TEXT",
    handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).resumeTitle(dock, args, ctx),
  });
});
