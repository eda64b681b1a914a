import { writeFile } from "node:fs/promises";
import { configSchemaText } from "./config-schema.ts";

await writeFile(new URL("../signalbox.schema.json", import.meta.url), configSchemaText());
