// What the tutorial starts from: the demo's shop in a throwaway home, with an origin, CI and the scripted model.
import { delimiter, join } from "node:path";
import { GH, type GitHub, startGitHub } from "../scripted/github.ts";
import { type Files, type Home, makeHome, makeRepo, PACKAGE, writeFiles } from "../scripted/home.ts";
import { startModel } from "../scripted/model.ts";
import { makeOrigin } from "../scripted/origin.ts";
import { SAMPLE_USER } from "./journey-sample.ts";
import { CHANGED, COMMITTED } from "./sample.ts";
import { tutorialScript } from "./tutorial-script.ts";

const FOR_SHIPPING: Files = {
  "package.json": '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n',
  ".gitignore": "logs/\n",
  ".github/workflows/ci.yml": `on: pull_request
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: node shop.test.js
`,
};

export interface Tutorial {
  cwd: string;
  home: Home;
  /** The bare repository that stands for GitHub's. */
  origin: string;
  github: GitHub;
  /** pi's whole environment. */
  env: Record<string, string>;
  close(): void;
}

export async function openTutorial(settings: object = {}): Promise<Tutorial> {
  const model = await startModel((request) => tutorialScript(cwd)(request), { record: false });
  const extensions = [join(import.meta.dirname, "tutorial-notice.ts")];
  const home = makeHome(model.url, { packages: [PACKAGE], extensions, quietStartup: true, ...settings });
  const cwd: string = join(home.path, "shop");
  makeRepo(cwd, { ...COMMITTED, ...FOR_SHIPPING }, { ...CHANGED, "logs/orders.log": "1 mug\n" });
  writeFiles(home.path, SAMPLE_USER);
  const github = await startGitHub();
  github.routes.push([/^GET \/user$/, () => ({ body: { login: "sample" } })]);
  const origin = makeOrigin(cwd, github, "shop.test.js");
  // After the user's own gh comes the one that `npm test` installs.
  const env = { ...home.env, ...github.env, GH_REPO: "o/r", PATH: `${home.env.PATH}${delimiter}${GH.current}` };
  const close = (): void => {
    github.close();
    model.close();
    home.remove();
  };
  return { cwd, home, origin, github, env, close };
}
