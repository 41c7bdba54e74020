// What other features may expect of the `probe` tool, which loads a page in a browser.

export type BrowserInput = {
  action: "snap" | "parity" | "errors" | "config";
  route?: string;
  env?: "local" | "staging";
  viewport?: string;
  fullPage?: boolean;
  selector?: string;
  waitFor?: string;
  steps?: {
    action: "click" | "fill" | "press" | "hover" | "drag" | "scroll" | "upload" | "expect";
    selector?: string;
    value?: string;
  }[];
  dialogs?: "dismiss" | "accept";
  colorScheme?: "light" | "dark";
  outline?: boolean;
  /** Leaves the tab open. The next call goes on in it, unless it has a `route` (even an empty one) or a `flow`. */
  keep?: boolean;
  save?: string;
  /** The name of a saved flow to replay. The result is an error if a step fails or the page throws. */
  flow?: string;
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
