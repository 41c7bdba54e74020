import { feature } from "../../lib/app/feature.ts";

const HEADER = "x-litellm-session-id";

const about = { name: "litellm", summary: "Groups a conversation's requests in LiteLLM" };

export default feature(about, ({ dock, addHeaders }) => {
  addHeaders((headers, provider) => {
    if (!dock.settings.litellm.providers.some((name) => name.trim().toLowerCase() === provider?.toLowerCase())) return;
    if (Object.keys(headers).some((name) => name.toLowerCase() === HEADER)) return;
    // The dock's context is the conversation's, also while a lane is the one that asks.
    headers[HEADER] = dock.ctx.sessionManager.getSessionId();
  });
});
