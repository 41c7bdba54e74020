import { feature } from "../../lib/app/feature.ts";

const HEADER = "x-litellm-session-id";
/** A listed provider such as `openai` is a proxy only once its address has been changed from these. */
const MAKERS_HOST = /(^|\.)(openai\.com|chatgpt\.com|openai\.azure\.com|anthropic\.com|openrouter\.ai)\.?$/;

const about = { name: "litellm", job: "sessions", summary: "Groups a conversation's requests in LiteLLM" };

export default feature(about, ({ dock, addHeaders }) => {
  addHeaders((headers, model) => {
    if (!model || MAKERS_HOST.test(URL.parse(model.baseUrl)?.hostname ?? "")) return;
    if (!dock.settings.litellm.providers.some((name) => name.trim().toLowerCase() === model.provider.toLowerCase()))
      return;
    if (Object.keys(headers).some((name) => name.toLowerCase() === HEADER)) return;
    // The dock's context is the conversation's, also while a lane is the one that asks.
    headers[HEADER] = dock.ctx.sessionManager.getSessionId();
  });
});
