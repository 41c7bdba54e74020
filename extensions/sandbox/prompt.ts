export const BAD_FLAG = "No tool can run: pi was started with an unknown --sandbox mode. Ask the user to run /sandbox.";
export const NO_NETWORK =
  "The strict sandbox allows no network, so nothing was sent. Work without the web, or ask the user for another /sandbox mode.";
export const OUTSIDE_FENCE =
  "The strict sandbox lets the browser reach only dev servers that were started in it, on Linux. Start or restart the app with dev and use the address that it gives, or ask the user for another /sandbox mode.";
