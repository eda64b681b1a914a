#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { addConfigCommand } from "./commands/config.ts";
import { addDepsCommand } from "./commands/deps.ts";
import { addCheckCommand, addReviewCommand } from "./commands/review.ts";
import { addRunCommand, addStepsCommand } from "./commands/run.ts";
import { addStartCommand } from "./commands/start.ts";
import { addTryCommand } from "./commands/try.ts";
import { EXIT, printProgress, UsageError } from "./output.ts";

const program = new Command("signalbox")
  .description("Review pull requests with Claude, and merge low-risk changes through a deterministic gate.")
  .showHelpAfterError("Run with --help for usage.")
  .exitOverride();

// Each command loads its implementation when it runs, so that none pays for another's imports.
addStartCommand(program);
addTryCommand(program);
addReviewCommand(program);
addCheckCommand(program);
addDepsCommand(program);
addConfigCommand(program);
addRunCommand(program);
addStepsCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
  } else {
    printProgress(`error: ${error instanceof Error ? error.message : String(error)}`);
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}
