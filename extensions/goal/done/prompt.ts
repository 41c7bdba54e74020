export const OPEN_STEPS =
  "Not completed: these steps are still open. Do them, and give the steps as done when you complete it again. If one is not needed, say why in reason.";
export const CONCERNS =
  "Not completed: your changes may let the check pass without the work being done. Undo each one that the objective does not call for. If they are right, complete it again and say why in reason. The user is shown those that remain.";
