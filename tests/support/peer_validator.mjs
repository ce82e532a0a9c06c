// Usage: node peer_validator.mjs NODE_FOLDER FILE...
// Prints, as JSON, the Khronos validator's errors and warnings for each file.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [folder, ...files] = process.argv.slice(2);
const validator = createRequire(`${folder}/`)("gltf-validator");
const reports = [];
for (const file of files) {
    const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(file)));
    const having = (severity) => issues.messages
        .filter((issue) => issue.severity === severity)
        .map((issue) => `${issue.code} at ${issue.pointer}: ${issue.message}`);
    reports.push({ errors: having(0), warnings: having(1) });
}
console.log(JSON.stringify(reports));
