import type { Check } from "../../core/pull/types.ts";
import { type Connection, type GraphqlError, PAGE_INFO } from "./graphql.ts";

/** The GraphQL that reads what CI reported on a commit, beside the shape of its answer. */

export interface RawSuite {
  databaseId: number;
  createdAt: string;
  status: string;
  conclusion: string | null;
  app: { databaseId: number; slug: string } | null;
  workflowRun: {
    databaseId: number;
    url: string;
    event: string;
    workflow: { databaseId: number; name: string };
  } | null;
}

export interface RawCountedSuite extends RawSuite {
  checkRuns: { totalCount: number } | null;
}

export type RawContext =
  | {
      __typename: "CheckRun";
      databaseId: number;
      name: string;
      status: string;
      conclusion: string | null;
      startedAt: string | null;
      completedAt: string | null;
      detailsUrl: string | null;
      checkSuite: RawSuite;
    }
  | {
      __typename: "StatusContext";
      context: string;
      createdAt: string;
      state: string;
      targetUrl: string | null;
      creator: { __typename: string; login: string } | null;
    };

export interface RawChecks {
  statusCheckRollup: { contexts: Connection<RawContext> } | null;
  checkSuites: Connection<RawCountedSuite> | null;
}

const SUITE = `databaseId createdAt status conclusion app { databaseId slug }
  workflowRun { databaseId url event workflow { databaseId name } }`;

export function rollupFields(paging: string): string {
  return `statusCheckRollup { contexts(${paging}) { ${PAGE_INFO} nodes {
    __typename
    ... on CheckRun { databaseId name status conclusion startedAt completedAt detailsUrl checkSuite { ${SUITE} } }
    ... on StatusContext { context createdAt state targetUrl creator { __typename login } }
  } } }`;
}

export function suiteFields(paging: string): string {
  return `checkSuites(${paging}) { ${PAGE_INFO} nodes { ${SUITE} checkRuns(filterBy: { checkType: ALL }) { totalCount } } }`;
}

export function checksFields(size: number): string {
  return `${rollupFields(`first: ${size}`)} ${suiteFields(`first: ${size}`)}`;
}

export function isForbiddenCheck({ type, path = [] }: GraphqlError): boolean {
  return type === "FORBIDDEN" && (path.includes("statusCheckRollup") || path.includes("checkSuites"));
}

/** Without Actions: read. Each suite then stands for a workflow of its own, which can only be stricter. */
export function hidesWorkflow(error: GraphqlError): boolean {
  return isForbiddenCheck(error) && error.path?.includes("workflowRun") === true;
}

/** A private App hides only its name. */
export function hidesChecks(error: GraphqlError): boolean {
  return isForbiddenCheck(error) && !hidesWorkflow(error) && error.path?.at(-1) !== "app";
}

const STATUS_STATES: Record<string, Check["state"]> = { SUCCESS: "passed", PENDING: "pending", EXPECTED: "pending" };
const CONCLUSIONS: Record<string, Check["state"]> = {
  SUCCESS: "passed",
  SKIPPED: "skipped",
  NEUTRAL: "skipped",
  CANCELLED: "cancelled",
};

export function statusState(state: string): Check["state"] {
  return STATUS_STATES[state] ?? "failed";
}

export function stateOf({ status, conclusion }: Pick<RawSuite, "status" | "conclusion">): Check["state"] {
  return status === "COMPLETED" ? (CONCLUSIONS[conclusion ?? ""] ?? "failed") : "pending";
}

function originOf(raw: RawSuite): Omit<Check, "kind" | "name" | "attempt" | "state"> {
  const { databaseId, createdAt, app, workflowRun } = raw;
  return {
    source: app?.slug ?? "",
    appId: app?.databaseId,
    isFromApp: true,
    producer: workflowRun ? `workflow ${workflowRun.workflow.databaseId} ${workflowRun.event}` : `suite ${databaseId}`,
    suite: databaseId,
    since: Date.parse(createdAt),
    runId: workflowRun?.databaseId,
    event: workflowRun?.event,
  };
}

export function toCheck(raw: RawContext): Check {
  if (raw.__typename === "CheckRun") {
    const { name, databaseId: attempt, detailsUrl, checkSuite } = raw;
    const { app, databaseId: suite } = checkSuite;
    const isPosted = app?.slug === "github-actions" && !/\/actions\/runs\/\d+\/job/.test(detailsUrl ?? "");
    const origin = { ...originOf(checkSuite), ...(isPosted && { isPosted, producer: `posted ${suite}` }) };
    const [startedAt, until] = [raw.startedAt, raw.completedAt].map((at) => (at ? Date.parse(at) : undefined));
    return {
      kind: "run",
      name,
      ...origin,
      attempt,
      startedAt,
      until,
      state: stateOf(raw),
      url: detailsUrl ?? undefined,
    };
  }
  return {
    kind: "status",
    name: raw.context,
    source: raw.creator?.login ?? "",
    isFromApp: raw.creator?.__typename === "Bot",
    producer: "status",
    attempt: 0,
    since: Date.parse(raw.createdAt),
    state: statusState(raw.state),
    url: raw.targetUrl ?? undefined,
  };
}

export function toWorkflowCheck(raw: RawSuite, jobs: readonly Check[]): Check {
  const { databaseId: attempt, status, createdAt, app, workflowRun } = raw;
  // The suite's own time moves with any check that is posted later.
  const own = jobs.filter(({ suite, isPosted }) => suite === attempt && !isPosted);
  const endedAt = Math.max(Date.parse(createdAt), ...own.flatMap(({ until }) => until ?? []));
  const isLeftUnfinished = own.some(({ state, isEarlierAttempt }) => state === "pending" && !isEarlierAttempt);
  const starts = own.flatMap(({ isEarlierAttempt, startedAt }) => (!isEarlierAttempt && startedAt) || []);
  const isEmptyRerun = own.length > 0 && own.every(({ isEarlierAttempt }) => isEarlierAttempt);
  const name = workflowRun?.workflow.name ?? (app?.slug === "github-actions" ? "a workflow" : (app?.slug ?? "an App"));
  return {
    kind: "workflow",
    name,
    ...originOf(raw),
    attempt,
    until: status === "COMPLETED" ? endedAt : undefined,
    ...(stateOf(raw) === "cancelled" && { cancelledAt: isLeftUnfinished ? Number.MAX_SAFE_INTEGER : endedAt }),
    startedAt: starts.length > 0 ? Math.min(...starts) : undefined,
    lastJobAt: isEmptyRerun ? Number.MAX_SAFE_INTEGER : Math.max(0, ...starts),
    state: stateOf(raw),
    url: workflowRun?.url,
  };
}
