// The programs that only read, and what would make each of them write, execute or never end.
import { sedPrints } from "./sed.ts";

export interface Reader {
  /** Options that take a value. */
  valued?: string;
  /** The options in `valued` whose value is never a file to read. */
  text?: string;
  /** Options that make the program write, execute or never end. */
  unsafeOptions?: string;
  /** An argument that matches this also makes the program write, execute or never end. */
  unsafeWord?: RegExp;
  /** The first operand is a pattern or script, unless one of these options is given. */
  scriptUnless?: string;
  /** Options whose value is a script. */
  scriptIn?: string;
  /** Whether a script only prints. */
  prints?: (script: string) => boolean;
  /** What the operands, joined by spaces, must match. */
  operands?: RegExp;
  /** The program would write to any operand beyond this number. */
  maxOperands?: number;
  /** No word names a file. */
  noFiles?: true;
  /**
   * Operands that we cannot see do no harm, because the program shows no file's content and has no unsafe option.
   * `true` means always; a list means only with one of those options.
   */
  anyOperands?: true | string;
}

function awkPrints(script: string): boolean {
  const printing = script.includes("print") ? script.slice(script.indexOf("print")) : "";
  const acting = /system|getline|ENVIRON|ARG[VC]|SYMTAB|while|func|[@|]|\\\n|for\s*\((?!\w+ in )/;
  return !printing.includes(">") && !acting.test(script.replaceAll("||", ""));
}

const CONTEXT = "-A -B -C -m --context --after-context --before-context --max-count";
const GREP: Reader = {
  valued: `${CONTEXT} -e -f -d -D --regexp --file --include --exclude --exclude-dir`,
  text: `${CONTEXT} -e --regexp --exclude --exclude-dir`,
  scriptUnless: "-e -f --regexp --file",
  anyOperands: "-l -L -c -q",
};
const AWK: Reader = {
  valued: "-F -v",
  text: "-F -v",
  unsafeWord: /^-[^Fv]/,
  scriptUnless: "-f --file",
  prints: awkPrints,
};
const FD: Reader = {
  valued: "-e -t -d -E --extension --type --max-depth --exclude",
  text: "-e -t -d -E --extension --type --max-depth --exclude",
  unsafeOptions: "-x -X --exec --exec-batch",
};

const each = (names: string, reader: Reader): [string, Reader][] => names.split(" ").map((name) => [name, reader]);

export const READERS = new Map<string, Reader>([
  ...each("cat tac nl rev head fold expand unexpand paste join comm cmp od hexdump strings column fmt", {}),
  ...each("ls wc stat du df readlink realpath cksum md5sum md5 sha1sum sha256sum sha512sum shasum", {
    anyOperands: true,
  }),
  ...each("echo basename dirname", { noFiles: true, anyOperands: true }),
  ...each("pwd true false : tr which whereis type whoami id groups uname arch nproc uptime getconf locale pgrep", {
    noFiles: true,
  }),
  ...each("test [", { noFiles: true, unsafeWord: /^-[vR]$/ }),
  ...each("grep egrep fgrep", GREP),
  ...each("awk gawk mawk", AWK),
  ...each("fd fdfind", FD),
  ...Object.entries({
    rg: {
      valued: `${CONTEXT} -e -f -g -t -T -r -M -j -E -d --regexp --file --glob --iglob --type --type-not --replace`,
      text: `${CONTEXT} -e -t -T -r --regexp --type --type-not --replace`,
      unsafeOptions: "--pre --hostname-bin",
      scriptUnless: "-e -f --regexp --file --files",
    },
    sed: {
      valued: "-e -f --expression --file",
      text: "-e --expression",
      unsafeWord: /^-(?![nErsuz]*e?$|-(quiet|silent|regexp-extended|expression(=.*)?)$)/s,
      scriptUnless: "-e -f --expression --file",
      scriptIn: "-e --expression",
      prints: sedPrints,
    },
    jq: {
      valued: "--indent",
      unsafeOptions: "-f -L --from-file --library-path --run-tests",
      unsafeWord: /(?<![\w./-])(import|include|repeat|while|until|def|infinite|recurse\s*\()(?![\w./-])/,
      scriptUnless: "-f --from-file",
    },
    yq: {
      valued: "-o -p -I",
      text: "-o -p -I",
      // Its expression may be left out, so the first operand counts as a file too.
      unsafeWord:
        /^-(?![rPMNcy]+$|[opI](=?\w+)?$)|(?<![\w./-])(load\w*|eval|system|(str)?env\w*|import|include|repeat|while|until|def)(?![\w./-])|\$ENV/,
    },
    cd: { unsafeWord: /^[-+](?![L-]$)/ },
    // Other forms can print the environment of a process.
    ps: { noFiles: true, unsafeWord: /^(?!(-?[aux]+w*|-ef|-[Ap]|[\d,]+)$)/ },
    find: { unsafeWord: /^-(delete|fprint[0f]?|fls|files0-from|ok(dir)?)$/ },
    tail: { valued: "-n -c", unsafeOptions: "-f -F --follow --retry", unsafeWord: /^\+\d*[bcl]?f$/ },
    cut: { valued: "-d -f -c -b", text: "-d -f -c -b" },
    sort: {
      valued: "-k -t -o -T",
      text: "-k -t",
      unsafeOptions: "-o -T --output --compress-program --temporary-directory",
    },
    uniq: { valued: "-f -s -w", maxOperands: 1 },
    xxd: { valued: "-l -s -c -g", unsafeWord: /^-(?![lscg]\d*$|[pbui]$)/, maxOperands: 1 },
    base64: { valued: "-w -i -o", unsafeOptions: "-o --output" },
    diff: { valued: "-x -I -U -X --exclude", text: "-x -I -U --exclude", unsafeOptions: "-l --paginate" },
    tree: { valued: "-L -I -P", text: "-L -I -P", unsafeWord: /^-\w*[oR]/ },
    file: { valued: "-f -m", unsafeOptions: "-C --compile" },
    printf: { noFiles: true, unsafeWord: /^-v|%[^a-zA-Z%]*[hjlLtz]*n/ },
    date: {
      valued: "-d -r -f -v -I --date",
      text: "-d --date",
      unsafeOptions: "-s --set",
      operands: /^(\+.*)?$/,
      maxOperands: 1,
      unsafeWord: /^\d{4,}(\.\d+)?$/,
    },
    hostname: { unsafeWord: /^(?!-[sfI]$)/ },
    command: { noFiles: true, unsafeWord: /^-(?![vV]$)/ },
    seq: { noFiles: true, unsafeWord: /^(?!-?\d{1,6}$)/ },
    lsof: { noFiles: true, unsafeWord: /^(?!-[nPt]*i?(TCP|UDP)?(:\d+)?$|-sTCP:\w+$|(tcp|TCP)?:\d+$)/ },
    free: { noFiles: true, unsafeOptions: "-s --seconds" },
  } satisfies Record<string, Reader>),
]);
