// What the user asked for and agreed to at the start of a journey. It is stored with the journey.

export interface Terms {
  /** The command that runs the project's tests. */
  check?: string;
}
