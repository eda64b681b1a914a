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
