// The one wording of trust. A project is trusted once the user has said yes to it as it is now.
export const TRUST_COMMAND = "/trust-project";
export const NOT_TRUSTED = "This project is not trusted";
export const HOW_TO_TRUST = `To trust it, type ${TRUST_COMMAND}.`;
export const HOW_TO_LOAD = "/reload loads its own settings, extensions and skills.";
export const WHAT_TRUST_ALLOWS =
  "Trusting it lets its code run with your rights: Auto runs its tests and builds unasked, and pi loads its own settings, extensions and skills.";
export const YES = "Trust this project";
