import { feature, lazy } from "../../lib/app/feature.ts";
import type * as Command from "./command.ts";

const command = (): Promise<typeof Command> => lazy(() => import("./command.ts"));

const about = { name: "commit", summary: "/commit, /commit-all: commit with a written message" };

export default feature(about, ({ dock, addCommand }) => {
  addCommand("commit", {
    description: "Commit what is staged, with a message that a model drafts: [guidance]",
    handler: async (args, ctx) => (await command()).commitCommand(dock, ctx, args, "staged"),
  });
  addCommand("commit-all", {
    description: "Stage everything that is not ignored, then /commit: [guidance]",
    handler: async (args, ctx) => (await command()).commitCommand(dock, ctx, args, "all"),
  });
});
