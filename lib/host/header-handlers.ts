// The handlers by which extensions change the headers of the conversation's requests. pi runs them for no other request.
import type { Api, Model, ProviderHeaders } from "@earendil-works/pi-ai";
import { type ExtensionContext, ExtensionRunner } from "@earendil-works/pi-coding-agent";

/** Runs the `before_provider_headers` handlers of this context's session, which see `model` as the selected one. */
export async function runHeaderHandlers(
  ctx: ExtensionContext,
  headers: ProviderHeaders,
  model: Model<Api>,
): Promise<void> {
  const runner = runnerOf(ctx);
  if (!runner) return;
  const forModel: ExtensionRunner = Object.create(runner, { getModel: { value: () => model } });
  await forModel.emitBeforeProviderHeaders(headers);
}

/** pi gives extensions no way to their runner. But to read a context's field asks that runner whether it is active. */
function runnerOf(ctx: ExtensionContext): ExtensionRunner | undefined {
  const prototype = ExtensionRunner.prototype as unknown as { assertActive(this: ExtensionRunner): void };
  const { assertActive } = prototype;
  let runner: ExtensionRunner | undefined;
  prototype.assertActive = function (): void {
    runner = this;
  };
  try {
    void ctx.cwd;
  } finally {
    prototype.assertActive = assertActive;
  }
  return runner;
}
