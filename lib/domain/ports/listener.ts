export interface Listener {
  port: number;
  /** `0.0.0.0` and `::` stand for every address. */
  address: string;
  /** None when the process is another user's. */
  pid?: number;
  command?: string;
  cwd?: string;
}
