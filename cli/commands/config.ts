import type { Command } from "commander";
import { printProgress, printResult } from "../output.ts";

export function addConfigCommand(program: Command): void {
  program
    .command("config")
    .description("Validate a repository's configuration")
    .command("check")
    .description("Validate .github/signalbox.yml, and print the configuration in effect")
    .argument("[file]", "default: this repository's .github/signalbox.yml or .yaml")
    .option("--json", "print one JSON value")
    .action(async (file: string | undefined, options: { json?: boolean }) => {
      const [{ checkConfigFile }, { stringify }] = await Promise.all([
        import("../review/config-file.ts"),
        import("yaml"),
      ]);
      const { path, config } = await checkConfigFile(file, process.env);
      printProgress(path ? `${path} is valid.` : "There is no configuration file, so the defaults apply.");
      printResult(options, config, (value) => stringify(value).trimEnd());
    });
}
