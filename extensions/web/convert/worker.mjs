// One conversion in a thread of its own. These files are JavaScript because Node strips no types under node_modules.
import { createRequire } from "node:module";
import { parentPort, workerData } from "node:worker_threads";

/** @import { Job } from "../content.ts" */
/** @type {Job} */
const job = workerData;
// Each job loads only its own parser.
const load = createRequire(import.meta.url);

/** @type {(refusal: string) => never} */
function refuse(refusal) {
  parentPort?.postMessage({ refusal });
  // This ends only the thread. The PDF parser would catch an error and go on.
  process.exit();
}

parentPort?.postMessage(
  "pdf" in job ? await load("./pdf.mjs").pdfText(job.pdf, refuse) : load("./page.mjs").pageMarkdown(job.html, job.url),
);
