/** Parameters that may hold slashes. */
const OPEN_ENDED = ["path", "ref", "basehead", "branch", "tree_sha"];

export type Router<Route> = (
  method: string,
  path: string,
) => { route: Route; params: Record<string, string> } | undefined;

export function createRouter<Route extends { route: string }>(routes: readonly Route[]): Router<Route> {
  const toGroup = (_: string, name: string) => {
    if (OPEN_ENDED.includes(name)) return `/?(?<${name}>(?<=/).*|)`;
    return `/(?<${name}>${/_(number|id)$/.test(name) ? "\\d+" : "[^/]+"})`;
  };
  const patterns = routes
    .map((route) => ({ route, pattern: new RegExp(`^${route.route.replace(/\/\{(\w+)\}/g, toGroup)}$`) }))
    .sort((a, b) => b.route.route.split("/").length - a.route.route.split("/").length);
  return (method, path) => {
    for (const { route, pattern } of patterns) {
      const match = pattern.exec(`${method} ${path}`);
      if (!match) continue;
      const params = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
      return { route, params: Object.fromEntries(params) };
    }
    return undefined;
  };
}
