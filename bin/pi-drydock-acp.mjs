#!/usr/bin/env node
import { launch } from "./launch.mjs";
import { takeStdio } from "./wire.mjs";

if (process.argv.slice(2).some((word) => /^(-h|--help|-v|--version|--setup)$/.test(word))) await launch("acp/main.ts");
else await launch("acp/serve.ts", ["@agentclientprotocol/sdk"], takeStdio());
