// A report as data for the screen. It goes into a result's details, so a resumed conversation is drawn from it too.

export interface Entry {
  number: number;
  severity: string;
  title: string;
  file: string;
  line: number;
  certainty: string;
  status?: string;
  /** Its line and the neighbours. */
  quote: { number: number; code: string }[];
  /** Markdown. The scenario comes first, and then the judge and the proof. */
  body: string[];
}

export interface Note {
  /** Routine ones are true of most reviews, and so are folded. An outcome, such as where it was posted, is never cut. */
  kind: "outcome" | "notice" | "fixed" | "routine" | "spend";
  /** Markdown. */
  text: string;
}

export interface Sections {
  of: "review" | "proofs";
  headline: string;
  tone: "success" | "accent" | "warning" | "error";
  about?: string;
  entries: Entry[];
  /** How many more findings the saved report has. */
  unlisted: number;
  notes: Note[];
  next?: string;
}
