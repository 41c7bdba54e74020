// pi decodes a prompt's images in this process, so one that is too large is refused first.
import { messageOf } from "../lib/base/text.ts";
import { checkImageSize } from "../lib/domain/images/format.ts";
import { invalidParams } from "./errors.ts";
import type { Prompt } from "./prompt.ts";

export function withCheckedImages(prompt: Prompt): Prompt {
  for (const [at, { data }] of prompt.images.entries()) {
    try {
      checkImageSize(Buffer.from(data, "base64"), `Picture ${at + 1}`);
    } catch (cause) {
      throw Object.assign(invalidParams(messageOf(cause)), { cause });
    }
  }
  return prompt;
}
