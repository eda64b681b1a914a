import { type Command, Option } from "commander";
import { CODING_CLIS, type CodingCli } from "../model/choices.ts";

export function addMcpCommand(program: Command): void {
  program
    .command("mcp")
    .description("Serve local review and the deployment's operations to a coding agent, over stdio")
    .option("--repo <dir>", "the repository that tools use unless they name one", ".")
    .addOption(new Option("--cli <name>", "a coding CLI that answers in the API's place").choices(CODING_CLIS))
    .action(async ({ repo, cli }: { repo: string; cli?: CodingCli }) => {
      const [{ createMcpServer }, { StdioServerTransport }] = await Promise.all([
        import("../mcp/server.ts"),
        import("@modelcontextprotocol/sdk/server/stdio.js"),
      ]);
      await createMcpServer({ env: process.env, directory: repo, cli }).connect(new StdioServerTransport());
    });
}
