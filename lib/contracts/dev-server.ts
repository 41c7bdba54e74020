// What other features may expect of the `dev` tool. It answers in text only: lib/domain/dev/ has the servers' records.

export type DevServerInput = {
  action: "start" | "stop" | "restart" | "list" | "logs";
  name?: string;
  command?: string;
  cwd?: string;
  port?: number;
  errorsOnly?: boolean;
  grep?: string;
  lines?: number;
};
