// What other features may expect of the `probe` tool, which loads a page in a browser.

export type BrowserInput = {
  action: "snap" | "parity" | "errors" | "config";
  route?: string;
  env?: "local" | "staging";
  viewport?: string;
  fullPage?: boolean;
  selector?: string;
  waitFor?: string;
  steps?: { action: "click" | "fill" | "press"; selector?: string; value?: string }[];
};

export type PageError = {
  kind: "exception" | "request" | "server" | "console";
  text: string;
  count: number;
};

export type LoadedPage = {
  url: string;
  status?: number;
  /** The path of its picture. */
  screenshot?: string;
  /** Counts every error. `errors` lists only the first 100 distinct ones. */
  errorCount: number;
  errors: PageError[];
};

export type BrowserOutput = {
  text: string;
  pages: LoadedPage[];
  /** The path of a file that has the errors in full. */
  file?: string;
  difference?: { share: number; picture: string };
};
