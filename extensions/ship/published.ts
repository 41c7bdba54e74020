// What a journey has published. It is stored with the journey.

export interface Published {
  pushed?: string;
  /** `digest` is of the text that we wrote last. It matters only for a text with no blocks, which hold their own. */
  pr?: { number: number; url: string; digest?: string };
}
