import { RequestError } from "@agentclientprotocol/sdk";

export function invalidParams(why: string): RequestError {
  return RequestError.invalidParams(undefined, why);
}

export function noModelError(): RequestError {
  return RequestError.authRequired(
    undefined,
    "pi has no model that it can use. Run `pi-drydock-acp --setup` in a terminal to log in.",
  );
}
