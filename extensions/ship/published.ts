// What a journey has published. It is stored with the journey.

export interface Published {
  pushed?: string;
  /** `digest` is of the text that we wrote last. If the text differs, somebody has edited it, and we leave it alone. */
  pr?: { number: number; url: string; digest?: string };
}
