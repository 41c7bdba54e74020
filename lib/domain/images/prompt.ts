import { oneLine } from "../../base/text.ts";

const quoted = (name: string): string => JSON.stringify(oneLine(name));

export const NO_VISION = "the current model has no image input";
export const BLOCKED = "pi's images.blockImages setting is on";

export const notShownNote = (name: string, path: string, why: string): string =>
  `[Image ${quoted(name)} is not shown because ${why}. The file is at ${JSON.stringify(path)}. Do not guess at what it shows.]`;

export const scaledNote = (name: string, from: string, to: string): string =>
  `[Image ${quoted(name)} was scaled from ${from} to ${to}.]`;

export const splitNote = (name: string, size: string, parts: number): string =>
  `[Image ${quoted(name)} is ${size}, cut into ${parts} slightly overlapping parts, top to bottom.]`;

export const truncatedNote = (shown: number, height: number, parts: number, path: string): string =>
  `[Only the top ${shown} of ${height} pixels are shown: the limit is ${parts} parts. The whole image is at ${JSON.stringify(path)}.]`;
