// One finding as text.
import { codeSpan, fenced, listSome, oneLine } from "../../../lib/base/text.ts";
import type { Proof } from "../proof/proof.ts";
import type { Finding } from "./findings.ts";

export const PROOF_LEAD = {
  proven: "Proven: this fails on the change and passes on the base.",
  reproduced: "Reproduced, not proven: this fails on the change, and the base is too old to run it.",
};

export function findingInFull(finding: Finding): string {
  const { number, severity, title, quote } = finding;
  const heading = `**${number ? `${number}. ` : ""}[${severity}] ${inline(title, 500)}**`;
  return [heading, facts(finding), ...(quote ? [fenced(quote)] : []), ...evidenceOf(finding)].join("\n");
}

/** The scenario, and then what else speaks for it or against it. */
export function evidenceOf({
  file,
  scenario,
  reason,
  duplicates,
  verdict,
  remembered,
  proven,
  proof,
}: Finding): string[] {
  const elsewhere = duplicates.filter((it) => it.file !== file).map(placeOf);
  const judge = verdict === "UNVERIFIED" ? "Unverified" : remembered ? "Judge of an earlier review" : "Judge";
  return [
    inline(scenario, 1500),
    elsewhere.length > 0 && `Also seen at ${listSome([...new Set(elsewhere)], 3)}`,
    reason && !proven && `${judge}: ${inline(reason, 1000)}`,
    proof && proofText(proof),
  ].flatMap((it) => it || []);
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

export function statusOf({ raised, status }: Finding): string | undefined {
  return raised?.by ? `already raised by ${codeSpan(raised.by)}` : status;
}

function facts(finding: Finding): string {
  return [placeOf(finding), certaintyOf(finding), statusOf(finding)].filter(Boolean).join(" · ");
}
