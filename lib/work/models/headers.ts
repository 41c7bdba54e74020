// The headers of a request that is made beside the conversation: a nested call's, or a lane's.
import type { Api, Model, ProviderHeaders } from "@earendil-works/pi-ai";
import { runHeaderHandlers } from "../../host/header-handlers.ts";
import type { Dock } from "../../session/dock.ts";
import { modelCallsOf } from "./calls.ts";

/**
 * Changes `headers` in place. `routed` is the model that answers, which for a router is not the `chosen` one. Other
 * extensions' headers may hold a login, so they go only to the conversation's own provider.
 */
export async function withNestedHeaders(
  dock: Dock,
  headers: ProviderHeaders,
  chosen: Model<Api>,
  routed: Model<Api>,
): Promise<ProviderHeaders> {
  const calls = modelCallsOf(dock);
  // Our own rules are among the conversation's handlers.
  if (chosen.provider === dock.ctx.model?.provider) await runHeaderHandlers(dock.ctx, headers, chosen);
  else if (routed !== chosen) calls.withOurHeaders(headers, chosen);
  return calls.withOurHeaders(headers, routed);
}
