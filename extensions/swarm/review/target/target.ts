// What a review was asked to read, when that is not the user's own files. It is saved in report.json.

export interface PullRef {
  host: string;
  owner: string;
  repo: string;
  number: number;
  url: string;
}

export interface Target {
  kind: "pull" | "range" | "commit" | "branch";
  /** As the user gave it. */
  name: string;
  /** The commit that the change starts from. */
  base: string;
  /** The commit whose files are reviewed. */
  head: string;
  pull?: PullRef;
}
