/** The slash commands that pi's terminal UI handles itself. pi lists them to no extension. */
export const TERMINAL_COMMANDS =
  "bug changelog clone compact copy export fork hotkeys import login logout model name new quit reload resume scoped-models session settings share thinking tree trust".split(
    " ",
  );
