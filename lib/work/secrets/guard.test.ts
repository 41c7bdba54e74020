// What the guard takes for a secret, and what it lets pass.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { generated, githubToken, privateKey, stripeKey } from "../../../test/support/secrets.ts";
import { makeWorld, writeFiles } from "../../../test/support/world.ts";
import { isSecretFile } from "../../base/secrets/files.ts";
import { MASK } from "../../base/secrets/found.ts";
import { unmask } from "../../base/secrets/unmask.ts";
import { secretsInFile, secretsUnder } from "../../base/secrets/values.ts";
import { Hider } from "../process/hide.mjs";
import { SecretGuard } from "./guard.ts";
import { secretsBetween, secretsOfFile, secretsToPush } from "./in-commits.ts";
import { MaskedStream } from "./stream.ts";

const shapes = new SecretGuard([]);
const RANDOM = generated("random", 32);
const base64 = (text) => Buffer.from(text).toString("base64url");

test("a secret is masked by its shape or its place, and the rest of its line stays", () => {
  const cases = [
    ["use(«)", githubToken(1)],
    ["12 +const stripe = new Stripe('«');", stripeKey(1)],
    ["id «", `AKIA${generated(2, 16).toUpperCase()}`],
    ["«", `sk-proj-${generated(3, 48)}`],
    ["«.", `xoxb-1934782-5820193-${generated(4, 24)}`],
    ["key «", `AIza${generated(5, 35)}`],
    ["failed for «", `${base64('{"alg":"HS256"}')}.${base64('{"sub":"ada"}')}.${generated(6, 43)}`],
    ["postgres://app:«@db.corp.net/shop", "p%40ss!w0rd"],
    ["redis://:«@cache:6379", "swordfish"],
    ["https://«@github.com/o/r", RANDOM],
    ["server --password=« --port 80", "swordfish"],
    ["server --db-password « --port 80", "hunter22"],
    ["server --api-key='«'", "k9 k9 k9"],
    ["mysql -u root -p« shop", "hunter22"],
    ["curl -u ada:« https://x.org", "hunter22"],
    ["STRIPE_KEY=« npm test", RANDOM],
    ["export DB_PASSWORD=«", "Tr0ub4dor"],
    ["GET /orders?page=2&access_token=«&x=1 401", "f00dcafe77"],
    ["GET /orders?token=« 401", "f00dcafe77"],
    ['{"client_secret": "«"}', "kf83-ms92-0sdk"],
    [String.raw`"{\"password\":\"«\"}"`, "SuperSecret123!"],
    ['const apiKey: string = "«";', RANDOM],
    ["  password: «", "Tr0ub4dor"],
    ["Authorization: Basic «", Buffer.from("ada:swordfish").toString("base64")],
    ["Authorization: Bearer «", RANDOM],
    ["Cookie: sid=«; theme=dark", RANDOM],
    ["deploy_key:3: «", privateKey(1).lines[1]],
  ];
  for (const [line, secret] of cases) assert.equal(shapes.mask(line.replace("«", secret)), line.replace("«", MASK));
});

test("a password is masked and held back however a language or a format joins it to its name", () => {
  const lines = [
    'password: SecretStr = "«"',
    'var password string = "«"',
    'char password[] = "«";',
    "password = b'«'",
    'const password =\n  "«";',
    "define('DB_PASSWORD', '«');",
    '#define WIFI_PASSWORD "«"',
    'source.setPassword("«");',
    'process.env.DB_PASS ?? "«"',
    "<password>«</password>",
    '<property name="password" value="«"/>',
    "- name: DB_PASSWORD\r\n  value: «\r\n",
    "<key>Password</key>\n<string>«</string>",
    `url: \${DB_PASSWORD:-«}`,
    "ENV DB_PASSWORD «",
    "Server=db;Uid=sa;Pwd=«;",
    "CREATE USER a IDENTIFIED BY '«';",
    "DB_PASSWORD_PROD=«",
    "\x1b[33mpassword\x1b[39m: \x1b[32m'«'\x1b[39m",
  ];
  const cases = [
    ...lines.map((line) => [line, "Wint3r!Moon42"]),
    ["SECRET_KEY = '«'", "k#9v@2m$x!q7^w(e)r5t&y8u*i0o"],
    ["password: «\n", "Ab3&kL9(x;Qw"],
    ['GITLAB_TOKEN = "«"', RANDOM],
    ["client-key-data: «", btoa(privateKey(1).text)],
    ["\x1b[32m«\x1b[0m", githubToken(1)],
  ];
  for (const [line, secret] of cases) {
    const text = line.replace("«", () => secret);
    assert.equal(shapes.mask(text), line.replace("«", MASK));
    assert.equal(secretsOfFile(shapes, "src/app", text)[0]?.value, secret, line);
  }
});

test("a secret file gives its values in UTF-16, and where they have no name", () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le").toString();
  const files = {
    ".env": utf16(`DB_PASSWORD=${RANDOM}\r\n`),
    "config/master.key": `${RANDOM}\n`,
    ".pgpass": `db:5432:shop:app:${RANDOM}\n`,
    "secrets.xml": `<string name="api_key">${RANDOM}</string>`,
    "secrets/db_password": RANDOM,
  };
  for (const [path, text] of Object.entries(files)) {
    assert.ok(
      isSecretFile(path, () => text),
      path,
    );
    const guard = new SecretGuard(secretsInFile(path, text));
    assert.equal(guard.mask(`use(${RANDOM})`), `use(${MASK})`, path);
    assert.equal(
      guard
        .mask(utf16(`use(${RANDOM})`))
        .replaceAll("\0", "")
        .slice(2),
      `use(${MASK})`,
      path,
    );
  }
  for (const path of [".env-example", ".env.tpl", "example.tfvars", "chart/templates/secret.yaml", "password.txt"])
    assert.ok(!isSecretFile(path, () => "password: {{ .Values.password }}\n"), path);
});

test("code, placeholders and hashes pass", () => {
  const lines = [
    "const token = await readToken(config.token);",
    "login({ password: form.password2, token: accessToken2 })",
    "password: string;",
    'const TOKEN_KEY = "auth-token"; const key = "user-profile-v2";',
    '<input type="password" placeholder="Password">',
    "DB_PASSWORD=$DB_PASSWORD API_KEY=your-api-key-here SECRET=changeme",
    "server --password <password> --token=$TOKEN; the --password option is gone",
    `token: \${{ secrets.GITHUB_TOKEN }}`,
    "postgres://user:password@localhost/db git@github.com:o/r.git https://x.org:8080/@ada",
    `"integrity": "sha512-${generated(1, 86)}==",`,
    `checksum = "${"0a1b2c3d".repeat(8)}"`,
    `commit ${"9f8e7d6c5b".repeat(4)}`,
    `ghp_${"x".repeat(36)} AKIAIOSFODNN7EXAMPLE`,
    'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return parsePrivateKey(pem);',
    "Basic authentication, or a Bearer token",
    "password = sha256_hash\ncredentials = oauth2_credentials\nexistingSecret: postgres-auth-v2",
    'fields = ("password", "address_line1"); getPassword("db-prod-01"); t("auth.password", "Password")',
    '{"password": "Password*", "newPassword": "पासवर्ड", "rpassword": "7.3.1-rc1"}',
    'private_key = "certs/server-2024.key"',
    "--- PASS: TestLogin2FA (0.00s)",
    "docker run --name mysql -p3306:3306 mysql",
  ];
  for (const line of lines) assert.equal(shapes.mask(line), line);
});

test("a private key loses every line and keeps their number, as a file, a diff, JSON or cut off", () => {
  const { text, lines } = privateKey("key", "RSA ", 64);
  const diff = text.replace(/^(?=.)/gm, "7 +");
  for (const form of [text, text.replaceAll("\n", "\r\n"), diff, JSON.stringify({ k: text }), text.slice(0, 140)]) {
    const masked = shapes.mask(form);
    assert.deepEqual(
      lines.filter((line) => masked.includes(line.slice(0, 10))),
      [],
    );
    assert.equal(masked.split("\n").length, form.split("\n").length);
  }
  assert.match(shapes.mask(diff), /^7 \+\[masked secret\]$/m);
});

test("only distinctive values under a secret's name are known", () => {
  const file = `\ufeffPORT=3000\r\nNODE_ENV=development\r\nDB_PASSWORD=postgres\r\nAPI_KEY=changeme\r\nHOST=db7.corp.net\r
export SESSION_SECRET="blue horse 77" # mine\r\nSTRIPE_KEY = rk77-live-0 # mine\r\nKEY_FILE=/etc/a1/b.pem\r
DATABASE_URL=postgres://app:p%40ssw0rd9@db/shop\r\nNEXT_PUBLIC_KEY=${RANDOM}\r\n`;
  const values = new Set(secretsInFile(".env", file).map(({ value }) => value));
  assert.deepEqual([...values], ["blue horse 77", "rk77-live-0", "p%40ssw0rd9", "p@ssw0rd9"]);
  for (const name of ["PWD", "OLDPWD", "SSH_AUTH_SOCK", "PATH"]) assert.deepEqual(secretsUnder(name, "/a1/b2/c3"), []);
  const guard = new SecretGuard(secretsInFile(".env", file));
  const spelt = `blue horse 77, blue%20horse%2077, blue+horse+77, ${btoa("blue horse 77").replace(/=+$/, "")}`;
  assert.equal(
    guard.mask(`${spelt} on 3000 in development`),
    `${Array(4).fill(MASK).join(", ")} on 3000 in development`,
  );
});

test("whatever stands round a secret, it is masked, the lines stay, and a quotation can be restored", async () => {
  const noise = fc.array(fc.constantFrom("a", " ", "\n", "=", '"', "token", "é", "-", "://", "7"), { maxLength: 30 });
  const guard = new SecretGuard([{ name: "A", value: "blue horse 77" }]);
  const property = fc.property(noise, noise, fc.constantFrom(githubToken(1), "blue horse 77"), (a, b, secret) => {
    const text = `${a.join("")} ${secret} ${b.join("")}`;
    const masked = guard.mask(text);
    assert.ok(!masked.includes(secret));
    assert.equal(masked.split("\n").length, text.split("\n").length);
    assert.equal(unmask(masked, text, guard.find(text)), text);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a commit is held back for what it adds, by content as by name", async (t) => {
  const old = { "old.js": `use("${githubToken("old")}");\n`, ".env.development": "PORT=3000\n", "app.env": "A=1\n" };
  const world = await makeWorld(t, { committed: old });
  const held = {
    "prod.env": "REGION=eu\n",
    "app.env": "A=1\nMAIL_PASSWORD=Tr0ub4dor\n",
    "service-account.json": JSON.stringify({ private_key: privateKey(1, "", 64).text }),
    deploy_key: privateKey(2).text,
    "src/pay.js": `pay("${stripeKey(1)}");\n`,
    "src/db.py": 'PASSWORD = "Tr0ub4dor&3"\n',
    "src/pay.test.js": `pay("${stripeKey(2)}");\n`,
    "notes.txt": Buffer.from("\ufeffmy phrase is blue horse 77", "utf16le"),
    "b/.env.example": `GITHUB_TOKEN=${githubToken(3)}\n`,
  };
  const passing = {
    "old.js": `${old["old.js"]}more();\n`,
    ".env.development": "PORT=3001\n",
    ".env.example": "API_KEY=your-api-key-here\nDATABASE_URL=postgres://user:password@localhost/db\n",
    "design/tokens.json": '{"color": {"primary": {"value": "#0055ff"}}}',
    "package-lock.json": `{"integrity": "sha512-${generated(1, 86)}=="}`,
    "src/login.test.js": 'login({ password: "Tr0ub4dor&3" });\n',
    "src/seed.js": 'const password = "test-password-123";\n',
  };
  writeFiles(world.cwd, { ...held, ...passing });
  world.git("add", "--all");
  const guard = new SecretGuard([{ name: "PHRASE", value: "blue horse 77" }]);
  const found = await secretsBetween(guard, world.cwd, { base: "HEAD", tree: world.git("write-tree") });
  assert.deepEqual(found.map(({ path }) => path).sort(), Object.keys(held).sort());
  assert.equal(found.find(({ path }) => path === "notes.txt").what, "the value of PHRASE");
});

test("a push is held back for a secret that a later commit removes, or that is in a message", async (t) => {
  const world = await makeWorld(t, { committed: { "a.js": "1\n" } });
  const base = world.git("rev-parse", "HEAD");
  for (const [text, message] of [
    [githubToken(1), "Add"],
    ["2", `Remove ${stripeKey(1)}`],
  ]) {
    writeFiles(world.cwd, { "a.js": text });
    world.git("commit", "-am", message);
  }
  const found = await secretsToPush(shapes, world.cwd, { head: "HEAD", known: [base] });
  assert.deepEqual(
    found.map(({ path }) => path),
    ["a.js", `the message of commit ${world.git("rev-parse", "--short", "HEAD")}`],
  );
});

test("a feature's own password is masked however short, and masking again changes nothing", () => {
  const { mask } = shapes.with(["pw", "secret", undefined]);
  assert.deepEqual([mask("pw"), mask(mask("a secret"))], [MASK, `a ${MASK}`]);
});

test("a stream is masked as its whole text would be, wherever its chunks end", async () => {
  const guard = shapes.with(["blå horse 77"]);
  const text = `a blå horse 77 b\n${privateKey(1, "RSA ", 76).text}é ${githubToken(1)} blå ho`;
  const bytes = Buffer.from(text);
  const property = fc.property(fc.array(fc.nat(bytes.length), { maxLength: 20 }), (cuts) => {
    const chunks = [0, ...cuts.sort((a, b) => a - b)].map((from, at, all) => bytes.subarray(from, all[at + 1]));
    const parts = [];
    const stream = new MaskedStream(guard, (part) => parts.push(part));
    for (const chunk of chunks) stream.write(chunk);
    stream.end();
    assert.equal(parts.join(""), guard.mask(text));
    const hider = new Hider(["blå horse 77"], MASK);
    assert.equal(String(Buffer.concat([...chunks.map((it) => hider.take(it)), hider.rest()])), guard.maskKnown(text));
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
