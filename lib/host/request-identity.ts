// What pi puts on the conversation's requests, for the requests that we make beside it.
import { type Api, type Model, PI_ATTRIBUTION, type SimpleStreamOptions } from "@earendil-works/pi-ai";
import { VERSION } from "@earendil-works/pi-coding-agent";

/** pi does not export its own. Gateways get their attribution headers from it. */
export const IDENTITY: SimpleStreamOptions["identity"] = {
  userAgent: "detailed",
  version: VERSION,
  client: "pi-coding-agent",
  attribution: PI_ATTRIBUTION,
};

/** A router's entry in the catalogue. It has no address, and its limits may be 0. */
export function isVirtual(model: Model<Api>): boolean {
  return model.api === "pi-virtual";
}

/** Whether pi keeps one server-side thread for each session id, which a second user of that id would displace. */
export function keepsThread({ api, baseUrl, compat = {} }: Model<Api>): boolean {
  const stated = "supportsMessageThreads" in compat ? compat.supportsMessageThreads : undefined;
  return api === "anthropic-messages" && (stated ?? baseUrl.includes("api.anthropic.com"));
}

/** Whether pi keeps one socket for each session id, on which a request continues the one before it. */
export function keepsSocket({ api }: Model<Api>): boolean {
  return api === "openai-codex-responses";
}
