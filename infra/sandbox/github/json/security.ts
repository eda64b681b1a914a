import type { Alert, DependencyChange, Repository } from "../state/types.ts";
import { apiUrl, type Json, WEB, webUrl } from "./links.ts";

export function alertJson(repository: Repository, alert: Alert): Json {
  const { number, state, severity, createdAt } = alert;
  const ghsa = `GHSA-test-test-${String(number).padStart(4, "0")}`;
  const summary = `Sandbox advisory for ${alert.package}`;
  const vulnerability = {
    package: { ecosystem: alert.ecosystem, name: alert.package },
    severity,
    vulnerable_version_range: alert.range,
    first_patched_version: alert.patched ? { identifier: alert.patched } : null,
  };
  return {
    ...{ number, state, created_at: createdAt, updated_at: createdAt },
    url: apiUrl(repository, `/dependabot/alerts/${number}`),
    html_url: webUrl(repository, `/security/dependabot/${number}`),
    dependency: { package: vulnerability.package, manifest_path: alert.manifest, scope: "runtime" },
    security_vulnerability: vulnerability,
    security_advisory: {
      ...{ ghsa_id: ghsa, cve_id: null, summary, description: summary, severity, vulnerabilities: [vulnerability] },
      ...{ cvss: { score: 0, vector_string: null }, cwes: [], references: [] },
      identifiers: [{ type: "GHSA", value: ghsa }],
      ...{ published_at: createdAt, updated_at: createdAt, withdrawn_at: null },
    },
    ...{ dismissed_at: null, dismissed_by: null, dismissed_reason: null, dismissed_comment: null, fixed_at: null },
  };
}

export function dependencyChangeJson(change: DependencyChange): Json {
  const { name, version, ecosystem = "npm", manifest = "package-lock.json", vulnerabilities = [] } = change;
  return {
    ...{ change_type: change.changeType ?? "added", name, version, ecosystem, manifest, scope: "runtime" },
    ...{ package_url: null, license: null, source_repository_url: null },
    vulnerabilities: vulnerabilities.map(({ severity, ghsa = "GHSA-test-test-0000" }) => ({
      severity,
      advisory_ghsa_id: ghsa,
      advisory_summary: `Sandbox advisory for ${name}`,
      advisory_url: `${WEB}/advisories/${ghsa}`,
    })),
  };
}
