// What a journey has published. It is stored with the journey.

export interface Published {
  pushed?: string;
  /** `digest` is only in older journeys, whose text has no blocks. It tells whether anybody has edited that text. */
  pr?: { number: number; url: string; digest?: string };
}
