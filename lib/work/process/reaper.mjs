// Run by the lifeline once pi is gone: ends the process trees named in the arguments.
import { endTrees } from "./tree.mjs";

await endTrees(process.argv.slice(2).map((root) => Number(root) || root));
