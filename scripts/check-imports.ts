import { resolve } from "node:path";
import { findImportProblems } from "./import-rules.ts";

const problems = await findImportProblems(resolve(process.argv[2] ?? "."));
for (const problem of problems) console.error(problem);
if (problems.length > 0) process.exitCode = 1;
