import { MASK } from "../../base/secrets/found.ts";
import { count } from "../../base/text.ts";

export const ABOUT_MASKS = `${MASK} stands for a secret that is really there, and is hidden from you.`;

export const FILE_WITHHELD =
  "This file holds secrets, so its text is withheld. Do not read it another way. A template such as .env.example may have the names.";

export function secretMatchesWithheld(files: number): string {
  return `[Matches in ${count(files, "secret file")} are withheld. Do not read them another way.]`;
}

export const MASK_NOT_WRITTEN = `Nothing was changed: ${MASK} only stands for a hidden value, and would destroy it. Leave a line that has one exactly as it is, or replace the whole secret, as with a variable from the environment.`;

export function secretNotSent(what: string, secret: string): string {
  return `Nothing was sent: the ${what} holds ${secret}. Leave the secret out, and do not send it another way.`;
}
