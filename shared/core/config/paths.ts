/** In order of preference. */
export const CONFIG_PATHS = [".github/signalbox.yml", ".github/signalbox.yaml"] as const;

/** On the default branch of `settings.policyRepository`. */
export const POLICY_PATH = "signalbox.yml";

export interface ConfigFile {
  path: string;
  text: string;
  /** A second configuration file, which is not read. */
  hides?: string;
}

/** Whether a change touches these paths alone, on both sides of a rename. */
export function touchesOnly(
  files: readonly { path: string; previousPath?: string }[],
  paths: readonly string[],
): boolean {
  return files.every(({ path, previousPath = path }) => paths.includes(path) && paths.includes(previousPath));
}
