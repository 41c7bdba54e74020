import { feature, loader } from "../../lib/app/feature.ts";

const load = loader<{ command: typeof import("./command.ts") }>(import.meta.url);
const about = { name: "resume-title", job: "sessions", summary: "/resume-title: opens a session by name" };

export default feature(about, ({ dock, addCommand }) => {
  addCommand("resume-title", {
    description: "Switch to this folder's session with this name or first message",
    handler: async (args, ctx) => (await load("command")).resumeTitle(dock, args, ctx),
  });
});
