// Our bash beside pi's: the cost of one call, and of a flood of output. Checkpoints are off.
import { type Home, makeRepo } from "../scripts/scripted/home.ts";
import { call, type ModelRequest, type Reply } from "../scripts/scripted/model.ts";
import { alternate, type Figure, median, ratio } from "./support/figure.ts";
import { type Cost, measurePi, withHomes } from "./support/pi.ts";

const CALLS = 300;
const LOOP = `await tools.bash({ command: "true" });
const start = Date.now();
for (let n = 0; n < ${CALLS}; n++) await tools.bash({ command: "true" });
return "took " + (Date.now() - start);`;
const FLOOD = "yes 'a line of output, as a chatty build would print it' | head -c 500000000; echo; echo the-end";

function model({ turn, first, last }: ModelRequest): Reply {
  if (turn > 0) return { text: last.includes("Still running") ? "waiting" : last.slice(-400) };
  return first === "loop" ? call("codemode", { code: LOOP }) : call("bash", { command: first });
}

export default function bash(): Promise<Figure[]> {
  return withHomes(
    model,
    async ({ ours, stock }) => {
      const cwd = makeRepo(`${stock.path}/project`, {});
      const run = (home: Home, prompt: string, expected: RegExp) => async (): Promise<Cost> => {
        // pi's bash leaves its logs in the temporary folder, so that is put inside the home.
        const cost = await measurePi(
          { ...home, env: { ...home.env, TMPDIR: home.path } },
          cwd,
          "--tools",
          "+codemode",
          prompt,
        );
        if (!expected.test(cost.stdout)) throw new Error(`Expected ${expected}: ${cost.stdout}`);
        return cost;
      };
      const loops = await alternate(15, run(ours, "loop", /took/), run(stock, "loop", /took/));
      const [ourCall = 0, pisCall = 0] = loops.map(
        (costs) => median(costs.map((it) => +`${it.stdout.match(/took (\d+)/)?.[1]}`)) / CALLS,
      );
      const subjects = [ours, stock].flatMap((home) => [
        run(home, FLOOD, /the-end/),
        run(home, "echo the-end", /the-end/),
      ]);
      const [ourFlood = [], ourStart = [], pisFlood = [], pisStart = []] = await alternate(3, ...subjects);
      const added = (of: (cost: Cost) => number): [number, number] => [
        median(ourFlood.map(of)) - median(ourStart.map(of)),
        median(pisFlood.map(of)) - median(pisStart.map(of)),
      ];
      const memory = added((cost) => cost.memoryMb);
      return [
        ratio("`true`, against pi's bash", ourCall, pisCall, "ms", 1.2),
        ratio("500 MB of output, against pi's bash", ...added((cost) => cost.ms), "ms", 1),
        { ...ratio("Memory added by 500 MB of output", ...memory, "MB", 64), value: memory[0], unit: " MB" },
      ];
    },
    { drydock: { undo: { enabled: false } } },
  );
}
