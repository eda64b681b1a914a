import { randomUUID } from "node:crypto";
import { printProgress, printResult } from "../output.ts";

/** Prints a result and, on GitHub Actions, its annotations. With `--json` those go to stderr, which Actions reads too. */
export function printAnnotated<Value>(
  options: { json?: boolean },
  value: Value,
  render: (value: Value) => string,
  annotations: readonly string[],
): void {
  if (process.env.GITHUB_ACTIONS !== "true") {
    printResult(options, value, render);
    return;
  }
  // Actions obeys commands in any output, so it is told to stop while others' text is printed.
  const resume = randomUUID();
  printResult(options, value, () =>
    [`::stop-commands::${resume}`, render(value), `::${resume}::`, ...annotations].join("\n"),
  );
  if (options.json) annotations.forEach(printProgress);
}
