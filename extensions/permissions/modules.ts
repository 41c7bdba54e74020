/** What index.ts loads late. */
export interface Modules {
  command: typeof import("./command.ts");
  key: typeof import("./key.ts");
  modes: typeof import("./modes.ts");
  rule: typeof import("./rule.ts");
}
