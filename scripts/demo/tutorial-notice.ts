// An extension that only the tutorial's pi loads: it says what is not real there.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import which from "which";

const NOTICE = `Tutorial: follow docs/tutorial.md. The model is scripted, and costs nothing.
GitHub is a local stand-in, and this repository is deleted when you /quit.`;
const NO_GH = "\nThe GitHub CLI, gh, is not installed, so /ship will end after the push.";

export default function (pi: ExtensionAPI): void {
  pi.on("session_start", (_event, { ui }) => ui.notify(NOTICE + (which.sync("gh", { nothrow: true }) ? "" : NO_GH)));
}
