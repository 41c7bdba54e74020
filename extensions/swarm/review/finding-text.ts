// One finding as text.
import { codeSpan, fenced, listSome, oneLine } from "../../../lib/base/text.ts";
import type { Proof } from "../proof/proof.ts";
import type { Finding } from "./findings.ts";

export const PROOF_LEAD = {
  proven: "Proven: this fails on the change and passes on the base.",
  reproduced: "Reproduced, not proven: this fails on the change, and the base is too old to run it.",
};

export function findingInFull(finding: Finding): string {
  const { number, severity, title, quote, scenario, reason, duplicates, verdict, remembered, proof } = finding;
  const elsewhere = duplicates.filter(({ file }) => file !== finding.file).map(placeOf);
  const judge = verdict === "UNVERIFIED" ? "Unverified" : remembered ? "Judge of an earlier review" : "Judge";
  return [
    `**${number ? `${number}. ` : ""}[${severity}] ${inline(title, 500)}**`,
    facts(finding),
    quote && fenced(quote),
    inline(scenario, 1500),
    elsewhere.length > 0 && `Also seen at ${listSome([...new Set(elsewhere)], 3)}`,
    reason && !finding.proven && `${judge}: ${inline(reason, 1000)}`,
    proof && proofText(proof),
  ]
    .filter(Boolean)
    .join("\n");
}

export function findingInOneLine(finding: Finding): string {
  return `- **${finding.number}.** [${finding.severity}] ${inline(finding.title, 200)} · ${facts(finding)}`;
}

export function proofText({ result, command, output, why }: Proof): string {
  if (result === "outdated") return "";
  if (result === "now passes") return `Its proof failed before, and now passes:\n${fenced(`$ ${command}`)}`;
  if (result === "failed") return `No proof, which refutes nothing: ${oneLine(why ?? "", 400)}`;
  return `${PROOF_LEAD[result]}\n${fenced(`$ ${command}\n${output}`.trimEnd())}`;
}

export function placeOf({ file, line }: { file: string; line: number }): string {
  return codeSpan(`${file}:${line}`);
}

export function certaintyOf({ proven, proof, verdict }: Finding): string {
  if (proof?.result === "now passes") return "proof now passes";
  return proven ? "proven" : proof?.result === "reproduced" ? "reproduced" : verdict.toLowerCase();
}

/** A lane's words on one line, where they cannot open a heading, a list or a code block of the report. */
export function inline(text: string, max: number): string {
  return oneLine(text, max).replace(/^(?=[#>+=-]|\* |```|~~~)/, "\\");
}

function facts(finding: Finding): string {
  const status = finding.raised?.by ? `already raised by ${codeSpan(finding.raised.by)}` : finding.status;
  return [placeOf(finding), certaintyOf(finding), status].filter(Boolean).join(" · ");
}
