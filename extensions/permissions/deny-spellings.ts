// The other ways to write one command, so that a deny pattern for any of them holds.
import { basename } from "node:path";
import { onWindows, windowsProgramName } from "../../lib/host/windows.ts";

const MAX_LEADING_OPTIONS = 20;

/** Each row has beginnings of a command that mean the same. */
const SYNONYMS = [
  "npm install, npm i, npm add",
  "npm uninstall, npm un, npm remove, npm rm",
  "npm run, npm run-script",
  "npm test, npm t, npm run test",
  "pnpm install, pnpm i",
  "bun install, bun i",
  "docker compose, docker-compose",
  "docker rm, docker container rm",
  "docker rmi, docker image rm",
  "docker push, docker image push",
  "git add, git stage",
  "kill -9, kill -KILL, kill -SIGKILL, kill -s KILL",
].map((row) => row.split(", ").map((start) => start.split(" ")));

function synonymsOf(words: string[]): string[][] {
  return SYNONYMS.flatMap((row) => {
    const own = row.find((start) => start.every((word, at) => words[at] === word));
    return own ? row.filter((start) => start !== own).map((start) => [...start, ...words.slice(own.length)]) : [];
  });
}

/** `sudo rm` for `sudo /bin/rm`, and `git filter-repo` for `git-filter-repo`. */
function withBarePrograms([program = "", ...args]: string[]): string[] {
  return [...program.split(/(?<=^git)-/), ...args.map((word) => word.replace(/^\/\S*(?<=\/s?bin\/)(?=[^/]+$)/, ""))];
}

/** A program's bare name, and that without a version: `pip` for `.venv/bin/pip3`. */
export function namesOf(program: string): string[] {
  const name = basename(program);
  return [
    ...new Set([
      name,
      name.replace(/^(python|pip)[\d.]+$/, "$1"),
      ...(onWindows() ? [windowsProgramName(program)] : []),
    ]),
  ];
}

/** The command as it is, by its program's other names, with the options before its verb left out, and by synonyms. */
export function spellingsOf([program = "", ...args]: string[]): string[][] {
  const starts = [0];
  for (let at = 0; at < args.length && (/^[-+]/.test(args[at] ?? "") || /^-[^=]+$/.test(args[at - 1] ?? "")); at++) {
    if (starts.length < MAX_LEADING_OPTIONS) starts.push(at + 1);
  }
  const plain = namesOf(program).flatMap((name) => starts.map((at) => [name, ...args.slice(at)]));
  const bare = plain.map(withBarePrograms);
  return [[program, ...args], ...plain, ...bare, ...bare.flatMap(synonymsOf)];
}
