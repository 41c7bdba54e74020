import { feature } from "../../lib/app/feature.ts";
import { modelCallsOf } from "../../lib/work/models/calls.ts";

const HEADER = "x-litellm-session-id";

export default feature({ name: "litellm", summary: "Groups a conversation's requests in LiteLLM" }, (_pi, dock) => {
  modelCallsOf(dock).addHeaders((headers, provider) => {
    if (!dock.settings.litellm.providers.some((name) => name.trim().toLowerCase() === provider?.toLowerCase())) return;
    if (Object.keys(headers).some((name) => name.toLowerCase() === HEADER)) return;
    // The dock's context is the conversation's, also while a lane is the one that asks.
    headers[HEADER] = dock.ctx.sessionManager.getSessionId();
  });
});
