import { type Command, Option } from "commander";

export const MODELS = ["anthropic", "scripted", "none"] as const;
export const CODING_CLIS = ["claude", "codex", "gemini"] as const;
export type CodingCli = (typeof CODING_CLIS)[number];

export interface ModelChoice {
  model?: (typeof MODELS)[number];
  cli?: CodingCli;
}

export function withModelOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--model <model>", "anthropic, the default, reads ANTHROPIC_API_KEY; scripted is a stand-in").choices(
        MODELS,
      ),
    )
    .addOption(
      new Option("--cli <name>", "an installed coding CLI, which answers unless --model is given").choices(CODING_CLIS),
    );
}
